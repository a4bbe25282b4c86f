package schema_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
	"terraform-provider-dynamodb/internal/schema"
)

func TestCastsFollowTerraformAndCountTheirLosses(t *testing.T) {
	for _, c := range []struct{ members, stored, want, losses string }{
		{"a=number,b=number,c=number", `{"a":"1e3","b":" 1","c":true}`, `{"a":1000,"b":null,"c":null}`, "map[] map[b:1 c:1]"},
		{"a=string,b=string,c=string", `{"a":1.50,"b":false,"c":[]}`, `{"a":"1.5","b":"false","c":null}`, "map[] map[c:1]"},
		{"a=bool,b=bool,c=bool,d=bool", `{"a":"true","b":"0","c":"yes","d":1}`, `{"a":true,"b":false,"c":null,"d":null}`, "map[] map[c:1 d:1]"},
		{"a=string,b=binary", `!{"a":{"B":"AQ=="},"b":{"S":"AQ=="}}`, `{"a":null,"b":null}`, "map[] map[a:1 b:1]"},
		{"a=list(string)", `!{"a":{"NS":["10","9"]}}`, `{"a":["9","10"]}`, "map[] map[]"},
		{"a=set(number)", `{"a":[2,"2.0",null,"x",1]}`, `!{"a":{"NS":["1","2"]}}`, "map[] map[a[]:1]"},
		{"a=list(object({k=number}))", `{"a":[{"k":"x","z":1},{"z":2},3],"b":1}`, `{"a":[{"k":null},{},null]}`, "map[a[].z:2 b:1] map[a[]:1 a[].k:1]"},
		{"a=map(number)", `{"a":{"p":"1","q":{}}}`, `{"a":{"p":1,"q":null}}`, "map[] map[a.*:1]"},
		{"d=date,e=date,t=timestamp", `{"d":"14 Mar 2031","e":"soon","t":"2031-03-14T10:00+01:00"}`, `{"d":"2031-03-14","e":null,"t":"2031-03-14T09:00:00.000000000Z"}`, "map[] map[e:1]"},
		{"a=number,t=epoch_seconds", `{"a":null,"t":"17"}`, `{"a":null,"t":17}`, "map[] map[]"},
		{"a=json", `!{"a":{"M":{"b":{"BS":["AQ=="]},"l":{"L":[{"N":"1"},{"NULL":true},{"S":"\""}]}}}}`,
			`{"a":"{\"b\":[\"AQ==\"],\"l\":[1,null,\"\\\"\"]}"}`, "map[] map[]"},
		{"\u00e9=number", `{"e\u0301":1}`, `{"\u00e9":1}`, "map[] map[]"},
		{"\u00c5=number", `{"A\u030a":1,"\u212b":2}`, `{"\u00c5":1}`, "map[\u212b:1] map[]"},
	} {
		row, err := schema.Parse("object({" + c.members + "})")
		if err != nil {
			t.Fatal(err)
		}
		items, caster := storedItems(t, c.stored, c.want), schema.NewCaster()
		got := caster.Row(items[0], row)
		if losses := fmt.Sprint(caster.Dropped, caster.Failed); !got.Equal(items[1]) || losses != c.losses {
			t.Errorf("%s as %s: got %s with %s, want %s with %s", c.stored, row, got.AppendDynamoDBJSON(nil), losses, c.want, c.losses)
		}
	}
}

func strictTypes(depth int) *rapid.Generator[schema.Type] {
	leaves := rapid.SampledFrom([]schema.Type{
		schema.String, schema.Number, schema.Bool, schema.Binary, schema.JSON, schema.EpochSeconds, schema.Date, schema.Timestamp,
		schema.Set(schema.String), schema.Set(schema.Number), schema.Set(schema.Binary),
	})
	if depth == 0 {
		return leaves
	}
	parts := strictTypes(depth - 1)
	return rapid.OneOf(leaves, rapid.Map(parts, schema.List), rapid.Map(parts, schema.Map),
		rapid.Map(rapid.MapOfN(itemtest.Name(), parts, 0, 6), schema.Object))
}

func fitsStrictly(value item.Value, t schema.Type) bool {
	switch {
	case value.Kind() == item.KindNull:
		return true
	case t.Kind() == schema.KindJSON:
		_, err := item.ParseJSON(value.Text())
		return value.Kind() == item.KindString && err == nil
	case t.Kind() == schema.KindSet && value.Equal(item.List(nil)):
		return true
	}
	return value.Kind() == t.Stored() &&
		!slices.ContainsFunc(value.Elements(), func(element item.Value) bool { return !fitsStrictly(element, t.Element()) }) &&
		!slices.ContainsFunc(value.Members(), func(member item.Attr) bool {
			return t.Member(member.Name).Kind() == schema.KindUndeclared || !fitsStrictly(member.Value, t.Member(member.Name))
		})
}

func TestStrictRowsAlwaysFitTheirSchema(t *testing.T) {
	types := strictTypes(3)
	itemtest.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(itemtest.Item(), 1, 8).Draw(t, "items")
		declared := map[string]schema.Type{}
		for _, attr := range items[0] {
			declared[attr.Name] = types.Draw(t, "type")
		}
		for _, row := range []schema.Type{schema.Object(declared), infer(t, items[1:]).Type, infer(t, items).Type} {
			for _, it := range items {
				if got := schema.NewCaster().Row(it, row); !fitsStrictly(item.Map(got), row) {
					t.Fatalf("%s does not fit %s", got.AppendDynamoDBJSON(nil), row)
				}
			}
		}
	})
}
