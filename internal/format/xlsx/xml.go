package xlsx

import (
	"encoding/xml"
	"errors"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

// xmlTokens walks a part of a workbook without holding it.
type xmlTokens struct {
	decoder *xml.Decoder
	budget  *format.Budget
	depth   int
}

func (x *xmlTokens) next() (xml.Token, error) {
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
	case xml.EndElement:
		x.depth--
	}
	// A syntax error's own message may quote a cell.
	if err != nil && !errors.Is(err, format.ErrRowTooLarge) && (!errors.Is(err, io.EOF) || x.depth != 0) {
		return nil, errNotWorkbook
	}
	return token, err
}

// each visits the elements of a name, at any depth. The visitor reads to the element's end.
func (x *xmlTokens) each(name string, visit func(xml.StartElement) error) error {
	for {
		token, err := x.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if start, isStart := token.(xml.StartElement); isStart && start.Name.Local == name {
			err = visit(start)
		} else if isStart {
			x.budget.Renew()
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
