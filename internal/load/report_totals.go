package load

import (
	"fmt"
	"math"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
)

func (r *report) count(v verdict) (n int) {
	for _, f := range r.findings {
		if f.compared && f.verdict == v {
			n++
		}
	}
	return n
}

// totals go by the live items where the report has seen them, so they may be lower than the counts in `changes`.
func (r *report) totals() string {
	set, counts, units := r.set, r.set.counts, r.set.units
	for _, f := range r.findings {
		units += f.units - set.writeUnits(f.change)
		counts[f.kind]--
		counts[f.foreseenKind()]++
	}
	text := fmt.Sprintf("%s to add, %s to change, %s to delete", grouped(counts[addRow]), grouped(counts[changeRow]), grouped(counts[removeItem]+counts[deleteKey]))
	if rechecks := counts[recheckRow]; rechecks > 0 {
		text += fmt.Sprintf(", %s to check again", grouped(rechecks))
	}
	text += fmt.Sprintf(": about %s.", Count(units, "write unit"))
	if rate := float64(r.target.WriteCapacity); rate > 0 && units > 0 {
		if set.UnitsPerSecond > 0 {
			rate = min(rate, set.UnitsPerSecond)
		}
		text += fmt.Sprintf(" At %s a second, the writes take about %s.", Count(int(rate), "write unit"), roughly(float64(units)/rate))
	}
	return text
}

func roughly(seconds float64) string {
	switch duration := time.Duration(seconds * float64(time.Second)); {
	case duration < 2*time.Minute:
		return Count(int(math.Ceil(seconds)), "second")
	case duration < 2*time.Hour:
		return Count(int(math.Round(duration.Minutes())), "minute")
	default:
		return Count(int(math.Round(duration.Hours())), "hour")
	}
}

// forecasts say what the rows that are new to the load meet in the table, and whether that stops the apply.
func (r *report) forecasts() []string {
	var identical, overwritten int
	conflictsIn := map[string]int{}
	for i := range r.findings {
		switch f := &r.findings[i]; {
		case !f.exists || !f.compared || !r.isNew(f) && !f.verdict.meetsOthersItem():
		case f.verdict == needsNothing:
			identical++
		case f.verdict == needsWrite:
			overwritten++
		case f.verdict.meetsOthersItem():
			for _, d := range f.differences {
				conflictsIn[d.conflictName()]++
			}
		}
	}
	conflicts, lacking, clashing := r.count(isConflict)+r.count(isSkipped), r.count(lacksItem), r.count(clashesInType)
	var lines []string
	add := func(rows int, text string) {
		if rows > 0 {
			lines = append(lines, fmt.Sprintf("  %s %s", Count(rows, "row"), text))
		}
	}
	add(identical, "identical to items that are there: adopted, with no write")
	add(overwritten, "written over items that this load did not write")
	add(conflicts, "in conflict with items that this load did not write")
	for _, name := range commonest(conflictsIn) {
		lines = append(lines, fmt.Sprintf("    %s differs in %s", name, Count(conflictsIn[name], "row")))
	}
	add(lacking, "with no item to update")
	add(clashing, "with text where the item has another type")
	return []string{strings.Join(lines, "\n"), r.stopForecast(lacking + clashing)}
}

func (d difference) conflictName() string {
	switch {
	case d.newKind == item.KindAbsent:
		return d.path + " (only in the table)"
	case d.oldKind == item.KindAbsent:
		return d.path + " (only in the row)"
	case d.changesType():
		return fmt.Sprintf("%s (a %s in the table, a %s in the row)", d.path, d.oldKind, d.newKind)
	}
	return d.path
}

func (r *report) stopForecast(badRows int) string {
	stops := "The apply is bound to stop before any write"
	if r.target.Fate == TableMayBeNew {
		stops = "Unless the table is replaced, the apply is bound to stop before any write"
	}
	switch {
	case r.count(isConflict) > 0:
		return stops + ", at the conflicts. Make the rows equal their items (`schema` sets a type), or set `on_conflict`. " +
			"If the items are those of a load that this plan destroys, the apply passes only if that destroy comes first: add a `moved` block."
	case badRows > 0 && !r.set.SkipBadRows:
		return stops + ", at the rows that cannot be written. Fix them, or set `on_error = \"skip\"`."
	}
	return ""
}

// notes say what the list leaves out.
func (r *report) notes() (notes []string) {
	set := r.set
	switch kept := set.counts[forgetRow]; {
	case set.isDestroy:
		notes = append(notes, "The items go with the load that wrote them. To leave them in the table, apply `on_destroy = \"keep\"` first.")
	case kept > 0:
		notes = append(notes, fmt.Sprintf("The load forgets %s that left the input. No item goes with such a row.", Count(kept, "row")))
	}
	compared, needless := 0, 0
	for i := range r.findings {
		f := &r.findings[i]
		if f.compared {
			compared++
		}
		if f.verdict == needsNothing && !r.isNew(f) {
			needless++
		}
	}
	if needless > 0 {
		notes = append(notes, fmt.Sprintf("For %s the table is already as it should be.", Count(needless, "row")))
	}
	total := set.itemsReached()
	switch {
	case r.readErr != nil:
		notes = append(notes, fmt.Sprintf("Only %s of %s could be compared with the table: %v.", grouped(compared), Count(total, "row"), r.readErr))
	case compared < total && len(r.findings) < total:
		notes = append(notes, fmt.Sprintf("This report has compared a sample with the table: %s of %s. What it says of attributes and items is of that sample.",
			grouped(compared), Count(total, "row")))
	case compared < total:
		notes = append(notes, fmt.Sprintf("This report has compared only %s of %s with the table. The others depend on another part of this plan, or are too large.",
			grouped(compared), Count(total, "row")))
	}
	return notes
}
