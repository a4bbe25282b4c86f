package item_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/item"
)

func TestSizesAreCountedAsDynamoDBCountsThem(t *testing.T) {
	for value, want := range map[string]int{
		`{"S":"é"}`: 2, `{"B":"AQID"}`: 3, `{"BOOL":false}`: 1, `{"NULL":true}`: 1,
		`{"N":"0"}`: 1, `{"N":"15"}`: 2, `{"N":"1.5"}`: 3, `{"N":"3.14159"}`: 5, `{"N":"1E125"}`: 2, `{"N":"-42"}`: 3,
		`{"N":"110"}`: 2, `{"N":"0.015"}`: 2,
		`{"L":[]}`: 3, `{"L":[{"S":"ab"}]}`: 6, `{"M":{"key":{"S":"ab"}}}`: 9, `{"SS":["a","bc"]}`: 3, `{"NS":["15","1.5"]}`: 5,
	} {
		if got := typed(t, `{"name":`+value+`}`).Size() - len("name"); got != want {
			t.Errorf("%s takes %d bytes, want %d", value, got, want)
		}
	}
}

func TestValidateRefusesWhatDynamoDBWould(t *testing.T) {
	nested := func(depth int) item.Item {
		return plain(t, `{"v":`+strings.Repeat("[", depth)+"1"+strings.Repeat("]", depth)+"}")
	}
	sized := func(size int) item.Item { return item.Item{}.With("v", item.String(strings.Repeat("x", size-1))) }
	named := func(size int) item.Item { return item.Item{}.With(strings.Repeat("n", size), item.Null()) }
	for i, it := range []item.Item{
		nested(31), sized(409_600), named(65_535),
		typed(t, `{"a. \u0000":{"S":""},"b":{"B":""},"l":{"L":[]},"m":{"M":{}},"s":{"SS":[""]}}`),
	} {
		if err := it.Validate(); err != nil {
			t.Errorf("item %d: %v", i, err)
		}
	}
	for want, it := range map[string]item.Item{
		"nested deeper":                      nested(32),
		"takes 409601 bytes":                 sized(409_601),
		"longer than DynamoDB's 65535":       named(65_536),
		`"m": an attribute has an empty`:     plain(t, `{"m":{"":1}}`),
		"not valid UTF-8":                    item.Item{}.With("v", item.Set([]item.Value{item.String("\xff")})),
		`"l[0]": DynamoDB cannot store an e`: typed(t, `{"l":{"L":[{"SS":[]}]}}`),
		`"m.l[1]": the number is outside`:    plain(t, `{"m":{"l":[1,1e126]}}`),
		"NULL cannot hold this bool":         typed(t, `{"v":{"NULL":false}}`),
		"S cannot hold this number":          typed(t, `{"v":{"SS":[1]}}`),
		"not base64":                         typed(t, `{"v":{"B":"?"}}`),
		"an object with one type":            typed(t, `{"v":{"S":"a","N":"1"}}`),
		"cannot mix a string with a number":  item.Item{}.With("v", item.Set([]item.Value{item.String("a"), item.Int(1)})),
	} {
		if err := it.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
