package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"terraform-provider-dynamodb/internal/item"
)

var errNoItem = errors.New("the table has no such item, and `update` never creates one; `action_on_data = \"upsert\"` does")

// check looks up each step's item and decides what to write. Whatever can be known to
// fail the load fails it here, before any write.
func (j *job) check(ctx context.Context) error {
	j.Progress.begin("Comparing "+Count(len(j.steps), "row")+" with the table", 0)
	keys := j.manifest.keys
	if len(j.steps) < len(keys) {
		keys = make([]item.Key, len(j.steps))
		for i, s := range j.steps {
			keys[i] = j.rowOf(&s).key
		}
	}
	switch {
	case j.Action == Delete:
	case j.Action == Update || len(keys) == len(j.survey.rows):
		j.claim = j.peers.claim(keys)
	default:
		j.claim = j.peers.claim(j.survey.keys())
	}

	var mu sync.Mutex
	clashes := map[int]error{}
	err := j.client.Lookup(ctx, j.manifest.Keys, keys, func(i int, it item.Item) {
		s, r := &j.steps[i], j.rowOf(&j.steps[i])
		s.exists, s.found = true, it.Digest()
		s.matches = r.shape.digest(it) == r.digest && !r.shape.lacksInitial(it)
		s.untouched = j.manifest.entries[s.at].untouched(it)
		if err := r.shape.typeClash(it); err != nil {
			mu.Lock()
			defer mu.Unlock()
			clashes[i] = err
		}
	})
	if err != nil {
		return err
	}

	var conflicts problems
	for i := range j.steps {
		s := &j.steps[i]
		switch j.decideOwner(ctx, s); {
		case j.Action == Delete && !s.exists:
			j.record(s, loaded, j.rowOf(s).digest)
		case j.Action == Update && !s.exists:
			j.reject(s, errNoItem)
		case clashes[i] != nil:
			j.reject(s, clashes[i])
		case j.Action != Delete && s.matches:
			j.record(s, loaded, j.storedAfter(s, nil))
		case j.Action == Insert && s.owner == notOurs:
			j.conflict(s, &conflicts)
		default:
			s.pending = true
		}
	}
	switch {
	case conflicts.rows > 0:
		return conflicts.asConflicts("so nothing was written")
	case j.rejected.rows > 0 && !j.SkipBadRows:
		return j.rejected.asBadRows()
	}
	return nil
}

func (j *job) ownerBefore(s *step) owner {
	before := j.manifest.entries[s.at]
	if !s.exists || (before.status == unconfirmed && !s.untouched) {
		return notOurs
	}
	return before.owner
}

// decideOwner leaves an insert's item notOurs only if it is a conflict.
func (j *job) decideOwner(ctx context.Context, s *step) {
	s.owner = j.ownerBefore(s)
	switch {
	case j.Action == Delete:
	case j.Action == Update:
		s.owner = adopted
	case !s.exists:
		s.owner = created
	case s.owner != notOurs:
	case j.Action == Upsert || s.matches || j.OnConflict == ConflictOverwrite:
		s.owner = cmp.Or(j.peers.inherited(j.rowOf(s).key), adopted)
	default:
		j.peers.awaitHandover(ctx, j.rowOf(s).key)
		s.owner = j.peers.inheritOrWithdraw(j.claim, j.rowOf(s).key)
	}
}

// storedAfter is the digest by which a loaded item counts as untouched from now on.
// It takes the whole item after a write, if that is known.
func (j *job) storedAfter(s *step, whole item.Item) item.Digest {
	before := j.manifest.entries[s.at]
	switch {
	case j.Action != Upsert || s.owner != created:
		return j.rowOf(s).digest
	case whole != nil:
		return whole.Digest()
	case s.untouched:
		return s.found
	case before.status == rejected:
		return noItem
	}
	return before.stored
}

func (j *job) record(s *step, outcome status, stored item.Digest) {
	r := j.rowOf(s)
	j.manifest.entries[s.at] = entry{digest: r.digest, stored: stored, shape: r.shape, status: outcome, owner: s.owner}
}

func (j *job) name(s *step) string {
	return fmt.Sprintf("%s: %s", j.survey.place(j.rowOf(s)), j.manifest.Keys.Format(j.rowOf(s).key))
}

func (j *job) reject(s *step, cause error) {
	j.rejected.add(1, "%s: %v", j.name(s), cause)
	s.owner = j.ownerBefore(s)
	j.record(s, rejected, s.found)
}

func (j *job) conflict(s *step, conflicts *problems) {
	if j.OnConflict == ConflictSkip {
		s.owner = notOurs
		j.record(s, skipped, s.found)
	} else {
		conflicts.add(1, "%s", j.name(s))
	}
}

func (p *problems) asConflicts(consequence string) error {
	return fmt.Errorf("for %s the table already has a different item, which this load did not write, %s:\n%s\n\n"+
		"Set `on_conflict` to \"overwrite\" to replace such items, or to \"skip\" to leave them alone",
		Count(p.rows, "row"), consequence, p.list())
}
