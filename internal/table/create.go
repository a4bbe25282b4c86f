package table

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/connect"
)

// create makes a table that was just seen to be missing.
func create(ctx context.Context, api *dynamodb.Client, want Spec, source *S3Import) (Outcome, error) {
	c := &converger{api: api, want: want}
	var err error
	if source != nil {
		err = c.importTable(ctx, source)
	} else {
		err = c.createTable(ctx)
	}
	c.Made = c.Table != nil
	if err != nil {
		return c.Outcome, err
	}
	if err := c.awaitCreation(ctx); err != nil {
		return c.Outcome, err
	}
	if source == nil {
		// What CreateTable carried and the table lacks, an update would not set either.
		carried := want
		carried.Protection = nil
		for _, change := range pending(Spec{}, carried, c.Table.Settings) {
			c.Ignored = append(c.Ignored, change.name)
		}
	}
	err = c.run(ctx)
	return c.Outcome, err
}

func (c *converger) createTable(ctx context.Context) error {
	var uncertain uncertainty
	err := retryWhileBusy(ctx, "DynamoDB to take a new table", func() error {
		out, err := c.api.CreateTable(ctx, c.want.createRequest(), uncertain.watch)
		if err != nil {
			return orExists(err)
		}
		c.Table, err = describe(out.TableDescription, c.api)
		return err
	})
	if err != nil && uncertain {
		c.findNewTable(ctx, errors.Is(err, errExists))
		if c.Table != nil {
			return nil
		}
	}
	return err
}

func orExists(err error) error {
	if connect.ErrorCode(err) == inUse {
		return errExists
	}
	return err
}

// findNewTable looks for a table that a call of unknown outcome has made. The name was
// free just before, so a table with the declared keys is taken to be that one.
func (c *converger) findNewTable(ctx context.Context, expected bool) {
	ctx, cancel := afterInterruption(ctx)
	defer cancel()
	// Failing to find it leaves the call's own error to be reported.
	_ = poll(ctx, "the new table", func() (bool, error) {
		found, err := Describe(ctx, c.api, c.want.Name)
		if err == nil && found.Settings.Fits(c.want) == nil {
			c.Table = found
		}
		return !expected || !errors.Is(err, ErrNotFound), nil
	})
}

func (c *converger) awaitCreation(ctx context.Context) error {
	if c.Table.idle() {
		return nil
	}
	accepted := time.Now()
	return poll(ctx, "the table to be created", func() (bool, error) {
		err := c.refresh(ctx)
		if errors.Is(err, ErrNotFound) && time.Since(accepted) < readLag {
			return false, nil
		}
		return c.Table.idle(), err
	})
}

// uncertainty records that some attempt at a call may have been carried out, although
// it failed. DynamoDB answers the next attempt as if someone else had been first.
type uncertainty bool

func (u *uncertainty) watch(options *dynamodb.Options) {
	watcher := middleware.DeserializeMiddlewareFunc("uncertainty", func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		reply, _ := out.RawResponse.(*smithyhttp.Response)
		refused := reply != nil && reply.StatusCode >= http.StatusBadRequest && reply.StatusCode < http.StatusInternalServerError
		*u = *u || uncertainty(err != nil && !refused)
		return out, metadata, err
	})
	options.APIOptions = append(options.APIOptions, func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(watcher, middleware.Before)
	})
}
