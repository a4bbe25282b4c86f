package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

type (
	files = map[string]string
	names = map[string]string
	list  = []string
)

// reading is one input and all that must come of it.
type reading struct {
	files  files        // name to content; all are read unless input names its own
	input  source.Input // with paths relative to the files' folder
	schema names
	target source.Target // by default the table "products", whose key is the string id

	rows     list   // as spell prints them
	bad      list   // a part of each bad row's error, after its key and "|"
	fails    string // a part of the error for the input as a whole
	warnings list   // a part of each
	empty    list
}

func text(name string) item.KeyAttr   { return item.KeyAttr{Name: name, Kind: item.KindString} }
func number(name string) item.KeyAttr { return item.KeyAttr{Name: name, Kind: item.KindNumber} }

func keyed(partition, sort item.KeyAttr) source.Target {
	return source.Target{Table: "products", Layout: item.Layout{Keys: item.KeySchema{Partition: partition, Sort: sort}}}
}

func byID() source.Target { return keyed(text("id"), item.KeyAttr{}) }

func deleting() source.Target {
	target := byID()
	target.KeysOnly = true
	return target
}

func writeFiles(t testing.TB, contents files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readAll(t testing.TB, in source.Input, target source.Target) (rows []source.Row, report source.Report, err error) {
	opened, err := open(t, in)
	if err != nil {
		return nil, report, err
	}
	report, err = opened.Read(t.Context(), target, func(row source.Row) error {
		row.Item = slices.Clone(row.Item)
		rows = append(rows, row)
		return nil
	})
	return rows, report, err
}

func checkReadings(t *testing.T, readings map[string]reading) {
	t.Helper()
	for name, r := range readings {
		t.Run(name, r.check)
	}
}

func (r reading) check(t *testing.T) {
	t.Chdir(writeFiles(t, r.files))
	if r.input.Files == nil && r.files != nil {
		r.input.Files = list{"*"}
	}
	if r.target.Table == "" {
		r.target = byID()
	}
	r.input.Schema = map[string]schema.Type{}
	for name, expr := range r.schema {
		declared, err := schema.Parse(expr)
		if err != nil {
			t.Fatal(err)
		}
		r.input.Schema[name] = declared
	}

	rows, report, err := readAll(t, r.input, r.target)
	if err != nil || r.fails != "" {
		if err == nil || r.fails == "" {
			t.Fatalf("got the error %v, want %q", err, r.fails)
		}
		expectParts(t, "error", list{err.Error()}, list{r.fails})
		return
	}
	var good, bad list
	for _, row := range rows {
		switch {
		case row.Err == nil:
			good = append(good, spellMembers(row.Item))
		case row.Key == "":
			bad = append(bad, "|"+row.Err.Error())
		default:
			bad = append(bad, r.target.Layout.Keys.Format(row.Key)+"|"+row.Err.Error())
		}
	}
	if diff := cmp.Diff(r.rows, good); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	expectParts(t, "bad rows", bad, r.bad)
	expectParts(t, "warnings", report.Warnings, r.warnings)
	expectParts(t, "empty files", report.EmptyFiles, r.empty)
}

// expectParts also holds every message to the rule that it quotes no value: the
// fixtures put SECRET in the values that are at fault.
func expectParts(t *testing.T, what string, got, want list) {
	t.Helper()
	matches := len(got) == len(want)
	for i := 0; matches && i < len(got); i++ {
		matches = strings.Contains(got[i], want[i]) && !strings.Contains(got[i], "SECRET")
		if strings.HasPrefix(want[i], "|") {
			matches = matches && strings.HasPrefix(got[i], "|")
		}
	}
	if !matches {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// spell prints a value with its type showing: "text", 1, 0x01, <set>, [list], {map}.
func spell(value item.Value) string {
	var elements list
	for _, element := range value.Elements() {
		elements = append(elements, spell(element))
	}
	switch kind := value.Kind(); {
	case kind == item.KindString:
		return fmt.Sprintf("%q", value.Text())
	case kind == item.KindBinary:
		return fmt.Sprintf("0x%x", value.Text())
	case kind == item.KindNull:
		return "null"
	case kind == item.KindMap:
		return "{" + spellMembers(value.Members()) + "}"
	case kind == item.KindList:
		return "[" + strings.Join(elements, " ") + "]"
	case kind.IsSet():
		return "<" + strings.Join(elements, " ") + ">"
	}
	return value.Text()
}

func spellMembers(it item.Item) string {
	var members list
	for _, attr := range it {
		members = append(members, attr.Name+"="+spell(attr.Value))
	}
	return strings.Join(members, " ")
}

// open opens an input that is on this machine.
func open(t testing.TB, in source.Input) (*source.Source, error) {
	return source.Open(t.Context(), in, source.Access{})
}
