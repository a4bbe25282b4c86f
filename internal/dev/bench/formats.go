package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// formats has a writer for each file extension.
var formats = map[string]func(io.Writer, rows){
	"csv":            writeCSV,
	"csv.gz":         func(w io.Writer, data rows) { writePacked(gzip.NewWriter(w), data) },
	"csv.zst":        func(w io.Writer, data rows) { writePacked(get(zstd.NewWriter(w)), data) },
	"json":           func(w io.Writer, data rows) { must(json.NewEncoder(w).Encode(slices.Collect(data))) },
	"jsonl":          writeJSONLines,
	"dynamodb.jsonl": writeDynamoDBJSON,
	"yaml":           writeYAML,
	"xlsx":           writeSheet,
	"parquet":        func(w io.Writer, data rows) { must(parquet.Write(w, slices.Collect(data))) },
}

func writeRows(path string, data rows) {
	file := get(os.Create(path))
	buffered := bufio.NewWriter(file)
	_, extension, _ := strings.Cut(filepath.Base(path), ".")
	formats[extension](buffered, data)
	must(buffered.Flush())
	must(file.Close())
}

func writeCSV(w io.Writer, data rows) {
	writer := csv.NewWriter(w)
	must(writer.Write(columns))
	for p := range data {
		must(writer.Write(p.cells()))
	}
	writer.Flush()
}

func writePacked(w io.WriteCloser, data rows) {
	writeCSV(w, data)
	must(w.Close())
}

func writeJSONLines(w io.Writer, data rows) {
	for p := range data {
		must(json.NewEncoder(w).Encode(p))
	}
}

func writeDynamoDBJSON(w io.Writer, data rows) {
	for p := range data {
		fmt.Fprintf(w, "{\"Item\":%s}\n", p.item().AppendDynamoDBJSON(nil))
	}
}

func writeYAML(w io.Writer, data rows) {
	for p := range data {
		indent := "- "
		for i, cell := range p.cells() {
			fmt.Fprintf(w, "%s%s: %s\n", indent, columns[i], cell)
			indent = "  "
		}
	}
}

func writeSheet(w io.Writer, data rows) {
	book := excelize.NewFile()
	defer book.Close()
	sheet, line := get(book.NewStreamWriter("Sheet1")), 1
	header := make([]any, len(columns))
	for i, column := range columns {
		header[i] = column
	}
	must(sheet.SetRow("A1", header))
	for p := range data {
		line++
		must(sheet.SetRow(fmt.Sprint("A", line), []any{p.ID, p.Category, p.Name, p.Brand, p.Price, p.Stock, p.Updated, p.Details}))
	}
	must(sheet.Flush())
	must(book.Write(w))
}
