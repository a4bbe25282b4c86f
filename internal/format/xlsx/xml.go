package xlsx

import (
	"encoding/xml"
	"errors"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

// xmlTokens walks a part of a workbook without holding it.
type xmlTokens struct {
	decoder  *xml.Decoder
	budget   *format.Budget
	depth    int
	hasEnded bool
}

func newXMLTokens(text io.Reader) *xmlTokens {
	limited := format.RowBudget(text)
	return &xmlTokens{decoder: xml.NewDecoder(limited), budget: limited}
}

func (x *xmlTokens) next() (xml.Token, error) {
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
	case xml.EndElement:
		x.depth--
	}
	x.hasEnded = errors.Is(err, io.EOF)
	if err != nil && !errors.Is(err, format.ErrRowTooLarge) {
		return nil, errNotWorkbook // A syntax error's own message may quote a cell.
	}
	return token, err
}

// each visits the elements of a name, at any depth. The visitor reads to the element's end.
func (x *xmlTokens) each(name string, visit func(xml.StartElement) error) error {
	for {
		token, err := x.next()
		if x.hasEnded {
			return nil
		}
		if start, isStart := token.(xml.StartElement); isStart {
			x.budget.Renew()
			if start.Name.Local == name {
				err = visit(start)
			}
		}
		if err != nil {
			return err
		}
	}
}

// children visits the elements in the current one. The visitor reads to the element's end.
func (x *xmlTokens) children(visit func(xml.StartElement) error) error {
	for depth := x.depth; x.depth >= depth; {
		token, err := x.next()
		if start, isStart := token.(xml.StartElement); isStart {
			err = visit(start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendText appends all the text up to the end of the current element.
func (x *xmlTokens) appendText(to []byte) ([]byte, error) {
	for depth := x.depth; x.depth >= depth; {
		token, err := x.next()
		if err != nil {
			return nil, err
		}
		if text, isText := token.(xml.CharData); isText {
			to = append(to, text...)
		}
	}
	return to, nil
}

func (x *xmlTokens) skip() error {
	_, err := x.appendText(nil)
	return err
}

func attribute(start xml.StartElement, name string) string {
	for _, attr := range start.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
