package table

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// An emulator is ready within milliseconds, and AWS takes seconds to minutes.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 5 * time.Second
)

// readLag bounds how long DynamoDB's reads trail a change that it has accepted.
// What does not show by then was ignored, as emulators do with some settings.
const readLag = 4 * time.Second

// unseenWork bounds how long a table that looks idle can be in use, as by a
// write of its tags. moto answers so for ever when a table gets a second stream.
const unseenWork = 2 * readLag

const inUse = "ResourceInUseException"

// poll calls done until it reports true or fails for good, or ctx ends.
func poll(ctx context.Context, awaited string, done func() (bool, error)) error {
	var refusal string
	for pause := firstPause; ; pause = min(pause*4/3, longestPause) {
		finished, err := done()
		switch {
		case err == nil && finished:
			return nil
		case passes(err):
			refusal = " (the last reply was: " + err.Error() + ")"
		case err != nil && ctx.Err() == nil:
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for %s%s: %w", awaited, refusal, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// insist repeats a call for as long as DynamoDB refuses it only for the moment.
func insist(ctx context.Context, awaited string, call func() error) error {
	return poll(ctx, awaited, func() (bool, error) { return true, call() })
}

// briefLimits tell the LimitExceededExceptions that clear by themselves from
// those that last for hours, or until a quota is raised.
var briefLimits = []string{"tags are being updated", "online index", "simultaneously", "too many operations"}

// passes reports whether err is a refusal that waiting will cure.
func passes(err error) bool {
	switch connect.ErrorCode(err) {
	case inUse, "ThrottlingException", "ContinuousBackupsUnavailableException":
		return true
	case "LimitExceededException":
		message := strings.ToLower(err.Error())
		return slices.ContainsFunc(briefLimits, func(limit string) bool { return strings.Contains(message, limit) })
	}
	return false
}

// idle reports whether the table would take a change. Backfills, encryption
// and warming all run while the table's own status is ACTIVE.
func (d *Description) idle() bool {
	statuses := []string{string(d.raw.TableStatus)}
	if sse := d.raw.SSEDescription; sse != nil {
		statuses = append(statuses, string(sse.Status))
	}
	if warm := d.raw.WarmThroughput; warm != nil {
		statuses = append(statuses, string(warm.Status))
	}
	for _, index := range d.raw.GlobalSecondaryIndexes {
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

// lastLook is the context for finding out what an interrupted call has done.
func lastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*readLag)
}
