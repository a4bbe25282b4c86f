package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
)

// Error is a refusal in the service's terms.
type Error struct {
	Code, Message string
	Status        int             // Zero means 400.
	Item          json.RawMessage // A failed condition may return the item.
	Reasons       []ThrottlingReason
}

// ThrottlingReason says which table or index, by its ARN, is behind a throttle, and why.
type ThrottlingReason struct {
	Reason   string `json:"reason"`
	Resource string `json:"resource"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Invalid returns a ValidationException.
func Invalid(format string, args ...any) *Error {
	return &Error{Code: "ValidationException", Message: fmt.Sprintf(format, args...)}
}

// ErrThrottled is the answer to a call of which nothing fits the table's capacity.
var ErrThrottled = &Error{
	Code:    "ProvisionedThroughputExceededException",
	Message: "The level of configured provisioned throughput for the table was exceeded.",
}

// Header sends the headers for body, with the checksum that SDKs verify.
func Header(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"] = []string{"application/x-amz-json-1.0"}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	header["X-Amz-Crc32"] = []string{strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 10)}
	w.WriteHeader(status)
}

// Reply sends a whole reply.
func Reply(w http.ResponseWriter, status int, body []byte) {
	Header(w, status, body)
	_, _ = w.Write(body) // The client may have hung up.
}

// Fail sends an error. One that is not an *Error counts as the request's fault.
func Fail(w http.ResponseWriter, err error) {
	var refusal *Error
	if !errors.As(err, &refusal) {
		refusal = &Error{Code: "SerializationException", Message: err.Error()}
	}
	Reply(w, cmp.Or(refusal.Status, http.StatusBadRequest), Marshal(struct {
		Type              string             `json:"__type"`
		Message           string             `json:"message"`
		Item              json.RawMessage    `json:",omitempty"`
		ThrottlingReasons []ThrottlingReason `json:",omitempty"`
	}{"com.amazonaws.dynamodb.v20120810#" + refusal.Code, refusal.Message, refusal.Item, refusal.Reasons}))
}

// Marshal encodes a value whose type JSON can hold.
func Marshal(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
