package json

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/format"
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

// Objects turns the objects of one JSON or YAML file, or of `items`, into records.
type Objects struct {
	options           Options
	visit             func(format.Record) error
	restore           func(item.Value) item.Value // if set, puts back what JSON could not express
	seen              map[item.Digest]bool        // if set, an object that is repeated exactly counts once
	sawPut, sawDelete bool
}

// NewObjects returns a reader for rows that come one by one, and not in a file.
func NewObjects(options Options, visit func(format.Record) error) *Objects {
	return &Objects{options: options, visit: visit}
}

// ReadText visits the row that one JSON value spells.
func (d *Objects) ReadText(place format.Place, text string) error {
	value, err := item.ParseJSONSpelled(text, d.options.WantsText)
	if err != nil {
		return d.reject(place, syntaxCause(err, []byte(text), 0))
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
	return d.ReadValue(place, value)
}

func (d *Objects) reject(place format.Place, cause error) error {
	return d.visit(format.Record{Place: place, Err: cause})
}

// ReadValue visits the row that a value holds. The record shares memory with the value.
func (d *Objects) ReadValue(place format.Place, value item.Value) error {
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
		return place.Wrap(err)
	case d.isDynamoDBJSON(row):
		return d.visit(format.Record{Place: place, Item: item.FromDynamoDBJSON(row), ExactTypes: true})
	}
	return d.visit(format.Record{Place: place, Item: row})
}

// unwrap takes a row out of the envelope that an AWS tool has put it in. An object
// that has a key is a row itself, whatever its other attributes are called.
func (d *Objects) unwrap(document item.Item) (item.Item, error) {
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
	case d.sawDelete && !d.options.Deletes:
		return nil, errDeletes
	case d.sawDelete && d.sawPut:
		return nil, errMixed
	}
	return document, nil
}

// keyValue returns the first key column's value that is a scalar or has a type tag.
func (d *Objects) keyValue(document item.Item) item.Value {
	for _, name := range d.options.KeyColumns {
		value := document.Get(name)
		if kind := value.Kind(); value.IsTyped() || (kind != item.KindAbsent && kind != item.KindMap) {
			return value
		}
	}
	return item.Value{}
}

func (d *Objects) isDynamoDBJSON(row item.Item) bool {
	if len(d.options.KeyColumns) == 0 {
		return len(row) > 0 && !slices.ContainsFunc(row, func(attr item.Attr) bool { return !attr.Value.IsTyped() })
	}
	return d.keyValue(row).IsTyped()
}
