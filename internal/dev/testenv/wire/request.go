// Package wire reads and writes DynamoDB's HTTP protocol from the server's side.
package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

// TargetPrefix starts the X-Amz-Target header of each DynamoDB call.
const TargetPrefix = "DynamoDB_20120810."

// Request is a call, as far as it concerns items.
type Request struct {
	Operation string // This is empty if the call is not for DynamoDB.
	Table     string
	Body      []byte
	Entries   []Entry // A call that is not a batch has at most one entry.
	// Options is an object with all the other parameters. Those of a BatchGetItem's table are in it too.
	Options []byte

	readOptions []byte // These are the members beside a BatchGetItem's keys, each after a comma.
}

// Entry is an item to write, or the key of one to read, update or delete.
type Entry struct {
	Attributes []byte // The attributes are in DynamoDB JSON.
	Size       int
	Deletes    bool
}

// Item parses the entry's attributes.
func (e Entry) Item() item.Item { return ParseItem(e.Attributes) }

// ParseItem reads an item in well-formed DynamoDB JSON.
func ParseItem(attributes []byte) item.Item {
	document, _ := item.ParseJSON(string(attributes))
	return item.FromDynamoDBJSON(document.Members())
}

// Read takes a request apart. A batch may name one table only.
func Read(r *http.Request) (*Request, error) {
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := io.Copy(body, r.Body); err != nil {
		return nil, err
	}
	request := &Request{Body: body.Bytes()}
	operation, ok := strings.CutPrefix(r.Header.Get("X-Amz-Target"), TargetPrefix)
	if !ok {
		return request, nil
	}
	request.Operation = operation

	var options []byte
	c := &cursor{text: request.Body}
	for c.enter(); c.more(); {
		switch name := c.str(); string(name) {
		case "TableName":
			request.Table = string(c.str())
		case "Item", "Key":
			request.readEntry(c, operation == "DeleteItem")
		case "RequestItems":
			c.enter()
			if c.more() {
				request.readBatch(c)
				if c.more() {
					return nil, Invalid("this endpoint takes one table in a batch")
				}
			}
		default:
			options = appendMember(options, name, c.raw())
		}
	}
	options = bytes.TrimPrefix(append(options, request.readOptions...), []byte(","))
	request.Options = append(append([]byte("{"), options...), '}')
	return request, nil
}

func (r *Request) readBatch(c *cursor) {
	r.Table = string(c.str())
	r.Entries = make([]Entry, 0, 25)
	for c.enter(); c.more(); {
		if r.Operation == "BatchWriteItem" {
			r.readWrite(c)
		} else if name := c.str(); string(name) != "Keys" {
			r.readOptions = appendMember(r.readOptions, name, c.raw())
		} else {
			for c.enter(); c.more(); {
				r.readEntry(c, false)
			}
		}
	}
}

// readWrite reads {"PutRequest": {"Item": …}} or {"DeleteRequest": {"Key": …}}.
func (r *Request) readWrite(c *cursor) {
	c.enter()
	c.str()
	c.enter()
	r.readEntry(c, string(c.str()) == "Key")
	c.more()
	c.more()
}

func (r *Request) readEntry(c *cursor, deletes bool) {
	c.next()
	start := c.at
	size := c.itemSize()
	r.Entries = append(r.Entries, Entry{Attributes: c.text[start:c.at], Size: size, Deletes: deletes})
}

func appendMember(to, name, value []byte) []byte {
	return append(append(append(append(to, `,"`...), name...), `":`...), value...)
}

// IsBatch reports whether the call may be carried out in part.
func (r *Request) IsBatch() bool {
	return r.Operation == "BatchWriteItem" || r.Operation == "BatchGetItem"
}

// Writes reports whether the operation changes items.
func Writes(operation string) bool {
	return operation == "BatchWriteItem" || operation == "PutItem" || operation == "UpdateItem" || operation == "DeleteItem"
}

// Reads reports whether the operation reads items.
func Reads(operation string) bool {
	return operation == "BatchGetItem" || operation == "GetItem" || operation == "Scan" || operation == "Query"
}

// UnprocessedName is the member of a batch's reply that hands entries back.
func (r *Request) UnprocessedName() string {
	if r.Operation == "BatchGetItem" {
		return "UnprocessedKeys"
	}
	return "UnprocessedItems"
}

// Batch encodes some of a batch's entries, as RequestItems or as what is handed back.
func (r *Request) Batch(entries []Entry) json.RawMessage {
	if len(entries) == 0 {
		return []byte("{}")
	}
	spelled := make([][]byte, len(entries))
	for i, entry := range entries {
		switch {
		case r.Operation == "BatchGetItem":
			spelled[i] = entry.Attributes
		case entry.Deletes:
			spelled[i] = Join(`{"DeleteRequest":{"Key":`, [][]byte{entry.Attributes}, "}}")
		default:
			spelled[i] = Join(`{"PutRequest":{"Item":`, [][]byte{entry.Attributes}, "}}")
		}
	}
	if r.Operation == "BatchGetItem" {
		return Join(`{"`+r.Table+`":{"Keys":[`, spelled, "]"+string(r.readOptions)+"}}")
	}
	return Join(`{"`+r.Table+`":[`, spelled, "]}")
}

// Join puts commas between JSON values, and text around them.
func Join(before string, values [][]byte, after string) []byte {
	size := len(before) + len(values) + len(after)
	for _, value := range values {
		size += len(value)
	}
	joined := append(make([]byte, 0, size), before...)
	for i, value := range values {
		if i > 0 {
			joined = append(joined, ',')
		}
		joined = append(joined, value...)
	}
	return append(joined, after...)
}

// Unprocessed reads the entries that a reply to this batch hands back.
func (r *Request) Unprocessed(member []byte) []Entry {
	undone := Request{Operation: r.Operation}
	c := &cursor{text: member}
	c.enter()
	if c.more() {
		undone.readBatch(c)
	}
	return undone.Entries
}
