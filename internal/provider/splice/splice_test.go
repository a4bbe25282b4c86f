package splice_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-dynamodb/internal/provider/splice"
)

// loadType has a nested `items`, and a string that spells it, on either side of the real one.
var loadType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
	"csv": tftypes.Map{ElementType: tftypes.List{ElementType: tftypes.String}}, "items": tftypes.DynamicPseudoType, "select": tftypes.String,
}}

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func list(elements ...tftypes.Value) tftypes.Value {
	return tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, elements)
}

func loadWith(items tftypes.Value) tftypes.Value {
	return tftypes.NewValue(loadType, map[string]tftypes.Value{
		"csv":   tftypes.NewValue(loadType.AttributeTypes["csv"], map[string]tftypes.Value{"items": list(text("a"), text("b"))}),
		"items": items, "select": text("items"),
	})
}

func encode(t testing.TB, items tftypes.Value) *tfprotov6.DynamicValue {
	t.Helper()
	encoded, err := tfprotov6.NewDynamicValue(loadType, loadWith(items))
	if err != nil {
		t.Fatal(err)
	}
	return &encoded
}

// itemsOf decodes an object as the framework would, and checks that the other attributes are intact.
func itemsOf(t *testing.T, object *tfprotov6.DynamicValue) tftypes.Value {
	t.Helper()
	decoded, err := object.Unmarshal(loadType)
	var attributes map[string]tftypes.Value
	if err != nil || decoded.As(&attributes) != nil || !decoded.Equal(loadWith(attributes["items"])) {
		t.Fatalf("decoded %v, %v", decoded, err)
	}
	return attributes["items"]
}

func expectClaim(ctx context.Context, t *testing.T, seen, want tftypes.Value) {
	t.Helper()
	value, err := types.DynamicType.ValueFromTerraform(ctx, seen)
	if err != nil {
		t.Fatal(err)
	}
	dynamic, _ := value.(types.Dynamic)
	if got, err := splice.Claim(ctx, dynamic); err != nil || !got.Equal(want) {
		t.Errorf("claimed %v, %v; want %v", got, err, want)
	}
}

func samples() map[string]tftypes.Value {
	var many []tftypes.Value
	for i := range 1000 {
		many = append(many, text(fmt.Sprint(i)))
	}
	return map[string]tftypes.Value{
		"rows": list(many...), "no rows": list([]tftypes.Value{}...), "a string": text("rows"),
		"partly unknown":  list(text("a"), tftypes.NewValue(tftypes.String, tftypes.UnknownValue)),
		"null":            tftypes.NewValue(tftypes.DynamicPseudoType, nil),
		"unknown":         tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue),
		"null of a type":  tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, nil),
		"unknown of type": tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, tftypes.UnknownValue),
	}
}

func TestParkedItemsAreSmallAndComeBackAsTheyWere(t *testing.T) {
	for name, items := range samples() {
		t.Run(name, func(t *testing.T) {
			object := encode(t, items)
			want := itemsOf(t, object)
			ctx, parked := splice.Park(t.Context(), object, nil)
			if len(object.MsgPack) > 100 {
				t.Errorf("the framework would get %d bytes", len(object.MsgPack))
			}
			seen := itemsOf(t, object)
			expectClaim(ctx, t, seen, want)

			response := encode(t, seen)
			parked.Restore(response)
			if got := itemsOf(t, response); !got.Equal(want) {
				t.Errorf("restored %v", got)
			}
		})
	}
}

// The framework compares the tickets to see whether the items have changed.
func TestTicketsAreEqualOnlyForEqualItems(t *testing.T) {
	first, same, other := encode(t, list(text("a"))), encode(t, list(text("a"))), encode(t, list(text("b")))
	ctx, _ := splice.Park(t.Context(), first, same, other)
	if !itemsOf(t, first).Equal(itemsOf(t, same)) || itemsOf(t, first).Equal(itemsOf(t, other)) {
		t.Errorf("the tickets are %v, %v and %v", itemsOf(t, first), itemsOf(t, same), itemsOf(t, other))
	}
	expectClaim(ctx, t, itemsOf(t, first), list(text("a")))
	expectClaim(ctx, t, itemsOf(t, other), list(text("b")))
}

func TestWhatIsNoTicketIsLeftAlone(t *testing.T) {
	ctx, parked := splice.Park(t.Context(), encode(t, list(text("a"))))
	stranger := text("not a ticket")
	expectClaim(ctx, t, stranger, stranger)
	expectClaim(t.Context(), t, stranger, stranger)
	response := encode(t, stranger)
	parked.Restore(response)
	if got := itemsOf(t, response); !got.Equal(stranger) {
		t.Errorf("restored %v", got)
	}
}

func TestALargeResultGoesPastTheStateOnlyIfTheServerExpectsIt(t *testing.T) {
	empty, full := loadWith(tftypes.NewValue(tftypes.DynamicPseudoType, nil)), loadWith(list(text("a")))
	state := tfsdk.State{Raw: empty}
	ctx, large := splice.ExpectLargeResult(t.Context())
	if err := splice.SetLargeResult(ctx, &state, "items", list(text("a"))); err != nil || !large.Equal(full) || state.Raw.Equal(full) {
		t.Errorf("the result is %v and the state %v: %v", large, state.Raw, err)
	}
	if err := splice.SetLargeResult(t.Context(), &state, "items", list(text("a"))); err != nil || !state.Raw.Equal(full) {
		t.Errorf("the state is %v: %v", state.Raw, err)
	}
}

func FuzzRestoreUndoesPark(f *testing.F) {
	for _, items := range samples() {
		encoded := encode(f, items).MsgPack
		f.Add(encoded)
		f.Add(encoded[:len(encoded)/2])
	}
	f.Add([]byte("\x81\xa5items"))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		given := bytes.Clone(encoded)
		object := &tfprotov6.DynamicValue{MsgPack: given}
		_, parked := splice.Park(t.Context(), object)
		parked.Restore(object)
		if !bytes.Equal(object.MsgPack, encoded) || !bytes.Equal(given, encoded) {
			t.Errorf("%x came back as %x, and the request holds %x", encoded, object.MsgPack, given)
		}
	})
}
