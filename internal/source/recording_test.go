package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/source"
)

func TestALargeSlowInputIsReplayedExactlyOrElseReadAgain(t *testing.T) {
	large := "- {id: a, n: 1.5, l: [x, {y: true}]}\n- {n: no key}\n- id: b\n  text: " + strings.Repeat("x", 300<<10)
	for name, hasRoom := range map[string]bool{"with a temporary folder": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(writeFiles(t, files{"p.yaml": large, "q.csv": "id,v\nc,1", "r.json": `[{"id":"d"},{"id":"e"}]`}))
			opened := must(open(t, source.Input{Files: list{"p.yaml", "q.csv", "r.json"}}))
			if !hasRoom {
				t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
			}
			read := func() (rows list) {
				must(opened.Read(t.Context(), byID(), func(row source.Row) error {
					rows = append(rows, fmt.Sprint(row.Place, row.Key, row.Item.Digest(), row.Err, row.FromCells))
					return nil
				}))
				return rows
			}
			first := read()
			if hasRoom {
				must(0, os.Remove("p.yaml"))
			}
			if second := read(); len(first) != 6 || !slices.Equal(first, second) {
				t.Errorf("the first reading gave %q, and the second %q", first, second)
			}
		})
	}
}
