package provider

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

const dataLoadType = "dynamodb_data_load"

// parkedItems holds a load's `items` while the framework handles a request with a ticket
// in their place. Left to the framework, 5,000 of them add eight seconds to a plan.
type parkedItems map[string][]byte

type parkedItemsKey struct{}

func parkItems(ctx context.Context, typeName string, objects ...*tfprotov6.DynamicValue) (context.Context, parkedItems) {
	if typeName != dataLoadType {
		return ctx, nil
	}
	parked := parkedItems{}
	for _, object := range objects {
		replaceItems(object, func(encoded []byte) []byte {
			ticket := ticketFor(encoded)
			parked[string(ticket)] = encoded
			return ticket
		})
	}
	return context.WithValue(ctx, parkedItemsKey{}, parked), parked
}

func (p parkedItems) restore(object *tfprotov6.DynamicValue) {
	if p != nil {
		replaceItems(object, func(ticket []byte) []byte { return p[string(ticket)] })
	}
}

func ticketFor(encoded []byte) []byte {
	return encodeTicket(fmt.Sprintf("%x", xxh3.Hash128(encoded).Bytes()))
}

func encodeTicket(text string) []byte {
	ticket, _ := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, tftypes.NewValue(tftypes.String, text)) // a string always encodes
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
		const typeAndValue = 0x92 // an array of two
		if end := len(object.MsgPack) - rest.Len(); name == "items" && object.MsgPack[start] == typeAndValue {
			object.MsgPack = slices.Concat(object.MsgPack[:start], replace(object.MsgPack[start:end]), object.MsgPack[end:])
			return
		}
	}
}

// claimItems returns the value that a model's `items` stands for.
func claimItems(ctx context.Context, items types.Dynamic) (tftypes.Value, error) {
	parked, _ := ctx.Value(parkedItemsKey{}).(parkedItems)
	if ticket, ok := items.UnderlyingValue().(types.String); ok && parked != nil {
		return tfprotov6.DynamicValue{MsgPack: parked[string(encodeTicket(ticket.ValueString()))]}.Unmarshal(tftypes.DynamicPseudoType)
	}
	return items.ToTerraformValue(ctx)
}

func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.TypeName == dataLoadType && req.Version == dataLoadSchemaVersion && req.RawState != nil {
		return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	ctx, _ = parkItems(ctx, req.TypeName, req.Config)
	return s.frameworkServer.ValidateResourceConfig(ctx, req)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	ctx, parked := parkItems(ctx, req.TypeName, req.CurrentState)
	resp, err := s.frameworkServer.ReadResource(ctx, req)
	if err == nil {
		parked.restore(resp.NewState)
	}
	return resp, err
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	ctx, parked := parkItems(ctx, req.TypeName, req.Config, req.PriorState, req.ProposedNewState)
	resp, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err == nil {
		parked.restore(resp.PlannedState)
	}
	return resp, err
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	ctx, parked := parkItems(ctx, req.TypeName, req.Config, req.PriorState, req.PlannedState)
	resp, err := s.frameworkServer.ApplyResourceChange(ctx, req)
	if err == nil {
		parked.restore(resp.NewState)
	}
	return resp, err
}

func (s server) ValidateActionConfig(ctx context.Context, req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	ctx, _ = parkItems(ctx, req.ActionType, req.Config)
	return s.frameworkServer.ValidateActionConfig(ctx, req)
}

func (s server) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	ctx, _ = parkItems(ctx, req.ActionType, req.Config)
	return s.frameworkServer.PlanAction(ctx, req)
}

func (s server) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	ctx, _ = parkItems(ctx, req.ActionType, req.Config)
	return s.frameworkServer.InvokeAction(ctx, req)
}
