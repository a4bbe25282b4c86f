package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"terraform-provider-dynamodb/internal/format"
)

var errNotWorkbook = errors.New("not an xlsx workbook, or a damaged one")

// workbook is what the sheets of an xlsx file share. Sheets are read from their XML,
// as excelize gives a cell's type only with the whole sheet in memory.
type workbook struct {
	name     string
	archive  *zip.Reader
	sheets   []sheet
	strings  []string
	styles   []*numberFormat
	calendar calendar

	needsCalculation   bool // Its writer does not vouch for the saved results of formulas.
	hasUncheckedResult bool // Such a result has been read.
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	path  string
}

func (s sheet) isHidden() bool { return s.State != "" && s.State != "visible" }

// link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(s *format.Stream) (*workbook, error) {
	if s.StartsWith("\xd0\xcf\x11\xe0") {
		return nil, errors.New("the workbook has a password, or is in the old .xls format; save it as a plain .xlsx")
	}
	data, err := s.RandomAccess()
	if err != nil {
		return nil, err
	}
	b := &workbook{name: s.Origin.Name}
	b.archive, err = zip.NewReader(data, data.Size())
	if err != nil {
		return nil, errNotWorkbook
	}
	b.archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	links, err := b.linksFrom("")
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		if link.Type == "officeDocument" {
			return b, b.readIndex(link.Target)
		}
	}
	return nil, errNotWorkbook
}

func (b *workbook) linksFrom(name string) ([]link, error) {
	var found struct {
		Links []link `xml:"Relationship"`
	}
	dir, base := path.Split(name)
	err := b.decodePart(dir+"_rels/"+base+".rels", &found)
	for i, link := range found.Links {
		target, isAbsolute := strings.CutPrefix(link.Target, "/")
		if !isAbsolute {
			target = path.Join(dir, target)
		}
		found.Links[i].Type, found.Links[i].Target = path.Base(link.Type), target
	}
	return found.Links, err
}

func (b *workbook) readIndex(name string) error {
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Version struct {
			Build string `xml:"rupBuild,attr"`
		} `xml:"fileVersion"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	if err := b.decodePart(name, &index); err != nil {
		return err
	}
	b.needsCalculation = index.Calculation.OnLoad
	// XlsxWriter gives itself out as Excel 2007, which would have calculated the workbook.
	b.calendar = calendar{startsIn04: index.Properties.Date1904, isXlsxWriters: index.Version.Build == "4505" && b.needsCalculation}
	links, err := b.linksFrom(name)
	for _, sheet := range index.Sheets {
		i := slices.IndexFunc(links, func(link link) bool { return link.ID == sheet.Link })
		if i < 0 {
			return errNotWorkbook
		} else if links[i].Type == "worksheet" {
			sheet.path = links[i].Target
			b.sheets = append(b.sheets, sheet)
		}
	}
	for _, link := range links {
		switch {
		case err != nil:
		case link.Type == "sharedStrings":
			err = b.readStrings(link.Target)
		case link.Type == "styles":
			err = b.readStyles(link.Target)
		}
	}
	if len(b.sheets) == 0 {
		return errNotWorkbook
	}
	return err
}

func (b *workbook) readStrings(name string) error {
	const overhead = 16
	size := 0
	parse := func(tokens *xmlTokens, _ xml.StartElement) (string, error) { return readRichText(tokens) }
	return elements[string]{"si", parse}.each(b, name, func(text string) error {
		b.strings = append(b.strings, text)
		size += len(text) + overhead
		if size > format.MaxUnpackedBytes {
			return errors.New("the workbook has more than the limit of 256 MB of text; save it as CSV")
		}
		return nil
	})
}

func (b *workbook) readStyles(name string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := b.decodePart(name, &styles)
	codes := map[int]string{}
	for _, custom := range styles.Custom {
		codes[custom.ID] = custom.Code
	}
	formats := map[int]*numberFormat{}
	for _, style := range styles.Cells {
		if formats[style.ID] == nil {
			code, isCustom := codes[style.ID]
			if !isCustom {
				code = builtInCode(style.ID)
			}
			formats[style.ID] = parseNumberFormat(code, b.calendar)
		}
		b.styles = append(b.styles, formats[style.ID])
	}
	return err
}

var generalFormat = new(numberFormat)

// formatOf returns the format of a cell's style, which is the first if the cell names none.
func (b *workbook) formatOf(style string) *numberFormat {
	i := 0
	if style != "" {
		i, _ = strconv.Atoi(style)
	}
	if i < 0 || i >= len(b.styles) {
		return generalFormat
	}
	return b.styles[i]
}

func (b *workbook) openPart(name string) (io.ReadCloser, error) {
	i := slices.IndexFunc(b.archive.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name)
	})
	if i < 0 {
		return nil, errNotWorkbook
	}
	content, err := b.archive.File[i].Open()
	if err != nil {
		return nil, errNotWorkbook
	}
	return content, nil
}

func (b *workbook) decodePart(name string, into any) error {
	content, err := b.openPart(name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // It repeats the error of a read.
	if xml.NewDecoder(format.RowBudget(content)).Decode(into) != nil {
		return errNotWorkbook
	}
	return nil
}
