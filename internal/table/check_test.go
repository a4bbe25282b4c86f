package table_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/table"
)

func TestCheckNamesWhatDynamoDBWouldRefuse(t *testing.T) {
	t.Parallel()
	one := table.Units{Read: 1, Write: 1}
	global := func(edit func(*table.Index)) func(*table.Spec) {
		return func(s *table.Spec) {
			index := indexOn("a")
			edit(&index)
			s.Global["ix"] = index
		}
	}
	local := table.Index{Keys: item.Index{Partition: []item.KeyAttr{text("id")}, Sort: []item.KeyAttr{text("a")}}, Projection: "ALL"}
	for want, edit := range map[string]func(*table.Spec){
		"must be different attributes":              func(s *table.Spec) { s.Keys.Sort = text("id") },
		"are for on-demand tables":                  func(s *table.Spec) { s.Capacity, s.Max = one, one },
		"needs a table with a `sort_key`":           func(s *table.Spec) { s.Keys.Sort = item.KeyAttr{} },
		"shares the table's `partition_key`":        func(s *table.Spec) { s.Local["local"] = indexOn("a") },
		"a local index has the same name":           func(s *table.Spec) { s.Global["local"] = indexOn("a") },
		`["ix"]: an index has a capacity only if`:   global(func(x *table.Index) { x.Capacity = one }),
		"`non_key_attributes` and `projection_type": global(func(x *table.Index) { x.NonKey = []string{"b"} }),
		`"INCLUDE"` + "` go together":               global(func(x *table.Index) { x.Projection = "INCLUDE" }),
		"101 `non_key_attributes` in all":           global(func(x *table.Index) { x.Projection, x.NonKey = "INCLUDE", make([]string, 101) }),
		`"a" is in the index's key twice`:           global(func(x *table.Index) { x.Keys.Sort = x.Keys.Partition }),
		"\"a\" has `type` N in one key and S in":    global(func(x *table.Index) { x.Keys.Partition[0].Kind = item.KindNumber }),
		"has 6 indexes, and DynamoDB allows 5": func(s *table.Spec) {
			for i := range 5 {
				s.Local[fmt.Sprint("more", i)] = local
			}
		},
	} {
		spec := table.Spec{Keys: item.KeySchema{Partition: text("id"), Sort: text("at")}, Global: map[string]table.Index{}, Local: map[string]table.Index{"local": local}}
		if err := spec.Check(); err != nil {
			t.Fatal(err)
		}
		edit(&spec)
		expectError(t, spec.Check(), want)
	}
}

func TestTagLimitsCountCharacters(t *testing.T) {
	t.Parallel()
	tags := map[string]string{strings.Repeat("é", 128): strings.Repeat("é", 256)}
	for i := range 49 {
		tags[fmt.Sprint(i)] = ""
	}
	if err := table.CheckTags(tags); err != nil {
		t.Fatal(err)
	}
	tags["more"] = ""
	expectError(t, table.CheckTags(tags), "51 tags")
	expectError(t, table.CheckTags(map[string]string{"aws:x": ""}), "reserved")
	expectError(t, table.CheckTags(map[string]string{"": ""}), "1 to 128")
	expectError(t, table.CheckTags(map[string]string{"a": strings.Repeat("x", 257)}), "at most 256")
	expectError(t, table.CheckTags(map[string]string{"team": "#1"}), `tag "team" has "#"`)
	expectError(t, table.CheckTags(map[string]string{"a,b": ""}), `has ","`)
	if err := table.CheckTags(map[string]string{"a+b-c=d": "é 日本 ._:/@"}); err != nil {
		t.Error(err)
	}
}

func TestKeysAndReplicasMustSuitTheirRegions(t *testing.T) {
	t.Parallel()
	keyed := func(key string) map[string]table.Replica { return map[string]table.Replica{ireland: {KMSKeyARN: key}} }
	provisioned := table.Throughput{Capacity: table.Units{Read: 1, Write: 1}}
	for _, c := range []struct {
		spec    table.Spec
		isNew   bool
		refusal string
	}{
		{table.Spec{KMSKeyARN: kmsKey, Replicas: keyed(irishKey)}, true, ""},
		{table.Spec{KMSKeyARN: kmsKey, ManagedKey: new(true)}, false, "has one key"},
		{table.Spec{KMSKeyARN: kmsKey, Replicas: inIreland}, false, "or none has"},
		{table.Spec{Replicas: keyed(irishKey)}, false, "or none has"},
		{table.Spec{KMSKeyARN: kmsKey, Replicas: keyed(kmsKey)}, false, "must be one in eu-west-1"},
		{table.Spec{KMSKeyARN: irishKey}, true, "must be one in us-east-1"},
		{table.Spec{Replicas: map[string]table.Replica{"us-east-1": {}}}, false, "own region"},
		{table.Spec{Throughput: provisioned, Replicas: inIreland}, true, "auto scaling"},
		{table.Spec{Throughput: provisioned, Replicas: inIreland}, false, ""},
	} {
		if err := cmp.Or(c.spec.CheckEncryption(), c.spec.CheckIn("us-east-1", c.isNew)); !says(err, c.refusal) {
			t.Errorf("%+v: got %v, want %q", c.spec, err, c.refusal)
		}
	}
}
