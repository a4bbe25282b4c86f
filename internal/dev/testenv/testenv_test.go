package testenv_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/item"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTablesListTheirItemsInKeyOrder(t *testing.T) {
	t.Parallel()
	for name, endpoint := range map[string]func(testing.TB) string{"dynalite": testenv.Dynalite, "moto": testenv.Moto} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			keys := item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindNumber}}
			table := testenv.CreateTable(t, endpoint(t), keys)
			table.Put(testenv.Item(t, `{"id":10}`), testenv.Item(t, `{"id":9,"v":"x"}`), testenv.Item(t, `{"id":1}`))
			table.Delete(testenv.Item(t, `{"id":1}`))
			table.Expect(`{"id":9,"v":"x"}`, `{"id":10}`)
			table.Drop()
			table.Create(keys)
			table.Expect()
		})
	}
}

func TestWorkspacesShowDiagnosticsUnwrapped(t *testing.T) {
	t.Parallel()
	const message = `This message is long enough for the CLI to break it into several lines, and yet a test finds it ` +
		`whole, whichever of its words comes to stand at the end of a line, be it a long one or a short one.`
	for name, open := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := open(t, testenv.Dynalite(t))
			w.Write("main.tf", `
				variable "n" { default = 1 }
				output "n" {
				  value = var.n
				  precondition {
				    condition     = var.n == 1
				    error_message = "`+message+`\nShort line.\nAnother."
				  }
				}`)
			w.ApplyFails("-var=n=2").Expect(message, "Short line.\nAnother.").ExpectNo("\x1b", "╷")
			w.Apply()
			var n int
			w.Output("n", &n)
			if n != 1 {
				t.Errorf("output n = %d, want 1", n)
			}
		})
	}
}
