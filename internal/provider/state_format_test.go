package provider_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

// openSavedState recreates the moment at which a folder of testdata was saved. Those files
// stand for users' state: never write them again, and add a folder for a new format.
func openSavedState(t *testing.T, cli func(testing.TB, string) *testenv.Workspace, folder string) *loadFixture {
	t.Helper()
	db := memdb.Start(t) // Its first table always has the same id.
	proxy := faultproxy.Start(t, db.URL)
	f := &loadFixture{Workspace: cli(t, proxy.URL), t: t, table: testenv.TableAt(t, db.URL, "fixture"), proxy: proxy}
	f.table.Create(keyedByID)
	for _, it := range []string{
		`{"id":"created","n":1.5,"nested":{"list":[true,null,"é"]}}`, `{"id":"adopted","n":2}`, `{"id":"skipped","n":"theirs"}`,
		`{"id":"upserted","n":4,"owned":"first"}`, `{"id":"updated","n":5,"theirs":true}`,
	} {
		f.table.Put(testenv.Item(t, it))
	}
	if err := os.CopyFS(f.Dir, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestSavedStateOpensWithAnEmptyPlanAndDestroysTheSameItems(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"format1", "format2", "format2-bare"} {
		for name, cli := range testenv.CLIs {
			t.Run(folder+" "+name, func(t *testing.T) {
				t.Parallel()
				f := openSavedState(t, cli, folder)
				f.ExpectEmptyPlan()
				f.ExpectEmptyPlan("-refresh-only")
				f.Destroy()
				f.table.Expect(`{"id":"adopted","n":2}`, `{"id":"skipped","n":"theirs"}`, `{"id":"updated","n":5,"theirs":true}`)
			})
		}
	}
}

func TestStateOfFormat1TakesAnEdit(t *testing.T) {
	t.Parallel()
	f := openSavedState(t, testenv.Terraform, "format1")
	f.Write("rows.jsonl", `{"id":"adopted","n":3}`)
	f.Apply().Expect("- id=created", "~ id=adopted")
	f.ExpectEmptyPlan()
	f.table.Expect(`{"id":"adopted","n":3}`, `{"id":"skipped","n":"theirs"}`, `{"id":"updated","n":5,"theirs":true}`, `{"id":"upserted","n":4,"owned":"first"}`)
}

func TestADamagedOrNewerManifestDeletesNothing(t *testing.T) {
	t.Parallel()
	f := openSavedState(t, testenv.Terraform, "format2-bare")
	intact := f.Read("terraform.tfstate")
	for _, c := range []struct {
		message string
		alter   func(manifest []byte) []byte
	}{
		{"is damaged", func(manifest []byte) []byte { manifest[20]++; return manifest }},
		{"is damaged", func([]byte) []byte { return []byte(`{"manifest":"cut`) }},
		{"from a newer release", func(manifest []byte) []byte { manifest[0]++; return manifest }},
	} {
		f.Write("terraform.tfstate", privatePattern.ReplaceAllStringFunc(intact, func(member string) string {
			private, err := base64.StdEncoding.DecodeString(privatePattern.FindStringSubmatch(member)[1])
			if err != nil || json.Valid(private) {
				return member // This is a table's private state.
			}
			return fmt.Sprintf(`"private": %q`, base64.StdEncoding.EncodeToString(c.alter(private)))
		}))
		f.ApplyFails().Expect(c.message)
		f.ApplyFails("-destroy", "-refresh=false").Expect(c.message)
	}
	f.expectWrites(0)
}

func TestStateTakesLittleMoreThanTheBase64OfTheDigests(t *testing.T) {
	t.Parallel()
	const rows, bytesEach = 20_000, 12
	f := openSavedState(t, testenv.Terraform, "format2-bare")
	before := len(f.Read("terraform.tfstate"))
	lines := []byte(f.Read("rows.jsonl") + "\n")
	for i := range rows {
		lines = fmt.Appendf(lines, "{\"id\":\"row-%06d\"}\n", i)
	}
	f.Write("rows.jsonl", string(lines))
	f.Write("main.tf", strings.Replace(f.Read("main.tf"), `on_conflict = "skip"`, "on_conflict = \"skip\"\nuse_batch = true", 1))
	f.Apply()
	f.ExpectEmptyPlan()
	if grown := len(f.Read("terraform.tfstate")) - before; grown < 8*rows || grown > bytesEach*rows {
		t.Errorf("%d rows take %d bytes of state", rows, grown)
	}
}
