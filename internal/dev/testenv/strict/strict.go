// Package strict stands in front of moto and treats table calls as AWS does,
// where moto accepts almost anything. It keeps the settings that moto drops.
//
// Time passes by calls, not by the clock: a change goes through one stage with
// each further call about its table, so tests are quick and repeatable.
package strict

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// Layer is an http.Handler. Calls about items pass through to moto.
type Layer struct {
	URL string

	moto http.Handler

	mu         sync.Mutex
	tables     map[string]*table
	replicated map[string]bool // This has each ReplicaName that there ever was.
	held       map[string]bool
	backups    map[string]json.RawMessage
	kmsDenied  bool
	buckets    map[string]object
	imports    map[string]*importJob
	breaches   []string
}

// Start runs a layer in front of the moto at a URL, until the test ends. A
// call that AWS would refuse as invalid fails the test, unless the test takes it with TakeBreaches.
func Start(t testing.TB, motoURL string) *Layer {
	t.Helper()
	target, err := url.Parse(motoURL)
	if err != nil {
		t.Fatal(err)
	}
	layer := &Layer{
		moto:   &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }},
		tables: map[string]*table{}, buckets: map[string]object{}, imports: map[string]*importJob{},
		replicated: map[string]bool{}, held: map[string]bool{}, backups: map[string]json.RawMessage{},
	}
	t.Cleanup(func() {
		if breaches := layer.TakeBreaches(); breaches != nil {
			t.Errorf("AWS would refuse these calls: %q", breaches)
		}
	})
	server := httptest.NewServer(layer)
	t.Cleanup(server.Close)
	layer.URL = server.URL
	return layer
}

// call is one request. Its subject is a table's name, or the ARN of a table or an import.
type call struct {
	*http.Request
	layer   *Layer
	body    []byte
	table   *table
	subject struct{ TableName, ResourceArn, ImportArn string }
}

// handler returns a value for the reply's JSON.
type handler func(*call) (any, error)

var handlers = map[string]handler{
	"CreateTable":               decoding((*call).createTable),
	"ImportTable":               decoding((*call).importTable),
	"DescribeImport":            (*call).describeImport,
	"ListTables":                decoding((*call).listTables),
	"DescribeTable":             onTable((*call).describeTable),
	"UpdateTable":               onTable(decoding((*call).updateTable)),
	"DeleteTable":               onTable((*call).deleteTable),
	"DescribeTimeToLive":        onTable((*call).describeTTL),
	"UpdateTimeToLive":          onTable(decoding((*call).updateTTL)),
	"DescribeContinuousBackups": onTable((*call).describeBackups),
	"UpdateContinuousBackups":   onTable(decoding((*call).updateBackups)),
	"ListTagsOfResource":        onTable(decoding((*call).listTags)),
	"TagResource":               onTable(decoding((*call).tag)),
	"GetResourcePolicy":         onTable((*call).getPolicy),
	"PutResourcePolicy":         onTable(decoding((*call).putPolicy)),
	"DeleteResourcePolicy":      onTable((*call).deletePolicy),
	"CreateBackup":              onTable((*call).createBackup),
	"RestoreTableFromBackup":    decoding((*call).restoreBackup),
	"RestoreTableToPointInTime": decoding((*call).restoreToTime),
	"DescribeKey":               (*call).describeKey,
	"UntagResource":             onTable(decoding((*call).untag)),
}

func decoding[Input any](handle func(*call, *Input) (any, error)) handler {
	return func(c *call) (any, error) {
		var input Input
		if err := json.Unmarshal(c.body, &input); err != nil {
			return nil, err
		}
		return handle(c, &input)
	}
}

func onTable(handle handler) handler {
	return func(c *call) (any, error) {
		if c.table == nil {
			return nil, errNotFound
		}
		return handle(c)
	}
}

var errNotFound = &wire.Error{Code: "ResourceNotFoundException", Message: "Requested resource not found"}

func inUse(message string) error {
	return &wire.Error{Code: "ResourceInUseException", Message: message}
}

func limitExceeded(message string) error {
	return &wire.Error{Code: "LimitExceededException", Message: message}
}

func (l *Layer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	handle := handlers[operation]
	if handle == nil {
		l.moto.ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	c := &call{Request: r, layer: l, body: body}
	if err == nil {
		err = json.Unmarshal(c.body, &c.subject)
	}
	if err != nil {
		wire.Fail(w, err)
		return
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	name := nameIn(cmp.Or(c.subject.TableName, c.subject.ResourceArn, c.subject.ImportArn))
	if replica := ReplicaName(name, c.region()); l.replicated[replica] {
		name = replica
	}
	l.advance(name)
	c.table = l.tables[name]
	reply, err := handle(c)
	if err != nil {
		if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Code == "ValidationException" {
			l.breaches = append(l.breaches, operation+": "+err.Error())
		}
		wire.Fail(w, err)
		return
	}
	wire.Reply(w, http.StatusOK, wire.Marshal(reply))
}

// nameIn returns the table's name in an ARN, and a name as it is.
func nameIn(subject string) string {
	if _, below, isARN := strings.Cut(subject, ":table/"); isARN {
		subject, _, _ = strings.Cut(below, "/")
	}
	return subject
}

// advance runs one stage of each kind of work on a name.
func (l *Layer) advance(name string) {
	t := l.tables[name]
	if t != nil {
		t.stages.advance()
	}
	if l.held[name] {
		return
	}
	if t != nil {
		t.slowStages.advance()
	}
	for _, job := range l.imports {
		if job.table == name {
			job.stages.advance()
		}
	}
}

// askMoto makes a call in the caller's name, which may be after the caller has had its reply.
func (c *call) askMoto(operation string, body []byte) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.Context()))
	defer cancel()
	request := c.Clone(ctx)
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	reply := httptest.NewRecorder()
	c.layer.moto.ServeHTTP(reply, request)
	if reply.Code != http.StatusOK {
		return nil, wire.Invalid("moto refused %s: %s", operation, reply.Body)
	}
	return reply.Body.Bytes(), nil
}

// toMoto is askMoto where only a refusal matters.
func (c *call) toMoto(operation string, body []byte) error {
	_, err := c.askMoto(operation, body)
	return err
}

// TakeBreaches returns and forgets the calls that were refused as invalid.
// A call that merely came too early is not a breach.
func (l *Layer) TakeBreaches() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	breaches := l.breaches
	l.breaches = nil
	return breaches
}

// Hold stops the slow work on a table until Release: the filling of an index, the
// coming and going of a replica, and the start of an import. Other changes go on.
func (l *Layer) Hold(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[name] = true
}

// Release ends a Hold.
func (l *Layer) Release(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.held, name)
}

// LagOnce makes the table's next description the one from before its last update.
func (l *Layer) LagOnce(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tables[name].stale = l.tables[name].beforeUpdate
}

// PassHours finishes every change, and ends the TTL cooldowns.
func (l *Layer) PassHours() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.tables {
		for t.busy() {
			t.stages.advance()
			t.slowStages.advance()
		}
		t.ttlCooldown = false
	}
}
