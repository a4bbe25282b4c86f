package faultproxy

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// exchange is one call on its way to the endpoint.
type exchange struct {
	*wire.Request
	proxy    *Proxy
	settings *settings
	http     *http.Request
	record   *Call
}

// carryOut forwards the entries that the faults and limits let through, and hands back the rest.
func (x *exchange) carryOut() *httptest.ResponseRecorder {
	reply := x.forwardWhatFits()
	throttled := reply.Code != http.StatusOK && bytes.Contains(reply.Body.Bytes(), []byte(wire.ErrThrottled.Code))
	x.proxy.locked(func() { x.record.Throttled = throttled || x.record.Refused > 0 })
	return reply
}

func (x *exchange) forwardWhatFits() *httptest.ResponseRecorder {
	taken, refused := x.split()
	x.proxy.locked(func() { x.record.Refused = len(refused) })
	if len(taken) == 0 && len(refused) > 0 {
		return throttled()
	}
	body := x.Body
	if len(refused) > 0 {
		body = withMember(body, "RequestItems", x.Batch(taken))
	}
	reply := x.forward(x.http.Header, body)
	if reply.Code != http.StatusOK {
		return reply
	}
	if x.Operation == "Scan" || x.Operation == "Query" {
		// A page's cost shows only once it is read. Its JSON stands in for its size.
		if !x.settings.meter.Read(x.Table, "", capacity.ReadUnits(reply.Body.Len())) {
			return throttled()
		}
	}
	if x.IsBatch() {
		taken, reply = x.handBack(taken, refused, reply)
	}
	if wire.Writes(x.Operation) {
		x.proxy.locked(func() { x.count(taken) })
	}
	return reply
}

func (x *exchange) count(done []wire.Entry) {
	for _, entry := range done {
		if entry.Deletes {
			x.record.Deleted++
		} else {
			x.record.Written++
		}
	}
}

func (x *exchange) split() (taken, refused []wire.Entry) {
	s, writes := x.settings, wire.Writes(x.Operation)
	for i, entry := range x.Entries {
		switch {
		case x.IsBatch() && len(taken) > 0 && i >= len(x.Entries)-s.HandBack,
			x.IsBatch() && s.Unprocessed > 0 && x.proxy.roll() < s.Unprocessed,
			writes && s.neverTakes(entry),
			writes && !s.meter.Write(x.Table, x.partition(entry), capacity.WriteUnits(entry.Size)),
			!writes && !s.meter.Read(x.Table, x.partition(entry), 1):
			refused = append(refused, entry)
		default:
			taken = append(taken, entry)
		}
	}
	return taken, refused
}

// handBack adds the refused entries to any that the endpoint itself left undone.
func (x *exchange) handBack(taken, refused []wire.Entry, reply *httptest.ResponseRecorder) ([]wire.Entry, *httptest.ResponseRecorder) {
	if unprocessed := wire.Member(reply.Body.Bytes(), x.UnprocessedName()); unprocessed != nil {
		for _, undone := range x.Unprocessed(unprocessed) {
			taken = slices.DeleteFunc(taken, func(entry wire.Entry) bool { return entry.Item().Equal(undone.Item()) })
			refused = append(refused, undone)
		}
	}
	x.proxy.locked(func() { x.record.Refused = len(refused) })
	if len(refused) == 0 {
		return taken, reply
	}
	edited := httptest.NewRecorder()
	wire.Reply(edited, http.StatusOK, withMember(reply.Body.Bytes(), x.UnprocessedName(), x.Batch(refused)))
	return taken, edited
}

// partition identifies an entry's partition key, if a limit needs it.
func (x *exchange) partition(entry wire.Entry) string {
	s := x.settings
	if s.Limits.PartitionWriteUnits == 0 && s.Limits.PartitionReadUnits == 0 {
		return ""
	}
	name, known := s.partitionKeys.Load(x.Table)
	if !known {
		header := x.http.Header.Clone()
		header.Set("X-Amz-Target", wire.TargetPrefix+"DescribeTable")
		var description struct {
			Table struct{ KeySchema []types.KeySchemaElement }
		}
		reply := x.forward(header, wire.Marshal(map[string]string{"TableName": x.Table}))
		if json.Unmarshal(reply.Body.Bytes(), &description) != nil || len(description.Table.KeySchema) == 0 {
			return "" // The call itself will fail for the same reason.
		}
		name = *description.Table.KeySchema[0].AttributeName
		s.partitionKeys.Store(x.Table, name)
	}
	attribute, _ := name.(string)
	return string(wire.Member(entry.Attributes, attribute))
}

// forward finishes a call even if its client has gone, as the service would.
func (x *exchange) forward(header http.Header, body []byte) *httptest.ResponseRecorder {
	ctx, cancel := context.WithCancel(context.WithoutCancel(x.http.Context()))
	defer cancel()
	request := x.http.Clone(ctx)
	request.Header, request.Body, request.ContentLength = header, io.NopCloser(bytes.NewReader(body)), int64(len(body))
	reply := httptest.NewRecorder()
	x.proxy.next.ServeHTTP(reply, request)
	return reply
}

func throttled() *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	wire.Fail(reply, wire.ErrThrottled)
	return reply
}

func withMember(object []byte, name string, value []byte) []byte {
	members := [][]byte{append([]byte(`"`+name+`":`), value...)}
	for other, text := range wire.Members(object) {
		if string(other) != name {
			members = append(members, append([]byte(`"`+string(other)+`":`), text...))
		}
	}
	return wire.Join("{", members, "}")
}
