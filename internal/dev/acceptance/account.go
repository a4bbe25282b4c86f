package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/table"
)

// timeLimit bounds the checks, and then the cleaning up. AWS may take 17 minutes for one step.
const timeLimit = 45 * time.Minute

// account is where one run works.
type account struct {
	options
	id, prefix string
	api        *dynamodb.Client
	report     *log.Logger
	imports    []string // These ARNs are kept because their table may not be listed yet when the cleaning up starts.
}

// check runs the checks side by side, each with a table of its own.
func (a *account) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var running sync.WaitGroup
	var failures atomic.Int64
	for _, c := range checks {
		switch {
		case !a.only.MatchString(c.name):
		case c.name == "replica" && a.replicaRegion == "":
			a.report.Print("not run  replica: it needs -replica-region")
		case c.name == "import" && a.bucket == "":
			a.report.Print("not run  import: it needs -bucket")
		default:
			running.Go(func() {
				if err := a.try(ctx, c); err != nil {
					failures.Add(1)
					a.report.Printf("FAILED   %s: %s\n         %v", c.name, c.claim, err)
					return
				}
				a.report.Printf("ok       %s: %s", c.name, c.claim)
			})
		}
	}
	running.Wait()
	if failures.Load() > 0 && a.api.Options().BaseEndpoint != nil {
		a.report.Print("The checks describe AWS. An emulator accepts much that AWS refuses, and so fails most of them.")
	}
	if failures.Load() > 0 {
		return errors.Join(context.Cause(ctx), fmt.Errorf("failed checks: %d", failures.Load()))
	}
	return nil
}

func (a *account) cleanUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	for _, arn := range a.imports {
		_, _ = table.DescribeImported(ctx, a.api, a.prefix+"import", arn) // A failed import leaves no table.
	}
	var errs []error
	for name, err := range table.Names(ctx, a.api) {
		if strings.HasPrefix(name, a.prefix) {
			err = a.dropTable(ctx, name)
		}
		if err != nil && name != "" {
			err = a.dropTable(ctx, name) // The first description may have been from before a check's last change.
		}
		errs = append(errs, err)
	}
	if err := errors.Join(append(errs, a.deleteBackups(ctx))...); err != nil {
		return fmt.Errorf("something that starts with %s may be left: %w", a.prefix, err)
	}
	a.report.Print("Nothing is left.")
	return nil
}

// dropTable first removes the protection, and any index, whose filling the drop would wait for.
func (a *account) dropTable(ctx context.Context, name string) error {
	found, err := table.WaitUsable(ctx, a.api, name)
	if err == nil && !found.Deleting() {
		_, err = table.Converge(ctx, a.api, found, table.Spec{Protection: new(true), Global: found.Settings.Global}, table.Spec{Name: name})
	}
	if err == nil {
		found.Settings.Replicas[a.replicaRegion] = table.Replica{} // One that is being added may not be listed yet.
		err = table.Drop(ctx, a.api, found.Settings, found.Identity)
	}
	if err != nil && !errors.Is(err, table.ErrNotFound) {
		return fmt.Errorf("table %s: %w", name, err)
	}
	return nil
}

func (a *account) deleteBackups(ctx context.Context) error {
	page, err := a.api.ListBackups(ctx, &dynamodb.ListBackupsInput{TableName: new(a.prefix + "restore")})
	if err != nil {
		return err
	}
	for _, backup := range page.BackupSummaries {
		if !strings.HasPrefix(aws.ToString(backup.BackupName), a.prefix) {
			continue
		}
		err := until(ctx, func() (bool, error) {
			_, err := a.api.DeleteBackup(ctx, &dynamodb.DeleteBackupInput{BackupArn: backup.BackupArn})
			return err == nil, except(err, "BackupInUseException")
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// until repeats a step until it is done or fails.
func until(ctx context.Context, step func() (done bool, err error)) error {
	for attempt := 0; ; attempt++ {
		done, err := step()
		if done || err != nil {
			return err
		}
		if err := connect.Sleep(ctx, connect.Backoff(attempt)); err != nil {
			return err
		}
	}
}

// except takes a refusal with one of these codes for no error.
func except(err error, codes ...string) error {
	if slices.Contains(codes, connect.ErrorCode(err)) {
		return nil
	}
	return err
}
