package parquet

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"

	"terraform-provider-dynamodb/internal/item"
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

// namedRanges returns the indexes that are data, though no column holds them. As in pandas,
// a range of another length does not count: the file is then a part of the frame that it describes.
func namedRanges(file *parquet.File) []rangeIndex {
	var frame struct {
		Indexes []jsontext.Value `json:"index_columns"` // Each is a range or a column's name.
	}
	metadata, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(metadata), &frame) != nil {
		return nil
	}
	var ranges []rangeIndex
	for _, raw := range frame.Indexes {
		var index rangeIndex
		isNamedRange := json.Unmarshal(raw, &index) == nil && index.Kind == "range" && index.Name != ""
		if isNamedRange && index.hasLength(file.NumRows()) && file.Root().Column(index.Name) == nil {
			ranges = append(ranges, index)
		}
	}
	return ranges
}
