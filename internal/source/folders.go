package source

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
	"terraform-provider-dynamodb/internal/storage"
)

// partition is a folder called name=value, which stands for a column of the files in it.
type partition struct{ name, text string }

// folderColumn is a partition as the rows get it.
type folderColumn struct {
	partition
	value item.Value // It is absent if the folder stands for no value, or the column is left out.
}

var partitionFolder = regexp.MustCompile(`^([^=]+)=(.*)$`)

// nullPartition is what Hive, and the tools that follow it, call the folder of rows without a value.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitionsOf returns the partitions right above a file, and those that a wildcard has
// matched. A folder higher up in the path, such as a checkout's, is none.
func partitionsOf(path string, patterns []string) []partition {
	folders := segments(filepath.Dir(path))
	start := len(folders)
	for start > 0 && partitionFolder.MatchString(folders[start-1]) {
		start--
	}
	if !slices.ContainsFunc(folders, partitionFolder.MatchString) {
		return nil
	}
	spelledOut := 0
	for _, pattern := range patterns {
		literal := segments(filepath.Dir(pattern))
		shared := 0
		for shared < min(len(literal), start) && literal[shared] == folders[shared] {
			shared++
		}
		spelledOut = max(spelledOut, shared)
	}
	var partitions []partition
	for _, folder := range folders[spelledOut:] {
		if parts := partitionFolder.FindStringSubmatch(folder); parts != nil {
			partitions = append(partitions, partition{unescapeFolder(parts[1]), unescapeFolder(parts[2])})
		}
	}
	return partitions
}

func segments(dir string) []string { return strings.Split(filepath.ToSlash(dir), "/") }

// unescapeFolder undoes the %2F of Spark. A percent sign that escapes nothing was typed by hand.
func unescapeFolder(text string) string {
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// enterFolders prepares the pipeline for the rows of a file in those partitions.
func (p *pipeline) enterFolders(partitions []partition) error {
	p.folders, p.neededColumns = nil, slices.Clone(p.keyColumns)
	var written []string
	for _, folder := range partitions {
		written = append(written, folder.name)
	}
	names, err := p.resolveNames(written, false)
	if err != nil {
		return err
	}
	for i, name := range names {
		text := partitions[i].text
		if first := slices.Index(names, name); partitions[first].text != text {
			return fmt.Errorf("two of its folders give the column %q different values", name)
		}
		p.noteName(name)
		p.neededColumns = slices.DeleteFunc(p.neededColumns, func(needed string) bool { return needed == name })
		column := folderColumn{partition: partition{name, text}}
		if text != "" && text != nullPartition && !p.ignores(name) {
			column.value = p.types[name].FromText(text, schema.Notation{DecimalSeparator: ".", DateOrder: p.notation.DateOrder})
		}
		p.folders = append(p.folders, column)
	}
	return p.checkKnownColumns(names)
}

// addFolders gives a row the columns of its folders. Some tools write those into the file too.
func (p *pipeline) addFolders(it item.Item) item.Item {
	for _, folder := range p.folders {
		own := it.Get(folder.name)
		switch {
		case folder.value.Kind() == item.KindAbsent:
		case isBlank(own):
			it = it.With(folder.name, folder.value)
			if p.keepsSpelling(folder.name) {
				p.noteSpelling(folder.name, folder.value, folder.text)
			}
		case own.Text() != folder.value.Text() && !own.Equal(item.Number(folder.text)):
			p.warn(fmt.Sprintf("rows have another %q than the name of their folder gives, and keep their own", folder.name))
		}
	}
	return it
}

// managedTables are formats whose folders keep the files of rows that were removed.
var managedTables = []struct{ name, marker string }{
	{"a Delta Lake", "_delta_log/*"},
	{"an Apache Hudi", ".hoodie/*"},
	{"an Apache Iceberg", "metadata/*.metadata.json"},
}

// refuseManagedTables refuses the Parquet files of such a table, and its log.
func refuseManagedTables(ctx context.Context, store *storage.Store, entries []storage.Entry, formatName string) error {
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(storage.ParallelCalls)
	checked := map[string]bool{}
	for _, entry := range entries {
		isParquet := formatName == "parquet" || extension(entry.Path) == ".parquet"
		if !isParquet && !slices.Contains(segments(entry.Path), "_delta_log") {
			continue
		}
		for folder, _ := storage.Split(entry.Path); !checked[folder]; folder, _ = storage.Split(folder) {
			checked[folder] = true
			checks.Go(refuseManagedTable(ctx, store, folder))
		}
	}
	return checks.Wait()
}

func refuseManagedTable(ctx context.Context, store *storage.Store, folder string) func() error {
	return func() error {
		for _, table := range managedTables {
			found, err := store.Exists(ctx, folder, table.marker)
			if err != nil {
				return err
			} else if found {
				return fmt.Errorf("%s is %s table, which is not supported: its files also hold rows that were changed or removed; "+
					"export its current rows as Parquet to another folder", folder, table.name)
			}
		}
		return nil
	}
}
