package main

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
)

// product is a row. As a line of CSV, a plain one takes 140 bytes.
type product struct {
	ID       string  `json:"id" parquet:"id"`
	Category string  `json:"category" parquet:"category"`
	Name     string  `json:"name" parquet:"name"`
	Brand    string  `json:"brand" parquet:"brand"`
	Price    float64 `json:"price" parquet:"price"`
	Stock    int     `json:"stock" parquet:"stock"`
	Updated  string  `json:"updated" parquet:"updated"`
	Details  string  `json:"details" parquet:"details"`
}

var columns = []string{"id", "category", "name", "brand", "price", "stock", "updated", "details"}

func (p product) cells() []string {
	return []string{p.ID, p.Category, p.Name, p.Brand, strconv.FormatFloat(p.Price, 'f', -1, 64), strconv.Itoa(p.Stock), p.Updated, p.Details}
}

func isNumber(column string) bool { return column == "price" || column == "stock" }

func isDocument(cell string) bool { return strings.HasPrefix(cell, "{") }

func (p product) item() item.Item {
	attrs := make([]item.Attr, len(columns))
	for i, cell := range p.cells() {
		attrs[i] = item.Attr{Name: columns[i], Value: item.String(cell)}
		if isNumber(columns[i]) {
			attrs[i].Value = item.Number(cell)
		} else if isDocument(cell) {
			attrs[i].Value = get(item.ParseJSON(cell))
		}
	}
	return item.New(attrs)
}

// shape makes the row with a given number.
type shape func(i int) product

func plain(i int) product {
	mixed := xxh3.HashString(strconv.Itoa(i))
	return product{
		ID:       fmt.Sprintf("item-%08d", i),
		Category: fmt.Sprintf("category-%02d", mixed%40),
		Name:     fmt.Sprintf("Product %016x", mixed),
		Brand:    fmt.Sprintf("brand-%03d", mixed%997),
		Price:    float64(10_000+mixed%90_000) / 100,
		Stock:    int(100 + mixed%900),
		Updated:  fmt.Sprintf("2025-%02d-%02dT08:00:00Z", 1+mixed%12, 1+mixed%28),
		Details:  fmt.Sprintf("Packed by the dozen, and sent from depot %04d", mixed%10_000),
	}
}

func (s shape) with(change func(i int, p *product)) shape {
	return func(i int) product {
		p := s(i)
		change(i, &p)
		return p
	}
}

var (
	uuidKeys = shape(plain).with(func(_ int, p *product) {
		b := xxh3.HashString128(p.ID).Bytes()
		p.ID = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	})
	nested = shape(plain).with(func(i int, p *product) {
		p.Details = fmt.Sprintf(`{"size":{"w":%d,"h":2.5},"tags":["a","b"],"offers":[{"seller":%q,"new":true},{"seller":null}]}`, i, p.Brand)
	})
	restocked = shape(plain).with(func(_ int, p *product) { p.Stock++ })
)

func widened(bytes int) shape {
	return shape(plain).with(func(_ int, p *product) { p.Details += strings.Repeat(p.Name, (bytes-140)/len(p.Name)) })
}

// rows is a data set, which can be walked more than once.
type rows = iter.Seq[product]

func (s shape) rows(from, to int) rows {
	return func(yield func(product) bool) {
		for i := from; i < to; i++ {
			if !yield(s(i)) {
				return
			}
		}
	}
}

// contents stands for a set of items, whatever their order.
type contents struct {
	count int
	sum   item.Digest
}

func (c *contents) add(it item.Item) {
	c.count++
	c.sum += it.Digest()
}

func contentsOf(sets ...rows) (c contents) {
	for _, set := range sets {
		for p := range set {
			c.add(p.item())
		}
	}
	return c
}
