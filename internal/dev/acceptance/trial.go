package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

var keyedByID = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

// trial is one check under way. Its first failure ends its goroutine, as in a test.
type trial struct {
	*account
	ctx  context.Context
	name string           // This is the name of its table.
	raw  *dynamodb.Client // It hands back the refusals that the provider's client would retry.
	err  error
}

func (a *account) try(ctx context.Context, c check) error {
	t := &trial{account: a, ctx: ctx, name: a.prefix + c.name}
	t.raw = dynamodb.New(a.api.Options(), func(options *dynamodb.Options) {
		options.Retryer = retry.NewStandard(func(standard *retry.StandardOptions) {
			standard.MaxAttempts = 6
			standard.Retryables = []retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
				// The checks run side by side, and so may exceed the account's rate of calls.
				return aws.BoolTernary(connect.Transient(err) || strings.Contains(connect.ErrorMessage(err), "Rate exceeded"))
			})}
		})
	})
	var running sync.WaitGroup
	running.Go(func() { c.run(t) })
	running.Wait()
	return t.err
}

func (t *trial) must(err error) {
	if err != nil {
		t.err = err
		runtime.Goexit()
	}
}

func (t *trial) expect(holds bool, format string, args ...any) {
	if !holds {
		t.must(fmt.Errorf(format, args...))
	}
}

// refused expects an error that has this code or phrase.
func (t *trial) refused(what, text string, err error) {
	t.expect(err != nil && strings.Contains(err.Error(), text), "%s: got error %v, want %s", what, err, text)
}

// whole is the context for one call. Ctrl-C does not cut the call short, so the cleaning up sees what it has made.
func (t *trial) whole() context.Context {
	t.must(context.Cause(t.ctx))
	return context.WithoutCancel(t.ctx)
}

// create makes the trial's table with these settings, and returns its ARN.
func (t *trial) create(settings table.Spec) *string {
	settings.Name, settings.Keys = t.name, keyedByID
	outcome, err := table.Establish(t.ctx, t.api, table.Create, settings, nil)
	t.must(err)
	return &outcome.Table.ARN
}

func (t *trial) update(request dynamodb.UpdateTableInput) error {
	request.TableName = &t.name
	_, err := t.raw.UpdateTable(t.whole(), &request)
	return err
}

func (t *trial) delete() error {
	_, err := t.raw.DeleteTable(t.whole(), &dynamodb.DeleteTableInput{TableName: &t.name})
	return err
}

// await returns the first description of an ACTIVE table that meets the condition.
func (t *trial) await(name string, condition func(*types.TableDescription) bool) (found *types.TableDescription) {
	t.must(until(t.ctx, func() (bool, error) {
		out, err := t.api.DescribeTable(t.ctx, &dynamodb.DescribeTableInput{TableName: &name})
		if err != nil {
			return false, err
		}
		found = out.Table
		return found.TableStatus == types.TableStatusActive && condition(found), nil
	}))
	return found
}

func (t *trial) countItems(name string) int32 {
	page, err := t.api.Scan(t.ctx, &dynamodb.ScanInput{TableName: &name, ConsistentRead: new(true)})
	t.must(err)
	return page.Count
}
