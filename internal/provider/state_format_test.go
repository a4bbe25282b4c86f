package provider_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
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
	for _, folder := range []string{"format1", "format2"} {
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
	f := openSavedState(t, testenv.Terraform, "format2")
	intact := f.Read("terraform.tfstate")
	for message, position := range map[string]int{"is damaged": 20, "from a newer release": 0} {
		f.Write("terraform.tfstate", regexp.MustCompile(`"private": "[^"]+"`).ReplaceAllStringFunc(intact, func(member string) string {
			return `"private": ` + alterManifest(t, member[len(`"private": `):], position)
		}))
		f.ApplyFails().Expect(message)
		f.ApplyFails("-destroy", "-refresh=false").Expect(message)
	}
	f.expectWrites(0)
}

// alterManifest adds one to a byte under the three layers of base64 in a private state.
func alterManifest(t *testing.T, quoted string, position int) string {
	t.Helper()
	var private, manifest []byte
	var members map[string][]byte
	if json.Unmarshal([]byte(quoted), &private) != nil || json.Unmarshal(private, &members) != nil {
		t.Fatalf("cannot read %s", quoted)
	}
	if json.Unmarshal(members["manifest"], &manifest) != nil {
		return quoted // This is a table's private state.
	}
	manifest[position]++
	members["manifest"], _ = json.Marshal(manifest)
	private, _ = json.Marshal(members)
	altered, _ := json.Marshal(private)
	return string(altered)
}
