package parquet

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// The columns in which pandas and Dask keep an index that has no name.
var unnamedIndex = regexp.MustCompile(`^(__index_level_\d+__|__null_dask_index__)$`)

// withoutUnnamedIndex leaves out the numbers that rows had in a data frame.
func withoutUnnamedIndex(columns []*parquetField, options Options) []*parquetField {
	return slices.DeleteFunc(columns, func(column *parquetField) bool {
		if !unnamedIndex.MatchString(column.Name()) || options.IsNamed(column.Name()) {
			return false
		}
		if !column.holdsIntegers() {
			options.Warn(fmt.Sprintf("the column %q is a data frame's index without a name, and is not loaded; "+
				"use it in `derived_fields`, or list it in `remove_fields`", column.Name()))
		}
		return true
	})
}

func (f *parquetField) holdsIntegers() bool {
	return f.Leaf() && (parquet.EqualTypes(f.Type(), parquet.Int64Type) || parquet.EqualTypes(f.Type(), parquet.Int(64).Type()))
}

// rangeIndex is an index of evenly spaced numbers, which pandas keeps in the file's metadata alone.
type rangeIndex struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Start int64  `json:"start"`
	Stop  int64  `json:"stop"`
	Step  int64  `json:"step"`
}

func (r rangeIndex) at(row int64) item.Value { return item.Int(r.Start + row*r.Step) }

// hasLength reports whether the range has exactly so many numbers.
func (r rangeIndex) hasLength(rows int64) bool {
	last := r.Start + (rows-1)*r.Step
	if r.Step < 0 {
		return last > r.Stop && last+r.Step <= r.Stop
	}
	return last < r.Stop && last+r.Step >= r.Stop
}

// frame is what pandas says of its data frame in the file's metadata.
type frame struct {
	Indexes []jsontext.Value `json:"index_columns"` // Each is a range or a column's name.
	Columns []struct {
		Name string `json:"field_name"`
		Type string `json:"numpy_type"`
	} `json:"columns"`
}

// frameOf is zero for a file that pandas did not write.
func frameOf(file *parquet.File) (found frame) {
	metadata, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(metadata), &found) != nil {
		return frame{}
	}
	return found
}

// refuseCounts refuses periods and durations, which are stored as counts of a unit that only pandas knows.
func (f frame) refuseCounts(columns []*parquetField, options Options) {
	for _, described := range f.Columns {
		at := slices.IndexFunc(columns, func(column *parquetField) bool { return column.Name() == described.Name })
		isCount := strings.HasPrefix(described.Type, "period[") || strings.HasPrefix(described.Type, "timedelta64")
		if at < 0 || !isCount || options.TypeOf(described.Name).Kind() == schema.KindNumber {
			continue
		}
		refused := item.Invalid(fmt.Errorf("pandas has stored a %s as a bare count; write the column as text, or declare it a `number` in `schema` to load the count", described.Type))
		columns[at].convert = func(parquet.Value) item.Value { return refused }
	}
}

// namedRanges returns the indexes that are data, though no column holds them. As in pandas,
// a range of another length does not count: the file is then a part of the frame that it describes.
func (f frame) namedRanges(file *parquet.File) []rangeIndex {
	var ranges []rangeIndex
	for _, raw := range f.Indexes {
		var index rangeIndex
		isNamedRange := json.Unmarshal(raw, &index) == nil && index.Kind == "range" && index.Name != ""
		if isNamedRange && index.hasLength(file.NumRows()) && file.Root().Column(index.Name) == nil {
			ranges = append(ranges, index)
		}
	}
	return ranges
}
