package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// format finds the rows of one kind of file, and hands them to the pipeline.
type format struct {
	extensions []string
	isText     bool
	read       func(*pipeline, *stream) error
}

const formatNames = "csv, json, yaml, xlsx or parquet"

var formats = map[string]format{
	"csv":     {[]string{".csv", ".tsv", ".txt"}, true, readCSV},
	"json":    {[]string{".json", ".jsonl", ".ndjson"}, true, readJSON},
	"yaml":    {[]string{".yaml", ".yml"}, true, readYAML},
	"xlsx":    {[]string{".xlsx", ".xlsm"}, false, readXLSX},
	"parquet": {[]string{".parquet"}, false, readParquet},
}

var errIon = errors.New("the Amazon Ion format is not supported; export the table as DynamoDB JSON")

// extension is the file's extension under that of any compression.
func extension(path string) string {
	path = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	return filepath.Ext(path)
}

func chooseFormat(name, path string) (format, error) {
	if name != "" {
		return formats[name], nil
	}
	ext := extension(path)
	for _, candidate := range formats {
		if slices.Contains(candidate.extensions, ext) {
			return candidate, nil
		}
	}
	switch ext {
	case ".ion":
		return format{}, errIon
	case ".xls", ".xlsb", ".ods", ".numbers":
		return format{}, fmt.Errorf("%s workbooks are not supported; save it as .xlsx or CSV", ext)
	}
	return format{}, fmt.Errorf("the extension does not tell the format; set `format` to %s", formatNames)
}

func (p *pipeline) readFile(f file) error {
	raw, err := f.openRaw()
	if err != nil {
		return err
	}
	s := &stream{origin: &origin{name: f.name}, raw: raw}
	if f.content == nil {
		s.encoding = p.input.Encoding
	}
	defer s.close()

	chosen, err := chooseFormat(p.input.Format, f.name)
	switch {
	case err != nil:
	case raw.Size() == 0:
		err = errors.New("it has zero bytes, which is never taken for an empty input")
	default:
		err = chosen.read(p, s)
	}
	if p.stopped != nil {
		return p.stopped
	}
	return s.origin.at(0).wrap(err)
}

// part is a sheet, a table or a member of a file that may have several.
type part struct {
	name  string
	minor bool // empty or hidden, so no rival to the only part that has rows
}

// selectParts returns the indexes of the parts to read. The noun says what they are.
func (p *pipeline) selectParts(parts []part, noun string) ([]int, error) {
	var all, major []int
	var names []string
	for i, part := range parts {
		all, names = append(all, i), append(names, part.name)
		if !part.minor {
			major = append(major, i)
		}
	}
	switch chosen := p.input.Select; {
	case chosen == "*":
		return all, nil
	case chosen != "":
		if found := findPart(parts, chosen); found != nil {
			return found, nil
		}
		return nil, fmt.Errorf("`select` is %q, which is not one of the file's %s: %s", chosen, noun, quoteAll(names))
	}
	switch found := findPart(parts, p.target.Table); {
	case found != nil:
		return found, nil
	case len(major) == 1:
		return major, nil
	case len(major) == 0:
		return nil, nil
	}
	return nil, fmt.Errorf("the file has several %s: %s; set `select` to one of them, or to \"*\" for all", noun, quoteAll(names))
}

// findPart returns the index of the one part that name stands for, or nil.
func findPart(parts []part, name string) []int {
	for _, matches := range []func(string) bool{
		func(candidate string) bool { return candidate == name },
		func(candidate string) bool { return strings.HasSuffix(candidate, "."+name) },
		func(candidate string) bool { return fold(candidate) == fold(name) },
	} {
		var found []int
		for i, part := range parts {
			if matches(part.name) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found
		}
	}
	return nil
}

// fold removes differences of case and spaces.
func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

func quoteAll(names []string) string {
	const shown = 20
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}
