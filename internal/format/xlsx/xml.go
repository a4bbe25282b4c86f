package xlsx

import (
	"errors"
	"io"

	"terraform-provider-dynamodb/internal/format"
)

// xmlTokens walks a part of a workbook without holding it.
type xmlTokens struct {
	tokenizer
	budget   *format.Budget
	depth    int
	gathered []byte // the text that gather has found since the last take
}

func (x *xmlTokens) next() (tokenKind, error) {
	kind, err := x.read()
	switch kind {
	case startToken:
		x.depth++
	case endToken:
		x.depth--
	}
	// A syntax error's own message may quote a cell.
	if err != nil && !errors.Is(err, format.ErrRowTooLarge) && (!errors.Is(err, io.EOF) || x.depth != 0) {
		return otherToken, errNotWorkbook
	}
	return kind, err
}

// each visits the elements of a name, at any depth. The visitor reads to the element's end.
func (x *xmlTokens) each(name string, visit func(element) error) error {
	for {
		kind, err := x.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if kind == startToken && x.start.name == name {
			err = visit(x.start)
		} else if kind == startToken {
			x.budget.Renew()
		}
		if err != nil {
			return err
		}
	}
}

// children visits the elements in the current one. The visitor reads to the element's end.
func (x *xmlTokens) children(visit func(element) error) error {
	for depth := x.depth; x.depth >= depth; {
		kind, err := x.next()
		if kind == startToken {
			err = visit(x.start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gather collects all the text up to the end of the current element.
func (x *xmlTokens) gather() error {
	for depth := x.depth; x.depth >= depth; {
		kind, err := x.next()
		if err != nil {
			return err
		}
		if kind == textToken {
			x.gathered = append(x.gathered, x.text...)
		}
	}
	return nil
}

// take returns the gathered text, and starts afresh.
func (x *xmlTokens) take() string {
	text := string(x.gathered)
	x.gathered = x.gathered[:0]
	return text
}

func (x *xmlTokens) skip() error {
	kept := len(x.gathered)
	err := x.gather()
	x.gathered = x.gathered[:kept]
	return err
}
