package json

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// numberWatch is what a parse has seen of numbers whose spelling is not canonical, such as 1.10.
type numberWatch struct {
	inAnyPlace, inPlaceholder bool
}

// parse keeps the spelling of a number that is declared a string. If a placeholder's
// number has lost its spelling, it also returns the row with all such numbers as text.
func (d *Objects) parse(text string) (value item.Value, spelled item.Item, err error) {
	d.numbers = numberWatch{}
	value, err = item.ParseJSONSpelled(text, d.watchNumber)
	if err != nil || !d.numbers.inAnyPlace {
		return value, nil, err
	}
	// Only now is it known where in the value the row begins. Reading it reports any fault.
	if _, envelope, _ := d.unwrap(value.Members()); envelope != "" {
		value, err = item.ParseJSONSpelled(text, func(at jsontext.Pointer) bool {
			return d.wantsText(jsontext.Pointer(strings.TrimPrefix(string(at), string(envelope))))
		})
	}
	if d.numbers.inPlaceholder {
		all, _ := item.ParseJSONSpelled(text, func(jsontext.Pointer) bool { return true })
		spelled, _, _ = d.unwrap(all.Members())
	}
	return value, spelled, err
}

func (d *Objects) watchNumber(at jsontext.Pointer) bool {
	d.numbers.inAnyPlace = true
	d.numbers.inPlaceholder = d.numbers.inPlaceholder || d.isPlaceholder(at.LastToken())
	return d.wantsText(at)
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
