package values_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/values"
)

func TestANumberReachesTerraformAsItWouldInFullPrecision(t *testing.T) {
	encode := func(value tftypes.Value) []byte {
		encoded, err := tfprotov6.NewDynamicValue(tftypes.Number, value)
		if err != nil {
			t.Fatal(err)
		}
		return encoded.MsgPack
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		// The first digits of a float64 come closest to one without being it.
		text := fmt.Sprintf("%.*e", random.IntN(38), random.NormFloat64())
		text = fmt.Sprintf("%se%d", text[:len(text)-len("e+00")], []int{0, 0, 2, 18, 19, random.IntN(250) - 125}[random.IntN(6)])
		const terraformBits = 512
		full, _, err := big.ParseFloat(item.Number(text).Text(), 10, terraformBits, big.ToNearestEven)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := encode(values.Untyped(item.Number(text))), encode(tftypes.NewValue(tftypes.Number, full)); !bytes.Equal(got, want) {
			t.Fatalf("%s is sent as %q, want %q", text, got, want)
		}
	}
}
