package table

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/connect"
)

// Source is where a new table gets its items: an *S3Import or a *Restore.
type Source interface {
	// start has DynamoDB make the table, and leaves it in c.Table if it did.
	start(ctx context.Context, c *converger) error
}

// create makes a table that was just seen to be missing. It is protected only
// once nothing else can fail, because an unfinished table must stay replaceable.
func create(ctx context.Context, api *dynamodb.Client, want Spec, source Source) (Outcome, error) {
	c := &converger{api: api, want: want}
	c.want.Protection = nil
	var err error
	if source != nil {
		err = source.start(ctx, c)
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
		carried := c.want
		carried.Replicas = nil
		for _, change := range pending(Spec{}, carried, c.Table) {
			c.Ignored = append(c.Ignored, change.name)
		}
	}
	if err := c.run(ctx); err != nil {
		return c.Outcome, err
	}
	c.want.Protection = want.Protection
	err = c.settings(ctx)
	return c.Outcome, err
}

func (c *converger) createTable(ctx context.Context) error {
	return c.requestTable(ctx, func(watch func(*dynamodb.Options)) (*types.TableDescription, error) {
		out, err := c.api.CreateTable(ctx, c.want.createRequest(), watch)
		if err != nil {
			return nil, err
		}
		return out.TableDescription, nil
	})
}

// requestTable makes a call that creates the table. The call passes watch on to the SDK.
func (c *converger) requestTable(ctx context.Context, call func(watch func(*dynamodb.Options)) (*types.TableDescription, error)) error {
	var uncertain uncertainty
	err := poll(ctx, "DynamoDB to take a new table", func() (bool, error) {
		raw, err := call(uncertain.watch)
		switch {
		case connect.ErrorCode(err) == "BackupInUseException" && !bool(uncertain):
			return false, nil // A backup feeds one restore at a time.
		case err != nil:
			return false, orExists(err)
		}
		c.Table, err = describe(raw, c.api)
		return true, err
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
	switch connect.ErrorCode(err) {
	case inUse, "TableAlreadyExistsException", "TableInUseException":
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
	var missing spell
	return poll(ctx, "the table to be created", func() (bool, error) {
		err := c.refresh(ctx)
		if errors.Is(err, ErrNotFound) && !missing.outlasts(readLag) {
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
