// Command bench times whole Terraform commands beside their peers, against a
// loopback endpoint in this process, and prints the medians as a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
)

var (
	pattern = flag.String("run", "", "run the scenarios whose names match this regular expression")
	rounds  = flag.Int("rounds", 3, "rounds of each scenario")
	size    = flag.Int("size", 0, "rows, in place of each scenario's own sizes")
	delay   = flag.Duration("delay", 20*time.Millisecond, "the endpoint's delay for each call")
	list    = flag.Bool("list", false, "list the scenarios and their sizes")
	serve   = flag.Bool("serve", false, "only serve the endpoint, until interrupted")
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && floors[os.Args[1]].send != nil {
		floors[os.Args[1]].run(os.Args[2], os.Args[3], os.Args[4])
		return
	}
	flag.Parse()
	debug.SetGCPercent(400) // The endpoint's garbage collector would take time from what is measured.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *serve {
		db := memdb.New()
		db.Set(memdb.Settings{Delay: *delay})
		fmt.Println(httptest.NewServer(db).URL)
		<-ctx.Done()
		return nil
	}
	chosen, err := choose()
	if err != nil {
		return err
	}
	if *list {
		for _, s := range chosen {
			fmt.Println(s.name, s.sizes)
		}
		return nil
	}
	scratch, err := os.MkdirTemp("", "dynamodb-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	mirror := filepath.Join(scratch, "mirror")
	if err := sandbox.BuildProvider(ctx, mirror); err != nil {
		return err
	}

	printHeader()
	for _, s := range chosen {
		for _, rows := range s.sizes {
			results := make([][]figure, *rounds)
			for i := range results {
				results[i], err = s.round(ctx, filepath.Join(scratch, "round"), mirror, rows)
				if err != nil {
					return fmt.Errorf("%s, %d rows: %w", s.name, rows, err)
				}
			}
			printRows(s.name, rows, results)
		}
	}
	return nil
}

func choose() ([]scenario, error) {
	matcher, err := regexp.Compile(*pattern)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Concat(targets, footprints, bottlenecks, paths()), func(s scenario) bool { return !matcher.MatchString(s.name) })
	if len(chosen) == 0 || *rounds < 1 {
		return nil, fmt.Errorf("nothing to run in %d rounds of -run %q; see -list", *rounds, *pattern)
	}
	if *size > 0 {
		for i := range chosen {
			chosen[i].sizes = []int{*size}
		}
	}
	return chosen, nil
}
