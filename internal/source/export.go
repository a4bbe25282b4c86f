package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
	jsonformat "terraform-provider-dynamodb/internal/format/json"
	"terraform-provider-dynamodb/internal/storage"
)

// An export of DynamoDB is a folder with these two manifests, and its items in a folder called data.
const (
	exportSummaryName = "manifest-summary.json"
	exportFilesName   = "manifest-files.json"
)

type exportSummary struct {
	ItemCount    *int   `json:"itemCount"`
	OutputFormat string `json:"outputFormat"`
	ExportType   string `json:"exportType"`
}

// exportPart is a line of manifest-files.json.
type exportPart struct {
	ItemCount int    `json:"itemCount"`
	Key       string `json:"dataFileS3Key"`
}

func (f file) isExport() bool {
	_, name := storage.Split(f.entry.Path)
	return name == exportSummaryName
}

// withExportParts gives each export's summary the files that it may stand for. They are found
// by listing, so that a plan need not download a manifest. A glob that has also matched them,
// or the checksums beside the manifests, does not load those again.
func withExportParts(ctx context.Context, store *storage.Store, files []file) ([]file, error) {
	exportFolders := map[string]bool{}
	for i, f := range files {
		if !f.isExport() {
			continue
		}
		folder, _ := storage.Split(f.entry.Path)
		exportFolders[storage.FullPath(folder)] = true
		for _, pattern := range []string{exportFilesName, "data/*"} {
			found, err := store.List(ctx, storage.Join(folder, pattern))
			if err != nil && !errors.Is(err, ErrMissing) { // Reading the manifests tells what is missing.
				return nil, err
			}
			for _, entry := range found {
				part := file{name: format.Printable(entry.Path), entry: entry, store: store, partitions: f.partitions}
				files[i].exportParts = append(files[i].exportParts, part)
			}
		}
	}
	return slices.DeleteFunc(files, func(f file) bool {
		folder, name := storage.Split(storage.FullPath(f.entry.Path))
		parent, folderName := storage.Split(folder)
		return (exportFolders[folder] && strings.HasPrefix(name, "manifest-") && !f.isExport()) || (exportFolders[parent] && folderName == "data")
	}), nil
}

// readExport reads the data files that an export's manifests name, and checks their counts of items.
func (p *pipeline) readExport(export file) error {
	listed := map[string]file{}
	for _, part := range export.exportParts {
		_, name := storage.Split(part.entry.Path)
		listed[name] = part
	}
	if err := fetch(p.ctx, export.store, export.exportParts); err != nil {
		return err
	}
	parts, err := readManifests(export, listed)
	if err != nil {
		return printableError{fmt.Errorf("%s: %w", export.name, err)}
	}
	for _, part := range parts {
		data, items := listed[path.Base(part.Key)], 0
		_, err := p.readWith(data, func(p *pipeline, s *format.Stream) error {
			return jsonformat.Read(s, p.jsonOptions(), func(record format.Record) error {
				items++
				return p.emitRecord(record)
			})
		})
		if err != nil {
			return err
		}
		if items != part.ItemCount {
			return fmt.Errorf("%s: the export's manifest counts %d items in this file, but it has %d", data.name, part.ItemCount, items)
		}
	}
	return nil
}

// readManifests returns the parts of an export that is whole, and of a kind that can be loaded.
func readManifests(export file, listed map[string]file) ([]exportPart, error) {
	summaries, err := decodeAll[exportSummary](export)
	if err != nil || len(summaries) != 1 || summaries[0].ItemCount == nil {
		return nil, errors.Join(errors.New("a file of this name must be the summary of a DynamoDB export, with its itemCount"), err)
	}
	summary := summaries[0]
	manifest, hasManifest := listed[exportFilesName]
	switch {
	case summary.OutputFormat == "ION":
		return nil, format.ErrIon
	case summary.ExportType == "INCREMENTAL_EXPORT":
		return nil, errors.New("this is an incremental export, which holds changes and not a table; make a full export")
	case !hasManifest:
		return nil, fmt.Errorf("the export is not whole: there is no %s beside it", exportFilesName)
	}
	parts, err := decodeAll[exportPart](manifest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", exportFilesName, err)
	}
	total := 0
	for _, part := range parts {
		total += part.ItemCount
		if _, found := listed[path.Base(part.Key)]; !found {
			return nil, fmt.Errorf("the export is not whole: there is no data/%s beside it", path.Base(part.Key))
		}
	}
	if total != *summary.ItemCount {
		return nil, fmt.Errorf("the export is not whole: the summary counts %d items, but the files in %s have %d", *summary.ItemCount, exportFilesName, total)
	}
	return parts, nil
}

// decodeAll returns the JSON values in a file.
func decodeAll[T any](f file) ([]T, error) {
	raw, err := f.open()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	var values []T
	for decoder := json.NewDecoder(format.RowBudget(raw)); ; {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}
