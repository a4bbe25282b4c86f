package source

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/item"
)

var (
	errIncremental = errors.New("this is an incremental export, which holds changes and not items; load a full export")
	errDeletes     = errors.New("a DeleteRequest can only be loaded with `action_on_data = \"delete\"`")
	errMixed       = errors.New("the file mixes PutRequest and DeleteRequest entries, and a delete load would delete both; split it in two")
)

// Members that AWS tools write beside rows, and that hold no data.
var awsMetadata = []string{
	"Count", "ScannedCount", "LastEvaluatedKey", "NextToken", "ConsumedCapacity", "ResponseMetadata", "$metadata",
	"UnprocessedKeys", "TableName", "ReturnConsumedCapacity", "ReturnItemCollectionMetrics",
}

// documents turns the objects of one JSON or YAML file, or of `items`, into rows.
type documents struct {
	*pipeline
	restore           func(item.Value) item.Value // if set, puts back what JSON could not express
	seen              map[item.Digest]bool        // if set, an object that is repeated exactly counts once
	sawPut, sawDelete bool
}

func (p *pipeline) readLiterals() error {
	rows := documents{pipeline: p}
	for _, literal := range p.input.Items {
		place := (&origin{name: literal.Label}).at(0)
		var err error
		if literal.Value.Kind() == item.KindString {
			err = rows.emitJSON(place, literal.Value.Text())
		} else {
			err = rows.emitDocument(place, literal.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *documents) emitJSON(place Place, text string) error {
	value, err := item.ParseJSONSpelled(text, d.rowType.WantsText)
	if err != nil {
		return d.reject(place, jsonCause(err))
	}
	if d.restore != nil {
		value = d.restore(value)
	}
	if d.seen != nil {
		digest := value.Members().Digest()
		if d.seen[digest] {
			return nil
		}
		d.seen[digest] = true
	}
	return d.emitDocument(place, value)
}

func (d *documents) emitDocument(place Place, value item.Value) error {
	switch value.Kind() {
	case item.KindMap:
	case item.KindInvalid:
		return d.reject(place, value.Err())
	case item.KindAbsent:
		return d.reject(place, errors.New("a row must be an object, not a null"))
	default:
		return d.reject(place, fmt.Errorf("a row must be an object, not a %s", value.Kind()))
	}
	row, err := d.unwrap(value.Members())
	switch {
	case err != nil:
		return place.wrap(err)
	case d.isDynamoDBJSON(row):
		return d.emitTyped(place, item.FromDynamoDBJSON(row), true)
	case d.input.Items != nil:
		row = slices.Clone(row) // the pipeline changes it in place
	}
	return d.emitTyped(place, row, false)
}

// unwrap takes a row out of the envelope that an AWS tool has put it in. An object
// that has a key is a row itself, whatever its other attributes are called.
func (d *documents) unwrap(document item.Item) (item.Item, error) {
	if d.keyValue(document).Kind() != item.KindAbsent {
		return document, nil
	}
	has := func(name string) bool { return document.Get(name).Kind() == item.KindMap }
	if has("Keys") && (has("Metadata") || has("NewImage") || has("OldImage")) {
		return nil, errIncremental
	}
	content := document.Filter(func(name string) bool { return !slices.Contains(awsMetadata, name) })
	if len(content) != 1 || !has(content[0].Name) {
		return document, nil
	}
	inner := content[0].Value.Members()
	switch content[0].Name {
	case "Item":
		return inner, nil
	case "PutRequest":
		d.sawPut, document = true, inner.Get("Item").Members()
	case "DeleteRequest":
		d.sawDelete, document = true, inner.Get("Key").Members()
	}
	switch {
	case d.sawDelete && !d.target.KeysOnly:
		return nil, errDeletes
	case d.sawDelete && d.sawPut:
		return nil, errMixed
	}
	return document, nil
}

// keyValue returns the first key column's value that is a scalar or has a type tag.
func (d *documents) keyValue(document item.Item) item.Value {
	for _, name := range d.keyColumns {
		value := document.Get(name)
		if kind := value.Kind(); value.IsTyped() || (kind != item.KindAbsent && kind != item.KindMap) {
			return value
		}
	}
	return item.Value{}
}

func (d *documents) isDynamoDBJSON(row item.Item) bool {
	if len(d.keyColumns) == 0 {
		return len(row) > 0 && !slices.ContainsFunc(row, func(attr item.Attr) bool { return !attr.Value.IsTyped() })
	}
	return d.keyValue(row).IsTyped()
}
