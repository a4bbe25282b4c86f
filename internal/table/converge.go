package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
)

// ErrReplaced means that the name now belongs to a newer table.
var ErrReplaced = errors.New("another table has taken the name")

// Outcome is how a table was left, also after an error.
type Outcome struct {
	Table  *Description // It is nil if there is none to keep track of.
	Made   bool         // This call created it.
	Import string       // The ARN of the import that made it, if that has not been seen to end.
	// Ignored names the settings that the endpoint accepted and does not show.
	Ignored []string
}

// Converge gives the table the settings of want, and resets those that only
// before declares. It neither reads nor changes any other.
func Converge(ctx context.Context, api *dynamodb.Client, found *Description, before, want Spec) (Outcome, error) {
	c := &converger{api: api, before: before, want: want, Table: found}
	err := c.run(ctx)
	return c.Outcome, err
}

type converger struct {
	api          *dynamodb.Client
	before, want Spec
	Outcome
}

func (c *converger) run(ctx context.Context) error {
	if err := c.Table.Settings.Fits(c.want); err != nil {
		return err
	}
	if c.want.hasCeilings() && target(c.before.Capacity, c.want.Capacity, c.Table.Settings.Capacity).IsSet() {
		return errors.New("request ceilings are for on-demand tables, and this one is provisioned; remove `max_read_request_units` and `max_write_request_units`")
	}
	if err := c.Table.Settings.CheckStream(c.before, c.want); err != nil {
		return err
	}
	// The policy may deny the other steps, and the TTL's cooldown is the likeliest failure, so both go late.
	steps := []func(context.Context) error{c.markKeyToLeave, c.settings, c.replicas, c.tags, c.recovery, c.policy, c.ttl}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settings makes the UpdateTable calls, each from a fresh description.
func (c *converger) settings(ctx context.Context) error {
	for next := c.next(); next != nil; next = c.next() {
		if err := c.send(ctx, *next); err != nil {
			return fmt.Errorf("applying %s: %w", next.name, err)
		}
		if err := c.awaitChange(ctx, *next); err != nil {
			return err
		}
	}
	return nil
}

func (c *converger) next() *change {
	open := func(change change) bool { return !slices.Contains(c.Ignored, change.name) }
	urgent := func(change change) bool { return open(change) && change.urgent && c.Table.filling() != "" }
	return cmp.Or(c.firstPending(urgent), c.firstPending(open))
}

func (c *converger) stillPending(name string) *change {
	return c.firstPending(func(other change) bool { return other.name == name })
}

func (c *converger) firstPending(accept func(change) bool) *change {
	for _, change := range pending(c.before, c.want, c.Table) {
		if accept(change) {
			return &change
		}
	}
	return nil
}

// send gets one change accepted, as soon as the table can take it.
func (c *converger) send(ctx context.Context, next change) error {
	var refused error
	var idle spell
	return poll(ctx, "the table to take a change", func() (bool, error) {
		if refused != nil || !c.Table.takes(next) {
			err := c.refresh(ctx)
			if err != nil || !c.Table.idle() {
				idle = spell{}
			}
			if err != nil || !c.Table.takes(next) {
				return false, err
			}
		}
		change := c.stillPending(next.name)
		switch {
		case change == nil: // A call whose reply was lost is sent again, and refused as a no-op.
			return true, nil
		case refused != nil && !connect.Busy(refused):
			return false, refused
		case connect.ErrorCode(refused) == inUse && idle.outlasts(maxHiddenWork):
			return false, errors.New("the table shows no work under way, yet the change is refused: " + refused.Error())
		}
		_, refused = c.api.UpdateTable(ctx, &change.request)
		if connect.Busy(refused) {
			return false, refused
		}
		return refused == nil, nil
	})
}

// awaitChange waits until the table has finished the change, and shows it.
func (c *converger) awaitChange(ctx context.Context, sent change) error {
	var unshown spell
	return poll(ctx, sent.name, func() (bool, error) {
		if err := c.refresh(ctx); err != nil || !c.Table.takes(sent) {
			unshown = spell{}
			return false, err
		}
		return c.shownOrIgnored(sent.name, c.stillPending(sent.name) == nil, &unshown), nil
	})
}

// shownOrIgnored ends the wait for a change that was accepted.
func (c *converger) shownOrIgnored(name string, shown bool, unshown *spell) bool {
	ignored := !shown && unshown.outlasts(readLag)
	if ignored {
		c.Ignored = append(c.Ignored, name)
	}
	return shown || ignored
}

func (c *converger) refresh(ctx context.Context) error {
	found, err := Describe(ctx, c.api, c.Table.Settings.Name)
	if err != nil {
		return err
	}
	if found.Identity != c.Table.Identity {
		return ErrReplaced
	}
	c.Table = found
	return nil
}

// confirm waits until a setting outside the description reads as it was set.
func (c *converger) confirm(ctx context.Context, name string, shown func() (bool, error)) error {
	var unshown spell
	return poll(ctx, name, func() (bool, error) {
		ok, err := shown()
		return err == nil && c.shownOrIgnored(name, ok, &unshown), err
	})
}
