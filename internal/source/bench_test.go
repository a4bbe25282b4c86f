package source_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/source"
)

// BenchmarkRead reads rows of eight columns and about 140 bytes.
func BenchmarkRead(b *testing.B) {
	const rows = 20_000
	header := []any{"id", "name", "email", "city", "price", "stock", "active", "note"}
	table := cells{header}
	var csv, lines, yaml strings.Builder
	fmt.Fprintf(&csv, "%s,%s,%s,%s,%s,%s,%s,%s\n", header...)
	for i := range rows {
		row := []any{fmt.Sprintf("user-%08d", i), "Alexandra Example", fmt.Sprintf("user%d@example.com", i), "Springfield", 19.25, i, true, strings.Repeat("n", 55)}
		table = append(table, row)
		fmt.Fprintf(&csv, "%v,%v,%v,%v,%v,%v,%v,%v\n", row...)
		fmt.Fprintf(&yaml, "- id: %v\n  name: %v\n  email: %v\n  city: %v\n  price: %v\n  stock: %v\n  active: %v\n  note: %v\n", row...)
		fmt.Fprintf(&lines, `{"id":%q,"name":%q,"email":%q,"city":%q,"price":%v,"stock":%v,"active":%v,"note":%q}`+"\n", row...)
	}
	array := "[" + strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ",\n") + "]"
	contents := files{
		"p.csv": csv.String(), "p.jsonl": lines.String(), "wrapped.json": `{"data":` + array + "}", "p.yaml": yaml.String(),
		"p.xlsx": workbookOf(sheet{"s", table}),
	}
	for i, line := range strings.Split(lines.String(), "\n")[:1000] {
		contents[fmt.Sprintf("small/%d.json", i)] = strings.Repeat(line, rows/1000)
	}
	b.Chdir(writeFiles(b, contents))
	declared := map[string]schema.Type{"price": schema.Number, "stock": schema.Number, "active": schema.Bool}
	for _, pattern := range (list{"p.csv", "p.jsonl", "wrapped.json", "p.yaml", "p.xlsx", "small/*"}) {
		b.Run(pattern, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				opened := must(open(b, source.Input{Files: list{pattern}, Schema: declared}))
				must(opened.Read(b.Context(), byID(), func(row source.Row) error { return row.Err }))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}

// BenchmarkExpressions reads the same rows without and with three expressions.
func BenchmarkExpressions(b *testing.B) {
	const rows = 20_000
	csv := []byte("id,name,category,price,stock\n")
	for i := range rows {
		csv = fmt.Appendf(csv, "user-%08d,Alexandra Example %d, Garden Tools %d,%d.25,%d\n", i, i, i, i, i)
	}
	for name, in := range map[string]source.Input{
		"none":      {},
		"where":     {Where: `name != "" && stock >= 0`},
		"text":      deriving(names{"a": "CAT#{lower(trimspace(category))}"}),
		"format":    deriving(names{"a": `{format("%06d", stock)}`}),
		"fraction":  deriving(names{"a": "{price * 1.19}"}),
		"pseudonym": deriving(names{"name": "{pseudonym(name)}"}),
		"regex":     {Where: `can(regex("^user-\\d+$", id))`},
		"three":     {Where: `name != "" && stock >= 0`, DerivedFields: names{"a": "CAT#{lower(trimspace(category))}", "b": `{format("%06d", stock)}`}},
	} {
		in.Content, in.Format, in.PseudonymKey = new(string(csv)), "csv", "key"
		in.Schema = map[string]schema.Type{"price": schema.Number, "stock": schema.Number}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(must(open(b, in)).Read(b.Context(), byID(), func(row source.Row) error { return row.Err }))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
