// Package splice takes large values past the plugin framework, which is slow on them.
package splice

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/zeebo/xxh3"
)

// Parked holds a load's `items` while the framework handles a request with a ticket
// in their place. Left to the framework, 5,000 of them add eight seconds to a plan.
type Parked map[string][]byte

type parkedItemsKey struct{}

// Park puts a ticket in the place of each object's `items`. Claim redeems it under the context that Park returns.
func Park(ctx context.Context, objects ...*tfprotov6.DynamicValue) (context.Context, Parked) {
	parked := Parked{}
	for _, object := range objects {
		replaceItems(object, func(encoded []byte) []byte {
			ticket := ticketFor(encoded)
			parked[string(ticket)] = encoded
			return ticket
		})
	}
	return context.WithValue(ctx, parkedItemsKey{}, parked), parked
}

// Restore puts the parked `items` back into a response. It leaves alone what is not one of its tickets.
func (p Parked) Restore(object *tfprotov6.DynamicValue) {
	if len(p) == 0 {
		return
	}
	replaceItems(object, func(ticket []byte) []byte {
		if encoded, exists := p[string(ticket)]; exists {
			return encoded
		}
		return ticket
	})
}

func ticketFor(encoded []byte) []byte {
	return encodeTicket(fmt.Sprintf("%x", xxh3.Hash128(encoded).Bytes()))
}

func encodeTicket(text string) []byte {
	ticket, _ := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, tftypes.NewValue(tftypes.String, text)) // A string always encodes.
	return ticket.MsgPack
}

// replaceItems edits the encoding of an object's `items`, unless that is a bare null or
// unknown. What it cannot read, it leaves for the framework to report.
func replaceItems(object *tfprotov6.DynamicValue, replace func([]byte) []byte) {
	if object == nil {
		return
	}
	rest := bytes.NewReader(object.MsgPack)
	decoder := msgpack.NewDecoder(rest)
	attributes, _ := decoder.DecodeMapLen()
	for range attributes {
		name, err := decoder.DecodeString()
		start := len(object.MsgPack) - rest.Len()
		if err != nil || decoder.Skip() != nil {
			return
		}
		const typeAndValue = 0x92 // This byte starts an array of two.
		if end := len(object.MsgPack) - rest.Len(); name == "items" && object.MsgPack[start] == typeAndValue {
			object.MsgPack = slices.Concat(object.MsgPack[:start], replace(object.MsgPack[start:end]), object.MsgPack[end:])
			return
		}
	}
}

// Claim returns the value that a model's `items` stands for.
func Claim(ctx context.Context, items types.Dynamic) (tftypes.Value, error) {
	parked, _ := ctx.Value(parkedItemsKey{}).(Parked)
	if ticket, ok := items.UnderlyingValue().(types.String); ok {
		if encoded, exists := parked[string(encodeTicket(ticket.ValueString()))]; exists {
			return tfprotov6.DynamicValue{MsgPack: encoded}.Unmarshal(tftypes.DynamicPseudoType)
		}
	}
	return items.ToTerraformValue(ctx)
}
