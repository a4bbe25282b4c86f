package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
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
	Plan       *Plan // as it was against the table that the apply found
	Manifest   *Manifest
	Statistics Statistics
	Errors     []string // about the first bad rows
	Warnings   []Warning
}

// step is a row whose item has to be looked at, and perhaps written.
type step struct {
	found item.Digest // the whole item before the apply
	row   int32       // its place in the survey; a pointer would slow the garbage collector
	at    int32       // its place in the next manifest
	owner owner       // once it has been written

	exists, matches, untouched bool
	pending, tried             bool
}

// job is one apply. Its manifest starts as the old one and follows each write, so
// it is true whenever the apply stops.
type job struct {
	*diff
	eraser
	steps    []step
	leavers  []int // places in the manifest
	claim    *claim
	rejected problems
	written  int
}

// Apply makes the table hold the input, given what prior says was loaded; prior is nil
// for a first load. After an error, there is a Result if writing had begun.
func (l *Load) Apply(ctx context.Context, api *dynamodb.Client, prior *Manifest) (*Result, error) {
	return l.apply(ctx, api, prior, true)
}

// ApplyOnce is a first Apply whose manifest will not be kept, so it has no row limit.
func (l *Load) ApplyOnce(ctx context.Context, api *dynamodb.Client) (*Result, error) {
	return l.apply(ctx, api, nil, false)
}

func (l *Load) apply(ctx context.Context, api *dynamodb.Client, prior *Manifest, limited bool) (*Result, error) {
	began := time.Now()
	l.Progress.begin("Reading the input", 0)
	description, err := table.WaitUsable(ctx, api, l.Table)
	if err != nil {
		return nil, err
	}
	s, err := l.survey(ctx, description.Layout, limited)
	if err != nil {
		return nil, err
	}
	// Keys that were deleted from one table say nothing about the next, unless this run resets it.
	tableIsNew := prior != nil && !prior.describes(description) && (l.Action != Delete || l.TableFate != TableStays)
	d, err := l.newDiff(ctx, s, prior, tableIsNew)
	if err != nil {
		return nil, err
	}
	j := d.newJob(bulk.New(api, l.Table), description.Identity)
	if err := j.check(ctx); err != nil {
		return nil, err
	}
	if err = j.write(ctx); err == nil {
		err = j.erase(ctx, j.leavers)
	}
	if err != nil {
		err = j.explain(err)
	} else {
		j.manifest.BadRows, j.manifest.EmptyFiles = s.badSum, s.emptyFiles()
	}
	result := j.result()
	result.Statistics.Elapsed = time.Since(began)
	return result, err
}

func (d *diff) newJob(client *bulk.Client, tableIdentity string) *job {
	size := max(len(d.survey.rows), len(d.base.keys))
	next := &Manifest{header: d.base.header, keys: make([]item.Key, 0, size), entries: make([]entry, 0, size)}
	next.TableIdentity, next.TableGone = tableIdentity, false
	j := &job{diff: d, eraser: eraser{options: d.Options, client: client, manifest: next, peers: d.run.table(d.Table), progress: &d.Progress}}
	j.steps = make([]step, 0, max(len(d.survey.rows)-len(d.base.keys), 0))

	rowsPassed := int32(0)
	d.each(func(key item.Key, r *row, e entry) {
		if r != nil {
			rowsPassed++
		}
		switch d.judge(r, e) {
		case forget:
			return
		case drop:
			j.leavers = append(j.leavers, len(next.keys))
		case add, change, recheck:
			j.steps = append(j.steps, step{row: rowsPassed - 1, at: int32(len(next.keys))})
		case keep, hold:
		}
		next.keys, next.entries = append(next.keys, key), append(next.entries, e)
	})
	j.peers.giveUp(next, j.leavers)
	return j
}

func (j *job) rowOf(s *step) *row { return &j.survey.rows[s.row] }

// explain says where a failed apply stands. The rows that were tried come first,
// as the cause is among them.
func (j *job) explain(cause error) error {
	var tried, waiting []item.Key
	for _, s := range j.steps {
		if s.pending && s.tried {
			tried = append(tried, j.rowOf(&s).key)
		} else if s.pending {
			waiting = append(waiting, j.rowOf(&s).key)
		}
	}
	landed := len(j.steps) - len(tried) - len(waiting) - j.rejected.rows
	for _, at := range j.leavers {
		if j.manifest.entries[at].status != unknown {
			waiting = append(waiting, j.manifest.keys[at])
		}
	}
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("the load was interrupted")
	}
	return fmt.Errorf("%w\n\n%s of %s landed.%s\n\nThe next apply resumes, and writes only what is missing",
		cause, grouped(landed), Count(len(j.steps), "row"), listKeys(" Still to do:\n", j.manifest.Keys, slices.Concat(tried, waiting)))
}

func listKeys(heading string, schema item.KeySchema, keys []item.Key) string {
	if len(keys) == 0 {
		return ""
	}
	var names []string
	for _, key := range keys[:min(len(keys), maxListed+1)] {
		names = append(names, schema.Format(key))
	}
	return heading + bulleted(names)
}

func (j *job) result() *Result {
	for _, at := range j.leavers {
		if j.manifest.entries[at].status != unknown && j.peers.claimed(j.manifest.keys[at]) {
			j.manifest.entries[at] = entry{} // or the next apply would delete another load's item
		}
	}
	j.manifest.compact()

	totals, s := j.client.Totals(), j.survey
	stats := Statistics{Written: j.written, Deleted: j.deleted, Rejected: s.bad.rows, Retries: totals.Retries, WriteUnits: totals.WriteUnits}
	if j.Action == Delete {
		stats.Written, stats.Deleted = 0, j.written
	}
	for _, e := range j.manifest.entries {
		switch e.status {
		case skipped:
			stats.Skipped++
		case rejected:
			stats.Rejected++
		case unknown, loaded, inDoubt, unconfirmed:
		}
	}
	stats.Unchanged = max(s.rowCount-j.written-stats.Skipped-stats.Rejected, 0)

	messages := slices.Concat(s.bad.messages, j.rejected.messages)
	result := &Result{Plan: j.plan(false), Manifest: j.manifest, Statistics: stats, Errors: messages[:min(len(messages), maxKept)]}
	if j.rejected.rows > 0 && j.SkipBadRows {
		result.Warnings = append(result.Warnings, j.skippingWarning(j.rejected, "rejected row"))
	}
	result.Warnings = append(result.Warnings, j.warnings()...)
	return result
}
