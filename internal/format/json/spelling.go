package json

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// parsedRow is as much as can be made of a row's text without the options, and so on any goroutine.
type parsedRow struct {
	at        Position
	text      string
	isParsed  bool // The fields below are set.
	value     item.Value
	respelled []jsontext.Pointer // the numbers whose spelling is not canonical, such as 1.10
	err       error              // The row is not JSON.
}

func (r *parsedRow) parse() {
	if r.isParsed {
		return
	}
	var respelled []jsontext.Pointer
	r.value, r.err = item.ParseJSONSpelled(r.text, func(number jsontext.Pointer) bool {
		respelled = append(respelled, number)
		return false
	})
	r.isParsed, r.respelled = true, respelled
	if r.err != nil {
		r.err = syntaxCause(r.err, []byte(r.text), 0)
	}
}

// keepSpellings gives a number that is declared a string its spelling back. If a placeholder's
// number has lost its spelling, it also returns the row with all such numbers as text.
func (d *Objects) keepSpellings(row parsedRow) (value item.Value, spelled item.Item) {
	if row.respelled == nil {
		return row.value, nil
	}
	// Reading the row reports any fault of its envelope, and its text has been parsed before.
	_, envelope, _ := d.unwrap(row.value.Members())
	wantsText := func(at jsontext.Pointer) bool {
		return d.wantsText(jsontext.Pointer(strings.TrimPrefix(string(at), string(envelope))))
	}
	if slices.ContainsFunc(row.respelled, wantsText) {
		row.value, _ = item.ParseJSONSpelled(row.text, wantsText)
	}
	if slices.ContainsFunc(row.respelled, func(at jsontext.Pointer) bool { return d.isPlaceholder(at.LastToken()) }) {
		all, _ := item.ParseJSONSpelled(row.text, func(jsontext.Pointer) bool { return true })
		spelled, _, _ = d.unwrap(all.Members())
	}
	return row.value, spelled
}

func (d *Objects) wantsText(at jsontext.Pointer) bool {
	for name := range at.Tokens() {
		_, below, isNested := strings.Cut(string(at[1:]), "/")
		if isNested {
			below = "/" + below
		}
		return d.options.TypeOf(name).WantsText(jsontext.Pointer(below))
	}
	return false
}

func (d *Objects) isPlaceholder(name string) bool {
	return slices.ContainsFunc(d.options.Placeholders, func(wanted string) bool { return format.SameName(name, wanted) })
}

// spellings returns the text of each placeholder whose value in the row will not have it.
func (d *Objects) spellings(row, spelled item.Item, isTyped bool) (texts item.Item) {
	for _, name := range d.options.Placeholders {
		value := lookUp(row, name)
		text := value
		if spelled != nil {
			text = lookUp(spelled, name)
		}
		if isTyped && hasTypeTag(text) && item.KindOfDataPipelineTag(text.Members()[0].Name) == item.KindNumber {
			text = text.Members()[0].Value
		}
		if d.restore != nil {
			text = d.restore(text, schema.String)
		}
		if text.Kind() == item.KindString && text != value {
			texts = texts.With(name, text)
		}
	}
	return texts
}
