package schema

import (
	"fmt"

	"terraform-provider-dynamodb/internal/item"
)

// MaxEntities is more than any design has, so more means that the items were grouped by an id.
const MaxEntities = 100

// ErrTooManyEntities names none of them, as they are the table's data.
var ErrTooManyEntities = fmt.Errorf("the items have more than %d different entities", MaxEntities)

// EntityInferences holds an inference for each entity. Together they have the limit on paths that one has.
type EntityInferences struct {
	ByName map[string]*Inference
	paths  int
}

// Add counts an item of the named entity.
func (e *EntityInferences) Add(name string, it item.Item) error {
	if e.ByName == nil {
		e.ByName = map[string]*Inference{}
	}
	if e.ByName[name] == nil {
		e.ByName[name] = NewInference(nil)
	}
	inference := e.ByName[name]
	e.paths -= inference.paths
	inference.add(&inference.root, item.Map(it))
	e.paths += inference.paths
	switch {
	case len(e.ByName) > MaxEntities:
		return ErrTooManyEntities
	case e.paths > maxPaths:
		return ErrTooManyPaths
	}
	return nil
}
