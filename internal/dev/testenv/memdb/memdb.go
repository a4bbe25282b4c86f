// Package memdb is a DynamoDB endpoint that keeps items in memory and spends as
// little time on them as it can. It knows the calls that loads make, and refuses
// what it does not know. It checks keys and batches, but not other attributes.
package memdb

import (
	"iter"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
	"terraform-provider-dynamodb/internal/item"
)

// Settings shape the endpoint. With the zero value it answers at once, without limits.
type Settings struct {
	Delay  time.Duration // Each reply waits this long.
	Limits capacity.Limits
	// Sink, if set, gets the items that batches put, concurrently, and the table does not. It is for loads beyond memory.
	Sink func(item.Item)
}

// Stats counts what the endpoint has done.
type Stats struct {
	Calls                     map[string]int // The keys are operations.
	Written, Deleted, Refused int            // These count items. A refused item was over a limit.
	RefusedWrites             int            // These are among Refused.
	ReadUnits, WriteUnits     float64
}

// DB is an http.Handler. All its methods may be called while it serves.
type DB struct {
	URL string // Start sets the URL.

	settings atomic.Pointer[settings]

	mu      sync.Mutex
	tables  map[string]*table
	created int
	stats   Stats
}

type settings struct {
	delay time.Duration
	meter *capacity.Meter
	sink  func(item.Item)
}

// New returns an endpoint without tables.
func New() *DB {
	db := &DB{tables: map[string]*table{}}
	db.Set(Settings{})
	db.TakeStats()
	return db
}

// Start serves a new endpoint on loopback until the test ends.
func Start(t testing.TB) *DB {
	db := New()
	server := httptest.NewServer(db)
	t.Cleanup(server.Close)
	db.URL = server.URL
	return db
}

// Set replaces the settings.
func (db *DB) Set(s Settings) {
	db.settings.Store(&settings{delay: s.Delay, meter: capacity.NewMeter(s.Limits), sink: s.Sink})
}

// TakeStats returns the counts and starts new ones.
func (db *DB) TakeStats() Stats {
	db.mu.Lock()
	defer db.mu.Unlock()
	stats := db.stats
	db.stats = Stats{Calls: map[string]int{}}
	return stats
}

// Items yields a table's items, in no useful order and without a call. A missing table has none.
func (db *DB) Items(name string) iter.Seq[item.Item] {
	return func(yield func(item.Item) bool) {
		if table, err := db.table(name); err == nil {
			for row := range table.from(position{}) {
				if !yield(wire.ParseItem(row.attributes)) {
					return
				}
			}
		}
	}
}

// call is a request in progress.
type call struct {
	*wire.Request
	options
	db    *DB
	table *table
	*settings
	stats Stats
}

var itemOperations = map[string]func(*call) ([]byte, error){
	"BatchWriteItem": (*call).batchWrite,
	"PutItem":        (*call).writeItem,
	"UpdateItem":     (*call).writeItem,
	"DeleteItem":     (*call).writeItem,
	"BatchGetItem":   (*call).batchGet,
	"GetItem":        (*call).getItem,
	"Scan":           (*call).scan,
	"Query":          (*call).query,
}

func (db *DB) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	settings := db.settings.Load()
	due := time.Now().Add(settings.delay)
	body, err := db.serve(r, settings)
	time.Sleep(time.Until(due))
	if err != nil {
		wire.Fail(w, err)
		return
	}
	wire.Reply(w, http.StatusOK, body)
}

func (db *DB) serve(r *http.Request, current *settings) ([]byte, error) {
	request, err := wire.Read(r)
	if err != nil {
		return nil, err
	}
	c := &call{Request: request, db: db, settings: current}
	defer c.count()
	operation, ok := itemOperations[c.Operation]
	if !ok {
		return db.serveTable(request)
	}
	if err := c.readOptions(request.Options); err != nil {
		return nil, err
	}
	c.table, err = db.table(c.Table)
	if err != nil {
		return nil, err
	}
	return operation(c)
}

func (c *call) count() {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	total := &c.db.stats
	total.Calls[c.Operation]++
	total.Written += c.stats.Written
	total.Deleted += c.stats.Deleted
	total.Refused += c.stats.Refused
	if wire.Writes(c.Operation) {
		total.RefusedWrites += c.stats.Refused
	}
	total.ReadUnits += c.stats.ReadUnits
	total.WriteUnits += c.stats.WriteUnits
}

// consumed closes a reply's object, with the call's cost if that was asked for.
func (c *call) consumed() string {
	if c.ReturnConsumedCapacity == "" || c.ReturnConsumedCapacity == "NONE" {
		return "}"
	}
	units := strconv.FormatFloat(c.stats.ReadUnits+c.stats.WriteUnits, 'f', -1, 64)
	cost := `{"TableName":"` + c.Table + `","CapacityUnits":` + units + "}"
	if c.IsBatch() {
		cost = "[" + cost + "]"
	}
	return `,"ConsumedCapacity":` + cost + "}"
}

// single builds the reply to a call for one item. If there is an item, it goes under name.
func (c *call) single(name string, attributes []byte) []byte {
	if attributes == nil {
		return []byte("{" + strings.TrimPrefix(c.consumed(), ","))
	}
	return wire.Join(`{"`+name+`":`, [][]byte{attributes}, c.consumed())
}

// rows checks a call's entries as AWS does, before any of them is carried out.
func (c *call) rows(limit int) ([]*row, error) {
	if len(c.Entries) == 0 || len(c.Entries) > limit {
		return nil, wire.Invalid("%s takes 1 to %d entries, not %d", c.Operation, limit, len(c.Entries))
	}
	rows := make([]*row, len(c.Entries))
	for i, entry := range c.Entries {
		row, err := c.table.row(entry.Attributes, entry.Size)
		if err != nil {
			return nil, err
		}
		isKey := entry.Deletes || (c.Operation != "BatchWriteItem" && c.Operation != "PutItem")
		if isKey && countMembers(entry.Attributes) != len(c.table.keys.Attrs()) {
			return nil, wire.Invalid("The provided key element does not match the schema")
		}
		for _, earlier := range rows[:i] {
			if earlier.hash == row.hash && earlier.key == row.key {
				return nil, wire.Invalid("Provided list of item keys contains duplicates")
			}
		}
		rows[i] = row
	}
	return rows, nil
}

func countMembers(object []byte) (n int) {
	for range wire.Members(object) {
		n++
	}
	return n
}
