package load

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

const (
	maxDifferencesInLine = 12
	maxLabelWidth        = 40
)

// section is a part of the report's list, in the order in which a reviewer needs them.
type section uint8

const (
	deleted section = iota
	drifted
	blocked // The row cannot be written.
	edited
	added
	unlisted // Nothing happens to the item.
)

// moreIn ends the line that counts a section's rows beyond the list.
var moreIn = [unlisted]string{
	deleted: "to delete", drifted: "changed outside Terraform", blocked: "that cannot be written", edited: "to change", added: "to add",
}

func (f finding) section() section {
	switch {
	case f.verdict == needsNothing, f.kind == recheckRow && !f.compared:
		return unlisted
	case f.kind.deletes():
		return deleted
	case f.isDrift:
		return drifted
	case f.verdict != needsWrite:
		return blocked
	case f.exists || (f.kind == changeRow && !f.compared):
		return edited
	}
	return added
}

func (r *report) summary() string {
	if r.set.isDestroy {
		return fmt.Sprintf("This plan deletes %s from table %q", Count(r.set.deletions()-r.count(isLeftAlone), "item"), r.set.Table)
	}
	return fmt.Sprintf("Changes to table %q from %s", r.set.Table, r.set.inputName)
}

// detail has no tense, since Terraform prints it again in the apply. Terraform does not wrap a line that starts with a space.
func (r *report) detail() string {
	paragraphs := slices.Concat([]string{strings.Join(r.rowLines(), "\n"), r.totals()}, r.forecasts(), r.notes())
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n")
}

// rowLines lists the first rows, and sums up the others.
func (r *report) rowLines() []string {
	var sections [unlisted + 1][]*finding
	var sizes [unlisted + 1]int // These count the whole set, not the sample.
	for _, c := range r.set.changes {
		if c.kind != forgetRow && c.kind != holdItem {
			sizes[r.unread(c).section()]++
		}
	}
	for i := range r.findings {
		f := &r.findings[i]
		sizes[r.unread(f.change).section()]--
		sizes[f.section()]++
		if r.set.label(f.change) != "" {
			sections[f.section()] = append(sections[f.section()], f)
		}
	}
	for _, findings := range sections {
		slices.SortFunc(findings, func(a, b *finding) int { return r.set.compareForPeople(a.change, b.change) })
	}
	listed := shareOut(maxReportedRows, sections[:unlisted])

	width := 0
	for _, f := range listed {
		width = max(width, min(len(r.set.label(f.change)), maxLabelWidth))
		sizes[f.section()]--
	}
	var lines []string
	for _, f := range listed {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %s %-*s   %s", f.sign(), width, r.set.label(f.change), r.describe(f)), " "))
	}
	for section, ending := range moreIn {
		switch {
		case sizes[section] == 0:
		case slices.ContainsFunc(listed, func(f *finding) bool { return int(f.section()) == section }):
			lines = append(lines, fmt.Sprintf("  and %s %s", Count(sizes[section], "more row"), ending))
		default:
			lines = append(lines, fmt.Sprintf("  %s %s", Count(sizes[section], "row"), ending))
		}
	}
	return append(lines, r.tallyOthers(listed)...)
}

// foreseenKind is what the apply will do about the change, as far as the report knows.
func (f finding) foreseenKind() changeKind {
	switch {
	case f.verdict != needsWrite:
		return noChange
	case !f.compared || f.kind.deletes():
		return f.kind
	case f.exists:
		return changeRow
	}
	return addRow
}

func (f finding) sign() string {
	switch {
	case f.verdict == isLeftAlone:
		return "="
	case f.verdict != needsWrite:
		return "!"
	}
	return signs[f.foreseenKind()]
}

// describe is the rest of a row's line, after its label.
func (r *report) describe(f *finding) string {
	var parts []string
	for _, d := range f.differences[:min(len(f.differences), maxDifferencesInLine)] {
		if f.kind.deletes() {
			parts = append(parts, "loses "+d.path)
		} else {
			parts = append(parts, d.describe(r.set.ShowValues))
		}
	}
	if more := len(f.differences) - len(parts); more > 0 {
		parts = append(parts, "and "+Count(more, "more attribute"))
	}
	for _, name := range f.lostIndexes {
		if f.verdict == needsWrite {
			parts = append(parts, fmt.Sprintf("leaves index %q", name))
		}
	}
	return strings.TrimSpace(strings.Join(parts, ", ") + "   " + r.remark(f))
}

func (r *report) remark(f *finding) string {
	switch {
	case f.verdict == isLeftAlone:
		return "(stays: changed outside Terraform)"
	case f.verdict == isConflict:
		return "(conflict: someone else's item)"
	case f.verdict == isSkipped:
		return "(skipped: someone else's item)"
	case f.verdict == lacksItem:
		return "(no such item)"
	case f.verdict == clashesInType:
		return "(bad row: give the type in `schema`)"
	case f.isDrift && f.kind == deleteKey:
		return "(the key is in use again)"
	case f.isDrift && f.kind == addRow && !f.exists:
		return "(deleted outside Terraform)"
	case f.isDrift, f.kind == removeItem && len(f.differences) > 0:
		return "(changed outside Terraform)"
	case f.exists && r.isNew(f):
		return "(an item that this load did not write)"
	}
	return ""
}

// isNew reports whether a finding is about a row whose item, if there is one, is not the load's.
func (r *report) isNew(f *finding) bool {
	return !f.kind.deletes() && r.set.entryOf(f.change).Owner == manifest.NotOurs
}

// tallyOthers sums up by attribute what happens in the rows that are not listed.
func (r *report) tallyOthers(listed []*finding) (lines []string) {
	tally := map[string]int{}
	for i := range r.findings {
		f := &r.findings[i]
		if f.verdict != needsWrite || slices.Contains(listed, f) {
			continue
		}
		for _, d := range f.differences {
			if f.kind.deletes() {
				tally[d.path+", added outside Terraform, is lost with"]++
			} else {
				tally[d.phrase()]++
			}
		}
		for _, name := range f.lostIndexes {
			tally[fmt.Sprintf("index %q loses", name)]++
		}
	}
	for _, phrase := range commonest(tally) {
		lines = append(lines, fmt.Sprintf("  %s %s", phrase, Count(tally[phrase], "more row")))
	}
	if more := len(tally) - len(lines); more > 0 {
		lines = append(lines, "  and "+Count(more, "more kind")+" of change")
	}
	return lines
}

func commonest(tally map[string]int) []string {
	sorted := slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(tally[b]-tally[a], strings.Compare(a, b)) })
	return sorted[:min(len(sorted), maxListed)]
}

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
	set, counts, units := r.set, r.set.counts, 0
	for _, c := range set.changes {
		units += set.writeUnits(c)
	}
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
	total := len(set.changes) - set.counts[forgetRow] - set.counts[holdItem]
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
