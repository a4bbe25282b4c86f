// Command demo takes examples/catalog through its life, with real Terraform and a local emulator.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
)

func main() {
	log.SetFlags(0)
	// With SIGPIPE caught, a closed pager ends the demo through its cleaning up too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal("The demo stopped: ", err)
	}
	heading("Done. The table is destroyed, the emulator is stopped, and the temporary files are gone.")
}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "dynamodb-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	heading("Build the provider and start an emulator")
	mirror := filepath.Join(scratch, "mirror")
	if err := sandbox.BuildProvider(ctx, mirror); err != nil {
		return err
	}
	server, err := emulator.Dynalite(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	fmt.Println("dynalite listens on", server.URL)

	box, err := sandbox.New(ctx, tools.Terraform, scratch, server.URL, mirror)
	if err != nil {
		return err
	}
	box.Env = append(box.Env, "TF_VAR_endpoint="+server.URL)
	if err := box.CopyExample("catalog"); err != nil {
		return err
	}
	if err := quietly(ctx, box, "init"); err != nil {
		return err
	}
	if err := tour(ctx, box, server.URL); err != nil {
		return err
	}
	return quietly(ctx, box, "destroy", "-auto-approve")
}

func quietly(ctx context.Context, box *sandbox.Sandbox, args ...string) error {
	if printed, err := box.Command(ctx, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("terraform %s: %w\n%s", args[0], err, printed)
	}
	return nil
}

func tour(ctx context.Context, box *sandbox.Sandbox, endpoint string) error {
	for _, step := range []struct {
		title   string
		prepare func() error
		command string
	}{
		{"Create the table, load examples/catalog/products/*.csv, and infer the schema", nil, "apply -auto-approve"},
		{"Plan again: the table is compared with the files, and there is nothing to do", nil, "plan -detailed-exitcode"},
		{"Change the kettle's price: the plan shows the cell, and one item is written", func() error { return cutPrice(box) }, "apply -auto-approve"},
		{"Change an item outside Terraform: the plan catches it", func() error { return sellOut(ctx, endpoint) }, "plan"},
	} {
		heading(step.title)
		if step.prepare != nil {
			if err := step.prepare(); err != nil {
				return err
			}
		}
		fmt.Println("$ terraform", step.command)
		args := strings.Fields(step.command)
		if !onTerminal() {
			args = append(args, "-no-color")
		}
		cmd := box.Command(ctx, args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("terraform %s: %w", step.command, err)
		}
	}
	return nil
}

func cutPrice(box *sandbox.Sandbox) error {
	const file, before, after = "products/kitchen.csv", "34.90", "29.90"
	text, err := os.ReadFile(filepath.Join(box.Dir, file))
	if err != nil {
		return err
	}
	fmt.Printf("%s: %s becomes %s\n", file, before, after)
	return box.Write(file, strings.Replace(string(text), before, after, 1))
}

func sellOut(ctx context.Context, endpoint string) error {
	const sku = "G-201"
	fmt.Printf("Someone sets in_stock to false for %s, straight in the table\n", sku)
	_, err := emulator.Client(endpoint).UpdateItem(ctx, &dynamodb.UpdateItemInput{
		TableName: new("products"), Key: map[string]types.AttributeValue{"sku": &types.AttributeValueMemberS{Value: sku}},
		UpdateExpression:          new("SET in_stock = :no"),
		ExpressionAttributeValues: map[string]types.AttributeValue{":no": &types.AttributeValueMemberBOOL{Value: false}},
	})
	return err
}

func heading(text string) { fmt.Printf("\n==> %s\n\n", text) }

func onTerminal() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
