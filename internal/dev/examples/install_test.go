package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

func TestInstallingAgainLeavesConfigurationsWorking(t *testing.T) {
	t.Parallel()
	for name, open := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := memdb.Start(t)
			w := open(t, db.URL).WithExample("catalog")
			w.Unsetenv("TF_CLI_CONFIG_FILE") // The CLI then looks in its default folders.
			w.Remove(".terraform.lock.hcl")
			install := func(unixTime string) {
				plugins := filepath.Join(w.Home, ".terraform.d", "plugins")
				cmd := exec.CommandContext(t.Context(), "make", "-C", "../../..", "install", "PLUGINS="+plugins, "NOW="+unixTime)
				if printed, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("make install: %v\n%s", err, printed)
				}
			}

			install("1001")
			w.MustRun("init").Expect(".1001")
			w.Apply().Expect("2 added")
			install("1002")
			w.MustRun("init").Expect(".1001")
			w.ExpectEmptyPlan()
			w.MustRun("init", "-upgrade").Expect(".1002")
			w.ExpectEmptyPlan()
		})
	}
}
