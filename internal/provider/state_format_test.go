package provider_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
)

// openFormat1 recreates the moment at which testdata/format1 was saved. Those files
// stand for users' state: never write them again, and add a folder for a new format.
func openFormat1(t *testing.T) *loadFixture {
	t.Helper()
	db := memdb.Start(t) // its first table always has the same id
	proxy := faultproxy.Start(t, db.URL)
	f := &loadFixture{Workspace: testenv.Terraform(t, proxy.URL), t: t, table: testenv.TableAt(t, db.URL, "fixture"), proxy: proxy}
	f.table.Create(keyedByID)
	for _, it := range []string{
		`{"id":"created","n":1.5,"nested":{"list":[true,null,"é"]}}`, `{"id":"adopted","n":2}`, `{"id":"skipped","n":"theirs"}`,
		`{"id":"upserted","n":4,"owned":"first"}`, `{"id":"updated","n":5,"theirs":true}`,
	} {
		f.table.Put(testenv.Item(t, it))
	}
	if err := os.CopyFS(f.Dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestStateOfFormat1Opens(t *testing.T) {
	t.Parallel()
	f := openFormat1(t)
	f.ExpectEmptyPlan()
	f.Destroy()
	f.table.Expect(`{"id":"adopted","n":2}`, `{"id":"skipped","n":"theirs"}`, `{"id":"updated","n":5,"theirs":true}`)
}

func TestADamagedOrNewerManifestDeletesNothing(t *testing.T) {
	t.Parallel()
	f := openFormat1(t)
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
		return quoted // a table's
	}
	manifest[position]++
	members["manifest"], _ = json.Marshal(manifest)
	private, _ = json.Marshal(members)
	altered, _ := json.Marshal(private)
	return string(altered)
}
