package provider_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestFunctionsEncodeAndDecodeItems(t *testing.T) {
	t.Parallel()
	for name, open := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := open(t, testenv.Dynalite(t))
			w.Write("main.tf", `
				resource "terraform_data" "later" { input = "a" }
				locals {
				  whole = { id = "a", n = 12345678901234567890123456789012345678, s = toset([2, 1]), l = [true, { k = [] }], m = {}, t = "\n\u0303" }
				}
				output "encoded" {
				  value = jsondecode(provider::dynamodb::encode_item({
				    id = terraform_data.later.output, gone = null, none = toset([]), l = [null], m = tomap({ a = tolist(["x"]), b = null })
				    n = [0.1, 19.99 * 3, 9007199254740993, 0.000000000931322574615478515625, pow(1.1, 2), 1e100 / 1e99]
				  }))
				}
				output "round_trip" { value = provider::dynamodb::decode_item(provider::dynamodb::encode_item(local.whole)) == local.whole }
				output "decoded" {
				  value = [for document in [
				    { b = { BS = ["AQI="] }, z = { NULL = true }, l = { L = [{ NULL = true }, { N = "1e3" }] } },
				    { Item = { id = { S = "wrapped" } } },
				    { Item = { S = "an attribute" } },
				  ] : provider::dynamodb::decode_item(jsonencode(document))]
				}`)
			w.Apply()
			expectOutputs(t, w, map[string]string{
				"encoded": `{"id":{"S":"a"},"l":{"L":[{"NULL":true}]},"m":{"M":{"a":{"L":[{"S":"x"}]}}},"n":{"L":[{"N":"0.1"},{"N":"59.97"},
					{"N":"9007199254740993"},{"N":"0.000000000931322574615478515625"},{"N":"1.2100000000000002"},{"N":"10"}]}}`,
				"round_trip": `true`,
				"decoded":    `[{"b":["AQI="],"z":null,"l":[null,1000]},{"id":"wrapped"},{"Item":"an attribute"}]`,
			})
			w.Write("main.tf", `
				output "a" { value = provider::dynamodb::encode_item(["a"]) }
				output "b" { value = provider::dynamodb::encode_item({ m = { third = 1 / 3 } }) }
				output "c" { value = provider::dynamodb::encode_item({ flags = toset([true]) }) }
				output "d" { value = provider::dynamodb::decode_item("{\"id\": \"plain\"}") }
				output "e" { value = provider::dynamodb::decode_item("{id}") }`)
			w.MustFail("plan").Expect("an item is an object, and this is of type list", `"m.third": the number has more than the 38`,
				`"flags": a set holds`, `"id": DynamoDB JSON needs`, "not JSON after byte 1")
		})
	}
}
