// Command acceptance runs the provider in a real AWS account, and checks there
// the facts that the strict layer of the tests assumes. It is `make test-aws`.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"terraform-provider-dynamodb/internal/connect"
)

const prefixStart = "tf-dynamodb-acceptance-"

var (
	ownPrefix = regexp.MustCompile(`^` + prefixStart + `[a-z2-7]{10}-$`)
	accountID = regexp.MustCompile(`^\d{12}$`)
)

type options struct {
	region, replicaRegion, bucket, endpoint string
	only                                    *regexp.Regexp
	clean                                   string
}

func main() {
	log.SetFlags(0)
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.region, "region", "", "region of the tables (default: that of the AWS environment)")
	flag.StringVar(&o.replicaRegion, "replica-region", "", "also check replicas, in this second region")
	flag.StringVar(&o.bucket, "bucket", "", "also check imports, from an empty prefix of this bucket, which is only read")
	flag.StringVar(&o.endpoint, "endpoint", "", "URL of an emulator to use in place of AWS")
	flag.TextVar(o.only, "run", o.only, "run only the checks whose names match this")
	flag.StringVar(&o.clean, "clean", "", "only delete what an earlier run with this prefix has left")
	flag.Parse()

	// With SIGPIPE caught, a closed pager ends the run through its cleaning up too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, o, os.Stdin, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options, in io.Reader, out io.Writer) error {
	prefix := prefixStart + strings.ToLower(rand.Text()[:10]) + "-"
	if o.clean != "" {
		prefix = o.clean
	}
	if !ownPrefix.MatchString(prefix) {
		return fmt.Errorf("%q is not the prefix of an acceptance run", prefix)
	}
	report := log.New(out, "", 0)
	report.Printf("This run touches only tables and backups whose names start with %s, and deletes them at the end, also after Ctrl-C.", prefix)
	report.Print("Likely cost: under 0.10 USD, for about a dozen nearly empty tables, one backup and its restore. Likely time: 20 minutes.")
	report.Print("To go on, type the id of the AWS account that your credentials are for:")
	id, err := readLine(ctx, in)
	if err != nil {
		return err
	}
	if !accountID.MatchString(id) {
		return errors.New("an account id has 12 digits; nothing was done")
	}
	connection, err := connect.Open(ctx, connect.Settings{Region: o.region, Endpoint: o.endpoint, STSEndpoint: o.endpoint, AllowedAccountIDs: []string{id}})
	if err != nil {
		return fmt.Errorf("nothing was done: %w", err)
	}

	a := &account{options: o, id: id, api: connection.DynamoDB, prefix: prefix, report: report}
	if o.clean == "" {
		err = a.check(ctx)
	}
	report.Printf("Cleaning up, which waits for any work under way. If this process is killed, run: make test-aws AWSFLAGS='-region %s -clean %s'", connection.Config.Region, prefix)
	return errors.Join(err, a.cleanUp(context.WithoutCancel(ctx)))
}

// readLine gives up when ctx ends, which a read of the terminal would not.
func readLine(ctx context.Context, in io.Reader) (string, error) {
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
