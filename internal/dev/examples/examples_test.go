// Package examples_test keeps the folders under examples working.
package examples_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	files, err := doublestar.Glob(os.DirFS("../../../examples"), "**/*.{tf,tfquery.hcl}")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	folders := map[string][]string{}
	for _, file := range files {
		if !strings.Contains(file, ".terraform") {
			folders[path.Dir(file)] = append(folders[path.Dir(file)], filepath.Ext(file))
		}
	}
	delete(folders, "glue-catalog") // It needs hashicorp/aws, which is slow to start, and its own test applies it.
	for folder, extensions := range folders {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			args := []string{"validate"}
			if slices.Contains(extensions, ".hcl") {
				args = append(args, "-query")
			}
			testenv.Terraform(t, memdb.Start(t).URL).WithExample(folder).MustRun(args...).ExpectNo("Warning:")
		})
	}
}

func TestTheCatalogLoadsUnderBothCLIs(t *testing.T) {
	t.Parallel()
	for name, open := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := memdb.Start(t) // The example names its table, so each run needs its own endpoint.
			w := open(t, db.URL).WithExample("catalog")
			w.Env = append(w.Env, "TF_VAR_endpoint="+db.URL)
			w.Apply().ExpectNo("Warning:")

			items := testenv.TableAt(t, db.URL, "products").Items()
			want := testenv.Item(t, `{"sku":"G-202","name":"Watering can, 9 l","barcode":"0200000002027","price":31.5,
				"in_stock":true,"details":{"weight_g":1100,"colours":["green","zinc"]}}`).
				With("tags", item.Set([]item.Value{item.String("steel")}))
			if len(items) != 12 || !items[1].Equal(want) {
				t.Errorf("the table holds %v, want 12 items, the second being %v", items, want)
			}
			var schema map[string]string
			w.Output("schema", &schema)
			if schema["tags"] != "set(string)" || schema["price"] != "number" {
				t.Errorf("inferred %v", schema)
			}
			w.ExpectEmptyPlan()
			w.Destroy().Expect("2 destroyed")
		})
	}
}
