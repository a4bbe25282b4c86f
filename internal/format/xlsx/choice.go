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

// preview is what the top of a sheet says about it.
type preview struct {
	isEmpty bool
	hasKeys bool     // It has a header with the key columns, or there is no telling.
	names   []string // of that header, or else of its widest row, as format.Fold gives them
}

func (b *workbook) preview(sheet sheet, isHeader func(*format.Cells) bool) preview {
	found := preview{isEmpty: true}
	var above []int // the filled columns of the row above
	rows := 0
	err := b.eachRow(sheet, func(row *format.Cells) error {
		rows++
		var names []string
		var filled []int
		for i, text := range row.Text {
			if strings.TrimSpace(text) != "" {
				names, filled = append(names, format.Fold(text)), append(filled, i)
			}
		}
		// In a sheet that explains the columns, the key's name is a value below a row like its own.
		isValue := len(filled) > 1 && slices.Equal(filled, above)
		found.isEmpty, found.hasKeys, above = false, isHeader == nil || (isHeader(row) && !isValue), filled
		if found.hasKeys || len(names) > len(found.names) {
			found.names = names
		}
		if found.hasKeys || rows > maxTitleRows {
			return errSeenEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSeenEnough) {
		return preview{hasKeys: true} // It stays a candidate, and fails if it is chosen.
	}
	return found
}

// resembles reports whether the sheet has at least half of the other's columns.
func (p preview) resembles(other preview) bool {
	shared := 0
	for _, name := range other.names {
		if slices.Contains(p.names, name) {
			shared++
		}
	}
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
