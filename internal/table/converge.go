package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
)

// ErrReplaced means that the name now belongs to a newer table.
var ErrReplaced = errors.New("another table has taken the name")

// Outcome is how a table was left, also after an error.
type Outcome struct {
	Table *Description // It is nil if there is none to keep track of.
	Made  bool         // This call created it.
	// Ignored names the settings that the endpoint accepted and does not show.
	Ignored []string
}

// Converge gives the table the settings of want, and resets those that only
// before declares. It neither reads nor changes any other.
func Converge(ctx context.Context, api *dynamodb.Client, found *Description, before, want Spec) (Outcome, error) {
	c := &converger{api: api, before: before, want: want, Outcome: Outcome{Table: found}}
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
	// The TTL goes late, as its cooldown is the likeliest failure. A new table
	// is protected only once nothing else can fail.
	steps := []func(context.Context) error{c.settings, c.tags, c.recovery, c.ttl}
	if c.Made {
		steps = []func(context.Context) error{c.tags, c.recovery, c.ttl, c.settings}
	}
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
		if err := c.send(ctx, next.name); err != nil {
			return fmt.Errorf("applying %s: %w", next.name, err)
		}
		if err := c.awaitChange(ctx, next.name); err != nil {
			return err
		}
	}
	return nil
}

func (c *converger) next() *change {
	return c.firstPending(func(name string) bool { return !slices.Contains(c.Ignored, name) })
}

func (c *converger) stillPending(name string) *change {
	return c.firstPending(func(other string) bool { return other == name })
}

func (c *converger) firstPending(accept func(name string) bool) *change {
	for _, change := range pending(c.before, c.want, c.Table.Settings) {
		if accept(change.name) {
			return &change
		}
	}
	return nil
}

// send gets one change accepted, as soon as the table is idle.
func (c *converger) send(ctx context.Context, name string) error {
	var refused error
	lastBusy := time.Now()
	return poll(ctx, "the table to take a change", func() (bool, error) {
		if refused != nil || !c.Table.idle() {
			if err := c.refresh(ctx); err != nil || !c.Table.idle() {
				lastBusy = time.Now()
				return false, err
			}
		}
		change := c.stillPending(name)
		switch {
		case change == nil: // A call whose reply was lost is sent again, and refused as a no-op.
			return true, nil
		case refused != nil && !connect.Busy(refused):
			return false, refused
		case connect.ErrorCode(refused) == inUse && time.Since(lastBusy) > maxHiddenWork:
			return false, errors.New("the table shows no work under way, yet the change is refused: " + refused.Error())
		}
		_, refused = c.api.UpdateTable(ctx, &change.request)
		if connect.Busy(refused) {
			return false, refused
		}
		return refused == nil, nil
	})
}

// awaitChange waits until the table is idle and shows the change.
func (c *converger) awaitChange(ctx context.Context, name string) error {
	lastBusy := time.Now()
	return poll(ctx, name, func() (bool, error) {
		err := c.refresh(ctx)
		switch {
		case err != nil:
			return false, err
		case !c.Table.idle():
			lastBusy = time.Now()
			return false, nil
		}
		return c.shownOrIgnored(name, c.stillPending(name) == nil, lastBusy), nil
	})
}

// shownOrIgnored ends the wait for a change that was accepted at since.
func (c *converger) shownOrIgnored(name string, shown bool, since time.Time) bool {
	ignored := !shown && time.Since(since) > readLag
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
	accepted := time.Now()
	return poll(ctx, name, func() (bool, error) {
		ok, err := shown()
		return err == nil && c.shownOrIgnored(name, ok, accepted), err
	})
}
