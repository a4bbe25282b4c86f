package expression

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-dynamodb/internal/item"
)

// Key is the secret behind pseudonym(). Printing or encoding it does not reveal it.
type Key string

// Format hides the key from every verb of package fmt.
func (Key) Format(to fmt.State, _ rune) { _, _ = io.WriteString(to, "(sensitive)") }

// MarshalText gives a fingerprint, so that encoded arguments differ if their keys do.
func (k Key) MarshalText() ([]byte, error) {
	if k == "" {
		return nil, nil
	}
	return fmt.Appendf(nil, "%x", sha256.Sum256([]byte("fingerprint of pseudonym_key "+k))), nil
}

// pseudonym gives 36 digits, which fit a key of either type. The text "7" and the number 7
// get the same digits, so a CSV file still joins a table. Users store these values, so
// the method must never change.
func pseudonym(key Key) builtin {
	mac := hmac.New(sha256.New, []byte(key))
	var buffer []byte
	return builtin{params: []cty.Type{anyType}, run: func(args []cty.Value) (cty.Value, error) {
		value := toItem(args[0])
		buffer = append(buffer[:0], value.Text()...)
		if value.Kind() > item.KindNull {
			whole := item.Item{{Name: "value", Value: value}}
			if err := whole.Validate(); err != nil {
				return null, err
			}
			buffer = whole.AppendDynamoDBJSON(buffer)
		}
		mac.Reset()
		mac.Write(buffer)
		buffer = mac.Sum(buffer[:0])
		if value.Kind() == item.KindBinary {
			return cty.CapsuleVal(binaryType, &binaryValue{item.Binary(buffer)}), nil
		}
		high, low := binary.BigEndian.Uint64(buffer), binary.BigEndian.Uint64(buffer[8:])
		// The first digit is never zero. The 1 that pads the second half is cut off again.
		digits := strconv.FormatUint(1e17+high%9e17, 10) + strconv.FormatUint(1e18+low%1e18, 10)[1:]
		if value.Kind() == item.KindNumber {
			return cty.ParseNumberVal(digits)
		}
		return cty.StringVal(digits), nil
	}}
}
