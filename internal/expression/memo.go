package expression

import (
	"strings"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxMemoEntries = 2048
	maxMemoBytes   = 128 // It holds for an entry's inputs, and for its result.

	missesWorthAHit = 4
)

// memo keeps an expression's first results. Columns such as a category or a date have few
// values, and a look-up takes a tenth of the time of an evaluation.
type memo struct {
	results map[string]item.Value
	inputs  []byte // These are the current row's. They are empty if they are too large to keep.
	// wasted rises with each look-up that fails once the memo is full, and falls with each that succeeds.
	wasted int
}

func (m *memo) find(references []Reference, row item.Item) (result item.Value, isKnown bool) {
	m.inputs = m.inputs[:0]
	if m.wasted > maxMemoEntries {
		return item.Value{}, false
	}
	for _, read := range references {
		value := read.Path.Get(row)
		if value.Kind() > item.KindNull || len(m.inputs)+len(value.Text()) > maxMemoBytes {
			m.inputs = m.inputs[:0]
			return item.Value{}, false
		}
		m.inputs = append(append(m.inputs, byte(value.Kind()), byte(len(value.Text()))), value.Text()...)
	}
	result, isKnown = m.results[string(m.inputs)]
	if isKnown {
		m.wasted -= missesWorthAHit
	} else if len(m.results) == maxMemoEntries {
		m.wasted++
	}
	return result, isKnown
}

// add keeps the result for the inputs that find has just missed.
func (m *memo) add(result item.Value) {
	if len(m.inputs) == 0 || len(m.results) == maxMemoEntries || result.Kind() > item.KindNull || len(result.Text()) > maxMemoBytes {
		return
	}
	if m.results == nil {
		m.results = map[string]item.Value{}
	}
	if result.Kind() == item.KindString {
		result = item.String(strings.Clone(result.Text())) // It may share the memory of its whole row.
	}
	m.results[string(m.inputs)] = result
}
