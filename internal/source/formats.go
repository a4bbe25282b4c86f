package source

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/format/json"
	"terraform-provider-dynamodb/internal/format/parquet"
	"terraform-provider-dynamodb/internal/format/xlsx"
	"terraform-provider-dynamodb/internal/format/yaml"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// fileFormat joins a format's reader to the pipeline.
type fileFormat struct {
	extensions []string
	isText     bool
	isSlow     bool
	read       func(*pipeline, *format.Stream) error
}

const formatNames = "csv, json, yaml, xlsx or parquet"

var formats = map[string]fileFormat{
	"csv":     {extensions: []string{".csv", ".tsv", ".txt"}, isText: true, read: readCSV},
	"json":    {extensions: []string{".json", ".jsonl", ".ndjson"}, isText: true, read: readJSON},
	"yaml":    {extensions: []string{".yaml", ".yml"}, isText: true, isSlow: true, read: readYAML},
	"xlsx":    {extensions: []string{".xlsx", ".xlsm"}, isSlow: true, read: readXLSX},
	"parquet": {extensions: []string{".parquet"}, read: readParquet},
}

// extension is the file's extension under that of any compression.
func extension(path string) string {
	path = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	return filepath.Ext(path)
}

func chooseFormat(name, path string) (fileFormat, error) {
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
		return fileFormat{}, format.ErrIon
	case ".xls", ".xlsb", ".ods", ".numbers":
		return fileFormat{}, fmt.Errorf("%s workbooks are not supported; save it as .xlsx or CSV", ext)
	}
	return fileFormat{}, fmt.Errorf("the extension does not tell the format; set `format` to %s", formatNames)
}

// readFile reads a file's rows. It reports whether the file has zero bytes.
func (p *pipeline) readFile(f file) (isZero bool, err error) {
	if f.isExport() {
		return false, p.readExport(f)
	}
	chosen, err := chooseFormat(p.input.Format, f.name)
	if err != nil {
		return false, printableError{fmt.Errorf("%s: %w", f.name, err)}
	}
	return p.readWith(f, chosen.read)
}

func (p *pipeline) readWith(f file, read func(*pipeline, *format.Stream) error) (isZero bool, err error) {
	raw, err := f.open()
	if err != nil {
		return false, printableError{err}
	}
	defer func() { _ = raw.Close() }() // The file was only read, so there is nothing to report.
	encoding := p.input.Encoding
	if f.content != nil {
		encoding = ""
	}
	s := format.NewStream(p.ctx, f.name, raw.SectionReader, encoding)

	p.decimals, p.marks = decimalCheck{}, schema.DecimalMarks{}
	err = p.enterFolders(f.partitions)
	if err == nil && raw.Size() > 0 {
		err = read(p, s)
	}
	err = cmp.Or(p.flush(), err)
	switch {
	case p.stopped != nil:
		return false, p.stopped
	case err == nil:
		return raw.Size() == 0, nil
	case p.ctx.Err() != nil:
		return false, p.ctx.Err() // A reader may have taken the failed read for damage.
	}
	return false, printableError{s.Origin.At(0).Wrap(err)}
}

func readJSON(p *pipeline, s *format.Stream) error {
	return json.Read(s, p.jsonOptions(), p.emitRecord)
}

func readYAML(p *pipeline, s *format.Stream) error {
	return yaml.Read(s, p.jsonOptions(), p.emitRecord)
}

func readParquet(p *pipeline, s *format.Stream) error {
	options := parquet.Options{TypeOf: p.typeOf, IsNamed: p.isNamed, Placeholders: p.spelledColumns, Warn: p.warn}
	return parquet.Read(s, options, p.emitRecord)
}

func readXLSX(p *pipeline, s *format.Stream) error {
	options := xlsx.Options{Selection: p.selection(), Warn: p.warn}
	if len(p.input.CSV.Columns) == 0 {
		options.IsHeader = func(row *format.Cells) bool {
			return int(row.Place.Line) >= p.input.CSV.HeaderRow && p.hasKeyColumns(row.Text)
		}
	}
	return xlsx.Read(s, options, p.readSheet)
}

var errNotRow = errors.New("a row must be an object, or a string that holds a JSON object; " +
	"if `items` is one row, put it in brackets, as in `items = [{ id = \"a\" }]`")

func (p *pipeline) readLiterals() error {
	objects := json.NewObjects(p.jsonOptions(), p.emitRecord)
	for _, literal := range p.input.Items {
		at := json.Position{Place: (&format.Origin{Name: literal.Label}).At(0), Label: literal.MapKey, HasLabel: literal.InMap}
		for _, name := range literal.Nulls {
			p.noteName(name)
		}
		var err error
		switch kind := literal.Value.Kind(); {
		case kind == item.KindString && strings.HasPrefix(strings.TrimSpace(literal.Value.Text()), "{"):
			err = objects.ReadText(at, literal.Value.Text())
		case kind != item.KindMap && kind != item.KindInvalid:
			err = p.reject(at.Place, errNotRow)
		default:
			err = objects.ReadValue(at, literal.Value)
		}
		if err != nil {
			return cmp.Or(p.flush(), err)
		}
	}
	return p.flush()
}

func (p *pipeline) selection() format.Selection {
	return format.Selection{Select: p.input.Select, Table: p.target.Table, Guessed: p.report.GuessedParts}
}

func (p *pipeline) jsonOptions() json.Options {
	return json.Options{
		KeyColumns:   p.neededColumns,
		StandIns:     p.standIns,
		Selection:    p.selection(),
		LabelField:   p.input.LabelField,
		Deletes:      p.target.KeysOnly,
		TypeOf:       p.typeOf,
		Placeholders: p.spelledColumns,
		IsNamed:      p.isNamed,
		Warn:         p.warn,
	}
}
