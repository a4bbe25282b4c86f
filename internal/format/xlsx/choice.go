package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dynamodb/internal/format"
)

// How many rows may stand above a header.
const maxTitleRows = 1000

var errSeenEnough = errors.New("the rest of the sheet does not matter")

// preview is what the top of a sheet says about it. Its texts are as format.Fold gives them.
type preview struct {
	isEmpty bool
	hasKeys bool     // It has a header with the key columns, or there is no telling.
	names   []string // These are of that header, or else of its widest row.
	labels  []string // These are the first cells of the rows below that header.
}

func (b *workbook) preview(sheet sheet, isHeader func(*format.Cells) bool) preview {
	found := preview{isEmpty: true}
	rows := 0
	err := b.eachRow(sheet, func(row *format.Cells) error {
		rows++
		var names []string
		for _, text := range row.Text {
			if strings.TrimSpace(text) != "" {
				names = append(names, format.Fold(text))
			}
		}
		if found.hasKeys {
			found.labels = append(found.labels, names[0])
		} else {
			found.isEmpty, found.hasKeys = false, isHeader == nil || isHeader(row)
			if found.hasKeys || len(names) > len(found.names) {
				found.names = names
			}
		}
		if rows > maxTitleRows {
			return errSeenEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSeenEnough) {
		return preview{hasKeys: true} // It stays a candidate, and fails if it is chosen.
	}
	return found
}

// explains reports whether the sheet has a row for most of the other's columns. In such a
// sheet, the row about the key only looks like a header.
func (p preview) explains(other preview) bool {
	listed := countShared(other.names, p.labels)
	return listed > 0 && 2*(listed+1) > len(other.names) && !slices.Equal(p.names, other.names)
}

func countShared(names, among []string) (shared int) {
	for _, name := range names {
		if slices.Contains(among, name) {
			shared++
		}
	}
	return shared
}

// resembles reports whether the sheet has at least half of the other's columns.
func (p preview) resembles(other preview) bool {
	shared := countShared(other.names, p.names)
	return other.hasKeys && shared > 0 && 2*shared >= len(other.names)
}

// chooseSheets leaves out notes and the like, provided that some sheet has the key columns.
func (b *workbook) chooseSheets(options Options) ([]sheet, error) {
	parts := make([]format.Part, len(b.sheets))
	previews := make([]preview, len(b.sheets))
	isNamed := options.Selection.Select != "" && options.Selection.Select != "*"
	for i, sheet := range b.sheets {
		parts[i].Name = sheet.Name
		if len(b.sheets) > 1 && !isNamed {
			previews[i] = b.preview(sheet, options.IsHeader)
			parts[i].Minor = previews[i].isEmpty || sheet.isHidden()
		}
	}
	hasData := false
	for i := range parts {
		previews[i].hasKeys = previews[i].hasKeys && !slices.ContainsFunc(previews, previews[i].explains)
		hasData = hasData || (previews[i].hasKeys && !parts[i].Minor)
	}
	isNotes := func(i int) bool { return hasData && !previews[i].isEmpty && !previews[i].hasKeys }
	for i := range parts {
		parts[i].Minor = parts[i].Minor || isNotes(i)
	}
	indexes, err := options.Selection.Choose(parts, "sheets")
	if err != nil {
		return nil, err
	}
	var chosen []sheet
	for i, sheet := range b.sheets {
		// A sheet that is like the data but for its key has a broken header, and must not drop out unseen.
		isBroken := isNotes(i) && slices.ContainsFunc(previews, previews[i].resembles)
		isChosen, takesAll := slices.Contains(indexes, i), options.Selection.Select == "*"
		switch {
		case isChosen && (!takesAll || !isNotes(i) || isBroken):
			chosen = append(chosen, sheet)
		case isChosen, isBroken && !sheet.isHidden():
			options.Warn(fmt.Sprintf("%s: the sheet %q lacks the key columns, and is not loaded", b.name, sheet.Name))
		}
	}
	return chosen, nil
}
