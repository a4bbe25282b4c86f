package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

// OnDestroy is which items go with their load.
type OnDestroy string

// The values of on_destroy.
const (
	DeleteCreated OnDestroy = "delete_created"
	DeleteAll     OnDestroy = "delete_all"
	Keep          OnDestroy = "keep"
)

// eraser deletes items that a load no longer wants, and takes them out of its manifest.
type eraser struct {
	options  Options
	client   *bulk.Client
	manifest *Manifest
	peers    *peers
	progress *Progress

	deleted int
	spared  []item.Key // someone has changed them
}

// erase takes ascending places in the manifest.
func (e *eraser) erase(ctx context.Context, places []int) error {
	if len(places) == 0 {
		return nil
	}
	e.peers.deleting.RLock()
	defer e.peers.deleting.RUnlock()
	m := e.manifest

	places = slices.DeleteFunc(slices.Clone(places), func(at int) bool { return e.forgetIf(at, e.peers.claimed(m.keys[at])) })
	if err := e.spareTouched(ctx, places); err != nil {
		return err
	}
	places = slices.DeleteFunc(places, func(at int) bool { return m.entries[at].status == unknown })
	e.progress.begin("Deleting", len(places))
	produce := func(submit func(bulk.Write) error) error {
		for _, at := range places {
			if err := submit(bulk.Write{ID: at, Op: bulk.Delete, Key: m.keys[at]}); err != nil {
				return err
			}
		}
		return nil
	}
	return e.client.Write(ctx, e.options.writeOptions(m.Keys, true), produce, func(result bulk.Result) error {
		if result.Outcome == bulk.InDoubt && m.entries[result.ID].status == loaded {
			m.entries[result.ID].status = inDoubt // its row may come back
		}
		if e.forgetIf(result.ID, result.Outcome == bulk.Written) {
			e.deleted++
			e.progress.done.Add(1)
		}
		return result.Cause
	})
}

func (e *eraser) forgetIf(at int, done bool) bool {
	if done {
		e.manifest.entries[at] = entry{}
	}
	return done
}

// spareTouched forgets the items that are not as the load left them, where that matters.
func (e *eraser) spareTouched(ctx context.Context, places []int) error {
	places = slices.DeleteFunc(slices.Clone(places), func(at int) bool {
		return e.options.RepairDrift && e.manifest.entries[at].status != unconfirmed
	})
	keys := make([]item.Key, len(places))
	for i, at := range places {
		keys[i] = e.manifest.keys[at]
	}
	exists, untouched := make([]bool, len(places)), make([]bool, len(places))
	err := e.client.Lookup(ctx, e.manifest.Keys, keys, func(i int, it item.Item) {
		exists[i], untouched[i] = true, e.manifest.entries[places[i]].untouched(it)
	})
	if err != nil {
		return err
	}
	for i, at := range places {
		if e.forgetIf(at, !untouched[i]) && exists[i] {
			e.spared = append(e.spared, keys[i])
		}
	}
	return nil
}

func (e *eraser) warnings() []Warning {
	if len(e.spared) == 0 {
		return nil
	}
	return []Warning{{
		fmt.Sprintf("Left %s in table %q", Count(len(e.spared), "changed item"), e.options.Table),
		listKeys("These items are not as this load wrote them, so it does not delete them:\n", e.manifest.Keys, e.spared),
	}}
}

// doomed lists the places of the items that a destroy deletes, and counts those it leaves.
func (m *Manifest) doomed(options Options, policy OnDestroy) (places []int, left int) {
	if policy == Keep {
		return nil, 0
	}
	for at, e := range m.entries {
		switch {
		case e.owner == notOurs, e.drift == missing && options.RepairDrift:
		case e.owner == created || policy == DeleteAll:
			places = append(places, at)
		default:
			left++
		}
	}
	return places, left
}

// PlanDestroy warns of the items that Destroy would delete.
func (m *Manifest) PlanDestroy(options Options, policy OnDestroy) []Warning {
	places, _ := m.doomed(options, policy)
	if len(places) == 0 || m.TableGone {
		return nil
	}
	return []Warning{options.deletionWarning(len(places), "They go with the load that wrote them. To leave them in the table, apply `on_destroy = \"keep\"` first.")}
}

// Destroy deletes the items that policy names, if the table is still the one that was loaded.
func (m *Manifest) Destroy(ctx context.Context, api *dynamodb.Client, run *Run, options Options, policy OnDestroy, progress *Progress) ([]Warning, error) {
	places, left := m.doomed(options, policy)
	if len(places)+left == 0 {
		return nil, nil
	}
	e := eraser{options: options, client: bulk.New(api, options.Table), manifest: m, peers: run.table(options.Table), progress: progress}
	e.peers.giveUp(m, places)
	if gone, err := m.tableGone(ctx, api, options.Table); gone || err != nil {
		return nil, err
	}
	if err := e.erase(ctx, places); err != nil {
		return nil, fmt.Errorf("%w\n\n%s of %s were deleted. Destroy it again to delete the rest", err, grouped(e.deleted), Count(len(places), "item"))
	}
	warnings := e.warnings()
	if left > 0 {
		warnings = append(warnings, Warning{
			fmt.Sprintf("Left %s in table %q", Count(left, "item"), options.Table),
			"They were there before this load first wrote or adopted them. `on_destroy = \"delete_all\"` deletes such items too.",
		})
	}
	return warnings, nil
}
