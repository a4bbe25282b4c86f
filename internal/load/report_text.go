package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// unreadSection is a change's section for as long as its item has not been read.
func unreadSection(c change) section { return finding{change: c, isDrift: c.drifted}.section() }

// sectionSizes counts all changes, not only a sample, by their unread sections.
func (s *ChangeSet) sectionSizes() (sizes [unlisted + 1]int) {
	for kind := addRow; kind.reachesItem(); kind++ {
		sizes[unreadSection(change{kind: kind})] += s.counts[kind]
	}
	for _, c := range s.changes {
		if c.drifted && c.kind.reachesItem() {
			sizes[unreadSection(change{kind: c.kind})]--
			sizes[unreadSection(c)]++
		}
	}
	return sizes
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
	sizes := r.set.sectionSizes()
	for i := range r.findings {
		f := &r.findings[i]
		sizes[unreadSection(f.change)]--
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
