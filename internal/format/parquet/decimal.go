package parquet

import (
	"slices"
	"strings"

	parquetformat "github.com/parquet-go/parquet-go/format"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// textDecimal is a decimal column whose text is asked for. That has all the places of its scale, as in 1.10.
type textDecimal struct {
	column      string
	scale       int
	isString    bool
	placeholder string // its name in a placeholder, or ""
}

func decimalsAsText(columns []*parquetField, options Options) (decimals []textDecimal) {
	// DynamoDB's smallest number has so many places.
	const maxScale = 130
	for _, column := range columns {
		if !column.Leaf() || column.Type().LogicalType() == nil {
			continue
		}
		logical, isDecimal := column.Type().LogicalType().Value.(*parquetformat.DecimalType)
		if !isDecimal || logical.Scale <= 0 || logical.Scale > maxScale {
			continue
		}
		decimal := textDecimal{column: column.Name(), scale: int(logical.Scale), isString: options.TypeOf(column.Name()).Kind() == schema.KindString}
		if i := slices.IndexFunc(options.Placeholders, func(name string) bool { return format.SameName(name, decimal.column) }); i >= 0 {
			decimal.placeholder = options.Placeholders[i]
		}
		if decimal.isString || decimal.placeholder != "" {
			decimals = append(decimals, decimal)
		}
	}
	return decimals
}

func (d textDecimal) spell(record *format.Record) {
	number := record.Item.Get(d.column)
	if number.Kind() != item.KindNumber {
		return
	}
	whole, fraction, _ := strings.Cut(number.Text(), ".")
	text := item.String(whole + "." + fraction + strings.Repeat("0", d.scale-len(fraction)))
	if d.isString {
		record.Item = record.Item.With(d.column, text)
	} else {
		record.Spelled = record.Spelled.With(d.placeholder, text)
	}
}
