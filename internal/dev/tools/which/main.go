// Command which prints the path of each named tool, and installs it first if need be.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"terraform-provider-dynamodb/internal/dev/tools"
)

func main() {
	log.SetFlags(0)
	for _, name := range os.Args[1:] {
		i := slices.IndexFunc(tools.All, func(tool *tools.Tool) bool { return tool.Name == name })
		if i < 0 {
			log.Fatalf("no tool is called %q", name)
		}
		path, err := tools.All[i].Path(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
