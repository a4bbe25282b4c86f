package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-dynamodb/internal/manifest"
)

// Statistics sum up one apply.
type Statistics struct {
	Written, Deleted, Unchanged, Skipped, Rejected int
	Retries                                        int
	WriteUnits                                     float64
	Elapsed                                        time.Duration
}

// Result is what an apply did.
type Result struct {
	// Manifest is to be saved after an error too, unless it is nil. The rest is then of no use, but for Warnings.
	Manifest *manifest.Manifest
	Warnings []Warning

	Summary    Summary
	Statistics Statistics
	Errors     []string // These are about the first bad rows.
}

// tally is what an applier has done so far, in all parts.
type tally struct {
	steps, stepsDone int
	written, deleted int
	rejected         problems

	// These come from the entries, so they include the rows that earlier applies have skipped or rejected.
	skippedEntries, rejectedEntries int
	// Someone has changed these items.
	leftAloneCount  int
	leftAloneLabels []string
}

func (a *applier) finish(s *step) {
	s.done = true
	a.stepsDone++
}

// sumUpPart adds to the tally what only the current steps and entries know. It is called once for each part.
func (a *applier) sumUpPart() {
	for _, e := range a.next.Entries {
		switch e.Status {
		case manifest.Skipped:
			a.skippedEntries++
		case manifest.Rejected:
			a.rejectedEntries++
		}
	}
	a.leftAloneCount += len(a.leftAlone)
	a.leftAloneLabels, a.leftAlone = append(a.leftAloneLabels, a.set.labels(a.set.firstNamed(a.leftAlone))...), nil
}

// explain says where a failed apply stands. The rows that were tried come first, as the cause is among them.
func (a *applier) explain(cause error) error {
	var tried, waiting []change
	for _, steps := range [][]step{a.rowSteps, a.removals} {
		for i := range steps {
			switch s := &steps[i]; {
			case s.done:
			case s.tried:
				tried = append(tried, a.changeOf(s))
			default:
				waiting = append(waiting, a.changeOf(s))
			}
		}
	}
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("the load was interrupted")
	}
	return fmt.Errorf("%w\n\n%s of %s landed.%s\n\nThe next apply resumes, and writes only what is missing",
		cause, grouped(a.stepsDone-a.rejected.rows), Count(a.steps, "row"), a.set.listInOrder(" Still to do:\n", slices.Concat(tried, waiting), a.steps-a.stepsDone))
}

// failed ends an apply that leaves the table as current says.
func (a *applier) failed(current *manifest.Manifest) Result {
	result := Result{Warnings: a.end()}
	if current != nil {
		result.Manifest = a.loads.fail(a.member, current)
	}
	return result
}

func (a *applier) succeeded() Result {
	warnings, index, totals := a.end(), a.set.index, a.client.Totals()
	stats := Statistics{
		Written: a.written, Deleted: a.deleted, Skipped: a.skippedEntries, Rejected: index.bad.rows + a.rejectedEntries,
		Retries: totals.Retries, WriteUnits: totals.WriteUnits,
	}
	stats.Unchanged = max(index.rowCount-a.written-stats.Skipped-stats.Rejected, 0)
	if a.set.policy().writes == noItem {
		stats.Written, stats.Deleted = 0, a.written
	}
	if a.rejected.rows > 0 {
		warnings = append(warnings, a.rejected.asSkipped(a.set.Table, "rejected row"))
	}
	messages := slices.Concat(index.bad.messages, a.rejected.messages)
	return Result{Statistics: stats, Errors: messages[:min(len(messages), maxKept)], Warnings: warnings}
}

// end completes the tally, and warns of the items that were left alone.
func (a *applier) end() []Warning {
	a.sumUpPart()
	if a.leftAloneCount == 0 {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("Left %s in table %q", Count(a.leftAloneCount, "changed item"), a.set.Table),
		"Someone has changed these items or added to them since they were loaded, so they stay as they are." +
			listOf("\n", a.leftAloneLabels, a.leftAloneCount),
	}}
}
