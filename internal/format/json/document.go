package json

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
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
	restore           func(item.Value, schema.Type) item.Value // If set, it puts back what JSON could not express.
	seen              map[item.Digest]bool                     // If set, an object that is repeated exactly counts once.
	ownKeys           []string                                 // the key columns that no label supplies
	ownsValues        bool                                     // Nobody else has the values, so rows may be changed in place.
	sawPut, sawDelete bool
	droppedLabel      bool // A row had a label that is nowhere in its item.
}

// NewObjects returns a reader for rows that come one by one, and not in a file.
func NewObjects(options Options, visit func(format.Record) error) *Objects {
	isLabel := func(name string) bool { return options.LabelField != "" && format.SameName(name, options.LabelField) }
	return &Objects{options: options, visit: visit, ownKeys: slices.DeleteFunc(slices.Clone(options.KeyColumns), isLabel)}
}

// Position is where an object is.
type Position struct {
	Place    format.Place
	Label    string // its name in an object of label to row
	HasLabel bool
	isTop    bool // Nothing in its file encloses it.
}

// ReadText visits the row that one JSON value spells.
func (d *Objects) ReadText(at Position, text string) error {
	return d.readRow(parsedRow{at: at, text: text})
}

func (d *Objects) readRow(row parsedRow) error {
	row.parse()
	if row.err != nil {
		return d.reject(row.at.Place, row.err)
	}
	value, spelled := d.keepSpellings(row)
	if d.seen != nil {
		digest := value.Members().Digest()
		if d.seen[digest] {
			return nil
		}
		d.seen[digest] = true
	}
	return d.read(row.at, value, spelled)
}

// ReadValue visits the row that a value holds, and leaves the value as it is.
func (d *Objects) ReadValue(at Position, value item.Value) error { return d.read(at, value, nil) }

func (d *Objects) reject(place format.Place, cause error) error {
	return d.visit(format.Record{Place: place, Err: cause})
}

// read visits a value's row. Spelled, if set, is that row with its numbers as text.
func (d *Objects) read(at Position, value item.Value, spelled item.Item) error {
	switch value.Kind() {
	case item.KindMap:
	case item.KindInvalid:
		return d.reject(at.Place, value.Err())
	case item.KindAbsent:
		return d.reject(at.Place, errors.New("a row must be an object, not a null"))
	default:
		return d.reject(at.Place, fmt.Errorf("a row must be an object, not a %s", value.Kind()))
	}
	row, envelope, err := d.unwrap(value.Members())
	if err == nil {
		err = d.checkRequest(envelope)
	}
	if err != nil {
		return at.Place.Wrap(err)
	}
	if at.isTop && envelope == "" && d.looksLabelled(row) {
		return d.reject(at.Place, fmt.Errorf("the key is missing: the object lacks %s; if it holds rows under labels, "+
			"set `label_field` to the attribute that takes the label", format.QuoteAll(d.ownKeys)))
	}
	if !d.ownsValues {
		row = slices.Clone(row)
	}
	decode := d.decoderOf(row)
	record := format.Record{Place: at.Place, Item: row, ExactTypes: decode != nil, Spelled: d.spellings(row, spelled, decode != nil)}
	record.HasValidText = d.ownsValues // They were parsed here, which checks their text.
	if d.restore != nil {
		for i, attr := range row {
			row[i].Value = d.restore(attr.Value, d.options.TypeOf(attr.Name))
		}
		record.Item = item.New(row) // This drops an empty set.
	}
	if decode != nil {
		record.Item = decode(record.Item)
	} else {
		d.checkForeignForms(record.Item)
	}
	if at.HasLabel {
		d.addLabel(&record, at.Label)
	}
	return d.visit(record)
}

// These lead from an envelope of AWS's to the row in it.
const (
	inItem          = "/Item"
	inPutRequest    = "/PutRequest/Item"
	inDeleteRequest = "/DeleteRequest/Key"
)

// unwrap takes a row out of the envelope that an AWS tool has put it in. An object
// that has a key is a row itself, whatever its other attributes are called.
func (d *Objects) unwrap(document item.Item) (row item.Item, envelope jsontext.Pointer, err error) {
	if d.keyValue(document).Kind() != item.KindAbsent {
		return document, "", nil
	}
	has := func(name string) bool { return document.Get(name).Kind() == item.KindMap }
	if has("Keys") && (has("Metadata") || has("NewImage") || has("OldImage")) {
		return nil, "", errIncremental
	}
	content := document.Filter(func(name string) bool { return !slices.Contains(awsMetadata, name) })
	if len(content) != 1 || !has(content[0].Name) {
		return document, "", nil
	}
	inner := content[0].Value.Members()
	switch content[0].Name {
	case "Item":
		return inner, inItem, nil
	case "PutRequest":
		return inner.Get("Item").Members(), inPutRequest, nil
	case "DeleteRequest":
		return inner.Get("Key").Members(), inDeleteRequest, nil
	}
	return document, "", nil
}

func (d *Objects) checkRequest(envelope jsontext.Pointer) error {
	d.sawPut = d.sawPut || envelope == inPutRequest
	d.sawDelete = d.sawDelete || envelope == inDeleteRequest
	switch {
	case d.sawDelete && !d.options.Deletes:
		return errDeletes
	case d.sawDelete && d.sawPut:
		return errMixed
	}
	return nil
}

// lookUp returns the attribute of a name, or else one that differs from it only in case.
func lookUp(row item.Item, wanted string) item.Value {
	if value := row.Get(wanted); value.Kind() != item.KindAbsent {
		return value
	}
	if i := slices.IndexFunc(row, func(attr item.Attr) bool { return format.SameName(attr.Name, wanted) }); i >= 0 {
		return row[i].Value
	}
	return item.Value{}
}

// keyColumn returns the value of a key column, or else of an attribute that stands in for it.
func (d *Objects) keyColumn(row item.Item, name string) item.Value {
	value := lookUp(row, name)
	for i := 0; value.Kind() == item.KindAbsent && i < len(d.options.StandIns[name]); i++ {
		value = lookUp(row, d.options.StandIns[name][i])
	}
	return value
}

func (d *Objects) isStandIn(name string) bool {
	return slices.ContainsFunc(d.ownKeys, func(key string) bool { return slices.Contains(d.options.StandIns[key], name) })
}

// hasTypeTag reports whether a value is DynamoDB JSON, in any dialect.
func hasTypeTag(value item.Value) bool {
	return len(value.Members()) == 1 && item.KindOfDataPipelineTag(value.Members()[0].Name) != item.KindAbsent
}

// keyValue returns the first key column's value that is a scalar or has a type tag.
func (d *Objects) keyValue(document item.Item) item.Value {
	for _, name := range d.options.KeyColumns {
		value := d.keyColumn(document, name)
		if kind := value.Kind(); hasTypeTag(value) || (kind != item.KindAbsent && kind != item.KindMap) {
			return value
		}
	}
	return item.Value{}
}

// decoderOf returns nil for a row of plain JSON. The key tells, where the row has one of its own.
func (d *Objects) decoderOf(row item.Item) func(item.Item) item.Item {
	key := d.keyValue(row)
	isPlain := func(attr item.Attr) bool { return !attr.Value.IsTyped() }
	switch {
	case key.IsTyped():
		return item.FromDynamoDBJSON
	case hasTypeTag(key):
		return item.FromDataPipelineJSON
	case len(d.ownKeys) == 0 && len(row) > 0 && !slices.ContainsFunc(row, isPlain):
		return item.FromDynamoDBJSON
	}
	return nil
}
