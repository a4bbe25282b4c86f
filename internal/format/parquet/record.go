package parquet

import (
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

// parquetRecord rebuilds a nested row from the values of its leaves and their levels.
type parquetRecord struct {
	unread [][]parquet.Value // for each leaf
}

func (r *parquetRecord) assemble(root *parquetField, row parquet.Row) (it item.Item, err error) {
	size := 0
	for _, value := range row {
		size++
		if value.Kind() == parquet.ByteArray {
			size += len(value.ByteArray())
		}
	}
	if size > format.MaxRowBytes {
		return nil, format.ErrRowTooLarge
	}
	err = guardParquet(func() error {
		r.unread = r.unread[:0]
		row.Range(func(_ int, values []parquet.Value) bool {
			r.unread = append(r.unread, values)
			return true
		})
		it = r.object(root).Members()
		return nil
	})
	return it, err
}

func (r *parquetRecord) field(f *parquetField) item.Value {
	if len(f.leaves) == 0 {
		return item.Map(nil)
	}
	next := &r.unread[f.leaves[0]]
	if (*next)[0].DefinitionLevel() < f.MaxDefinitionLevel() {
		for _, leaf := range f.leaves {
			r.unread[leaf] = r.unread[leaf][1:]
		}
		if f.Repeated() {
			return item.List(nil)
		}
		return item.Null()
	}
	if !f.Repeated() {
		return r.value(f)
	}
	elements := []item.Value{r.value(f)}
	for len(*next) > 0 && (*next)[0].RepetitionLevel() == f.MaxRepetitionLevel() {
		elements = append(elements, r.value(f))
	}
	return item.List(elements)
}

func (r *parquetRecord) value(f *parquetField) item.Value {
	if f.convert != nil {
		next := &r.unread[f.leaves[0]]
		value := f.convert((*next)[0])
		*next = (*next)[1:]
		return value
	}
	switch f.shape {
	case shapeWrapper:
		return r.field(f.children[0])
	case shapeVariant:
		r.object(f) // This takes its parts from the leaves.
		return unsupported("VARIANT")
	case shapeMap:
		return entriesToMap(r.field(f.children[0]).Elements())
	case shapeEntry:
		entry := []item.Value{item.Null(), item.Null()}
		for i, child := range f.children {
			entry[i] = r.field(child)
		}
		return item.List(entry)
	default:
		return r.object(f)
	}
}

func (r *parquetRecord) object(f *parquetField) item.Value {
	members := make([]item.Attr, len(f.children))
	for i, child := range f.children {
		members[i] = item.Attr{Name: child.Name(), Value: r.field(child)}
	}
	return item.Map(item.New(members))
}

func entriesToMap(entries []item.Value) item.Value {
	members := make([]item.Attr, len(entries))
	for i, entry := range entries {
		key := entry.Elements()[0]
		if key.Kind() > item.KindBool {
			return item.Invalid(errors.New("a map's key must be a scalar that can be a name"))
		}
		members[i] = item.Attr{Name: key.Text(), Value: entry.Elements()[1]}
	}
	sorted := item.New(members)
	if len(slices.CompactFunc(sorted, func(a, b item.Attr) bool { return a.Name == b.Name })) < len(sorted) {
		return item.Invalid(errors.New("a map has one key twice"))
	}
	return item.Map(sorted)
}
