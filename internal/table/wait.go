package table

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// readLag bounds how long DynamoDB's reads trail a change that it has accepted.
// What does not show by then was ignored, as emulators do with some settings.
const readLag = 4 * time.Second

// maxHiddenWork bounds how long a table that looks idle can be in use, as by a
// write of its tags. moto answers so for ever when a table gets a second stream.
const maxHiddenWork = 2 * readLag

const inUse = "ResourceInUseException"

// poll calls done until it reports true or fails for good, or ctx ends.
func poll(ctx context.Context, awaited string, done func() (bool, error)) error {
	var refusal string
	for attempt := 0; ; attempt++ {
		finished, err := done()
		switch {
		case err == nil && finished:
			return nil
		case connect.Busy(err):
			refusal = " (the last reply was: " + err.Error() + ")"
		case err != nil && ctx.Err() == nil:
			return err
		}
		// A wait is no failure, so the pause grows at half the pace.
		if err := connect.Sleep(ctx, connect.Backoff(attempt/2)); err != nil {
			return fmt.Errorf("stopped waiting for %s%s: %w", awaited, refusal, err)
		}
	}
}

// retryWhileBusy repeats a call for as long as DynamoDB refuses it only for the moment.
func retryWhileBusy(ctx context.Context, awaited string, call func() error) error {
	return poll(ctx, awaited, func() (bool, error) { return true, call() })
}

// spell measures how long the replies have been saying the same. It starts at the first
// of them, so that one stale reply is never enough, however late it comes.
type spell struct{ start time.Time }

// outlasts is called for each such reply.
func (s *spell) outlasts(limit time.Duration) bool {
	if s.start.IsZero() {
		s.start = time.Now()
	}
	return time.Since(s.start) > limit
}

// idle reports whether the table would take any change.
func (d *Description) idle() bool { return d.takes(change{}) }

// filling names the global index that is being filled, if any. DynamoDB fills one at a time.
func (d *Description) filling() string {
	for _, index := range d.raw.GlobalSecondaryIndexes {
		if index.IndexStatus == types.IndexStatusCreating {
			return aws.ToString(index.IndexName)
		}
	}
	return ""
}

// takes reports whether the table would take the change. Backfills, replicas,
// encryption and warming all run while the table's own status is ACTIVE.
func (d *Description) takes(next change) bool {
	statuses := []string{string(d.raw.TableStatus)}
	for _, replica := range d.raw.Replicas {
		statuses = append(statuses, string(replica.ReplicaStatus))
	}
	if sse := d.raw.SSEDescription; sse != nil {
		statuses = append(statuses, string(sse.Status))
	}
	if warm := d.raw.WarmThroughput; warm != nil {
		statuses = append(statuses, string(warm.Status))
	}
	for _, index := range d.raw.GlobalSecondaryIndexes {
		if next.urgent && index.IndexStatus == types.IndexStatusCreating {
			continue
		}
		statuses = append(statuses, string(index.IndexStatus))
		if warm := index.WarmThroughput; warm != nil {
			statuses = append(statuses, string(warm.Status))
		}
	}
	return !slices.ContainsFunc(statuses, func(status string) bool { return slices.Contains(busyStatuses, status) })
}

var busyStatuses = []string{
	string(types.TableStatusCreating), string(types.TableStatusUpdating), string(types.TableStatusDeleting),
	string(types.SSEStatusEnabling), string(types.SSEStatusDisabling),
}

// afterInterruption gives a few seconds to find out what an interrupted call has done.
func afterInterruption(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*readLag)
}
