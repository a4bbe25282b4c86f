// Package formattest has what the tests of the readers share.
package formattest

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// Stream returns a file named "f" with the content.
func Stream(content string) *format.Stream {
	return format.NewStream(context.Background(), "f", io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), "")
}

// File returns the content of a fixture.
func File(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Result is what came of one reading.
type Result struct {
	Rows     []string // Each is DynamoDB JSON, or "!" and why the row is bad.
	Warnings []string
	Err      string
}

// Visit adds a record.
func (r *Result) Visit(record format.Record) error {
	r.Add(record.Item, record.Err)
	return nil
}

// Add adds a row, which is bad if it has a fault or an invalid value.
func (r *Result) Add(row item.Item, fault error) {
	if fault == nil {
		fault = row.Validate()
	}
	if fault != nil {
		r.Rows = append(r.Rows, "!"+fault.Error())
		return
	}
	r.Rows = append(r.Rows, string(row.AppendDynamoDBJSON(nil)))
}

// Warn adds a warning.
func (r *Result) Warn(warning string) { r.Warnings = append(r.Warnings, warning) }

// End records how the reading ended.
func (r *Result) End(err error) Result {
	if err != nil {
		r.Err = err.Error()
	}
	return *r
}

// Expect compares good rows whole. Of each message, want has a part.
func (r Result) Expect(t *testing.T, want Result) {
	t.Helper()
	matches := len(r.Rows) == len(want.Rows) && len(r.Warnings) == len(want.Warnings) &&
		(r.Err == "") == (want.Err == "") && strings.Contains(r.Err, want.Err)
	for i := 0; matches && i < len(r.Rows); i++ {
		cause, isBad := strings.CutPrefix(want.Rows[i], "!")
		matches = r.Rows[i] == want.Rows[i] || (isBad && r.Rows[i][0] == '!' && strings.Contains(r.Rows[i], cause))
	}
	for i := 0; matches && i < len(r.Warnings); i++ {
		matches = strings.Contains(r.Warnings[i], want.Warnings[i])
	}
	if !matches {
		t.Errorf("(-want +got):\n%s", cmp.Diff(want, r))
	}
}

// Fuzz checks that a reader survives any content, and reads it the same way twice.
func Fuzz(f *testing.F, read func(content string) Result, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if diff := cmp.Diff(read(content), read(content)); diff != "" {
			t.Errorf("two readings differ:\n%s", diff)
		}
	})
}
