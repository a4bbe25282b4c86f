package load

import (
	"context"
	"fmt"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

func (o Options) writeOptions(keys item.KeySchema, batch bool) bulk.WriteOptions {
	return bulk.WriteOptions{Keys: keys, Batch: batch && o.Batch, UnitsPerSecond: o.UnitsPerSecond, SetIfAbsent: o.InitialOnly}
}

// write streams the input once more, and sends the rows that check left pending.
func (j *job) write(ctx context.Context) error {
	pending := make([]int32, 0, len(j.steps))
	for i := range j.steps {
		if j.steps[i].pending {
			pending = append(pending, int32(i))
		}
	}
	j.Progress.begin("Writing", len(pending))
	produce := func(submit func(bulk.Write) error) error {
		return j.survey.reread(ctx, len(pending), func(i int) *row { return j.rowOf(&j.steps[pending[i]]) }, func(i int, it item.Item) error {
			s := &j.steps[pending[i]]
			wantItem := j.Action == Upsert && s.owner == created && s.untouched
			return submit(bulk.Write{ID: int(pending[i]), Op: j.op(s), Key: j.rowOf(s).key, Item: it, WantItem: wantItem})
		})
	}
	return j.client.Write(ctx, j.writeOptions(j.manifest.Keys, !j.Action.partial()), produce, j.settle)
}

func (j *job) op(s *step) bulk.Op {
	switch {
	case j.Action == Delete:
		return bulk.Delete
	case j.Action == Update:
		return bulk.Update
	case j.Action == Upsert:
		return bulk.Upsert
	case !j.Batch && !s.exists && j.OnConflict != ConflictOverwrite:
		return bulk.PutIfAbsent
	}
	return bulk.Put
}

// settle brings the manifest up to date with one write.
func (j *job) settle(result bulk.Result) error {
	s := &j.steps[result.ID]
	s.tried = true
	whole := result.Stored
	if !s.exists {
		whole = result.Item
	} else if !result.WantItem {
		whole = nil
	}

	switch result.Outcome {
	case bulk.NotWritten:
		return nil
	case bulk.InDoubt:
		doubt, stored := inDoubt, j.storedAfter(s, whole)
		if j.ownerBefore(s) == notOurs {
			doubt = unconfirmed
		} else if s.untouched {
			stored = s.found // the item is now the row, or still this
		}
		j.record(s, doubt, stored)
		return nil
	case bulk.Written:
		j.written++
		j.record(s, loaded, j.storedAfter(s, whole))
	case bulk.Invalid:
		j.reject(s, result.Cause)
	case bulk.Conflict:
		if err := j.settleRace(s, result.Stored); err != nil {
			return err
		}
	}
	s.pending = false
	j.Progress.done.Add(1)
	if j.rejected.rows > 0 && !j.SkipBadRows {
		return fmt.Errorf("%s. Fix the row, or set `on_error = \"skip\"`", j.rejected.messages[0])
	}
	return nil
}

// settleRace handles an item that someone created or deleted after the check.
func (j *job) settleRace(s *step, it item.Item) error {
	s.exists, s.found = it != nil, wholeDigest(it)
	var conflicts problems
	switch {
	case j.Action == Update:
		j.reject(s, errNoItem)
	case s.found == j.rowOf(s).digest:
		s.owner = adopted
		j.record(s, loaded, s.found)
	default:
		if j.conflict(s, &conflicts); conflicts.rows > 0 {
			j.manifest.entries[s.at] = entry{}
			return conflicts.asConflicts("put there just now")
		}
	}
	return nil
}
