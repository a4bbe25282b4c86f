package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

func TestAGlueTypeHoldsEveryValue(t *testing.T) {
	var manyNames, longNames []string
	for i := range 1001 {
		manyNames = append(manyNames, fmt.Sprintf(`{"v":{"u%d":%[1]d.5}}`, i))
		longNames = append(longNames, fmt.Sprintf(`{"v":{"u%0200d":1}}`, i/2), fmt.Sprintf(`{"v":{"w%0200d":1}}`, i/4))
	}
	for _, test := range []struct {
		want string
		rows []string
	}{
		{"bigint", []string{`{"v":9223372036854775807}`, `{"v":-9223372036854775808}`, `{"v":null}`}},
		{"decimal(38,0)", []string{`{"v":9223372036854775808}`, `{"v":1}`}},
		{"decimal(38,0)", []string{`{"v":-12345678901234567890123456789012345678}`}},
		{"decimal(38,38)", []string{`{"v":-0.12345678901234567890123456789012345678}`, `{"v":0}`}},
		{"decimal(38,2)", []string{`{"v":1e35}`, `{"v":0.25}`}},
		{"double", []string{`{"v":1e36}`, `{"v":0.25}`}},
		{"double", []string{`{"v":1e38}`}},
		{"boolean", []string{`{"v":true}`}},
		{"binary", []string{`!{"v":{"B":"AQ=="}}`}},
		{"string", []string{`{"v":1}`, `{"v":2}`, `{"v":"n/a"}`}},
		{"string", []string{`{"v":[1]}`, `{"v":{}}`}},
		{"string", []string{`{"v":null}`}},
		{"array<string>", []string{`{"v":[]}`}},
		{"array<binary>", []string{`!{"v":{"BS":["AQ=="]}}`}},
		{"array<decimal(38,1)>", []string{`!{"v":{"NS":["1.5"]}}`, `{"v":[2]}`}},
		{"struct<Zip:string,at:array<struct<n:bigint>>>", []string{`{"v":{"Zip":"1"}}`, `{"v":{"at":[{"n":1}]}}`}},
		{"map<string,string>", []string{`{"v":{}}`}},
		{"map<string,bigint>", []string{`{"v":{"a:b>":1}}`}},
		{"map<string,bigint>", []string{`{"v":{"id":1,"ID":2}}`}},
		{"map<string,decimal(38,1)>", manyNames},
		{"string", longNames},
	} {
		if got := inferenceOf(t, storedItems(t, test.rows...)).GlueColumns()[0].Type; got != test.want {
			t.Errorf("%.200s: got %.200s, want %s", fmt.Sprint(test.rows), got, test.want)
		}
	}
}

func TestGlueNamesAreValidAndDiffer(t *testing.T) {
	long := "x" + strings.Repeat("é", 200)
	row := `{"GSI1-PK":1,"NAME":1,"Name":1,"name":1,"name_2":1,"a,b\n":1,"e\u0301":1,"é":1,"` + long + `":1}`
	got := map[string]string{}
	for _, column := range inferenceOf(t, storedItems(t, row)).GlueColumns() {
		got[column.Name] = column.Attribute
	}
	want := map[string]string{
		"gsi1_pk": "GSI1-PK", "name": "name", "name_2": "name_2", "name_3": "NAME", "name_4": "Name",
		"a_b_": "a,b\n", "é": "é", "é_2": "e\u0301", long[:247]: long,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoItemsGiveTheKeysAsGlueColumns(t *testing.T) {
	got := inferenceOf(t, nil, item.KeyAttr{Name: "PK", Kind: item.KindBinary}, item.KeyAttr{Name: "at", Kind: item.KindNumber}).GlueColumns()
	want := []schema.GlueColumn{{Name: "pk", Type: "binary", Attribute: "PK"}, {Name: "at", Type: "bigint", Attribute: "at"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
