package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-dynamodb/internal/provider/dataload"
	"terraform-provider-dynamodb/internal/provider/splice"
)

type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// server is the framework's, with ways around it for large values.
type server struct {
	frameworkServer
	actions *sync.RWMutex // Each running action holds this for reading.
}

// NewServer returns the constructor that tf6server.Serve takes.
func NewServer(version string) func() tfprotov6.ProviderServer {
	return func() tfprotov6.ProviderServer {
		framework, _ := providerserver.NewProtocol6(New(version)())().(frameworkServer)
		return server{framework, new(sync.RWMutex)}
	}
}

func (s server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	ctx, large := splice.ExpectLargeResult(ctx)
	resp, err := s.frameworkServer.ReadDataSource(ctx, req)
	if err != nil || large.Type() == nil {
		return resp, err
	}
	state, err := tfprotov6.NewDynamicValue(large.Type(), *large)
	resp.State = &state
	return resp, err
}

// parkItems leaves every type but the load alone.
func parkItems(ctx context.Context, typeName string, config *tfprotov6.DynamicValue) context.Context {
	if typeName == dataload.TypeName {
		ctx, _ = splice.Park(ctx, config)
	}
	return ctx
}

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	ctx = parkItems(ctx, req.TypeName, req.Config)
	return s.frameworkServer.ValidateResourceConfig(ctx, req)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if req.TypeName != dataload.TypeName {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	ctx, parked := splice.Park(ctx, req.CurrentState)
	ctx, private := splice.HoldPrivate(ctx, &req.Private)
	resp, err := s.frameworkServer.ReadResource(ctx, req)
	if err == nil {
		parked.Restore(resp.NewState)
		resp.Private = private.Bytes
	}
	return resp, err
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	if req.TypeName != dataload.TypeName {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	ctx, parked := splice.Park(ctx, req.Config, req.PriorState, req.ProposedNewState)
	ctx, private := splice.HoldPrivate(ctx, &req.PriorPrivate)
	resp, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err == nil {
		parked.Restore(resp.PlannedState)
		resp.PlannedPrivate = private.Bytes
	}
	return resp, err
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if req.TypeName != dataload.TypeName {
		return s.frameworkServer.ApplyResourceChange(ctx, req)
	}
	ctx, parked := splice.Park(ctx, req.Config, req.PriorState, req.PlannedState)
	ctx, private := splice.HoldPrivate(ctx, &req.PlannedPrivate)
	resp, err := s.frameworkServer.ApplyResourceChange(ctx, req)
	if err == nil {
		parked.Restore(resp.NewState)
		resp.Private = private.Bytes
	}
	return resp, err
}

func (s server) ValidateActionConfig(ctx context.Context, req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	ctx = parkItems(ctx, req.ActionType, req.Config)
	return s.frameworkServer.ValidateActionConfig(ctx, req)
}

func (s server) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	ctx = parkItems(ctx, req.ActionType, req.Config)
	return s.frameworkServer.PlanAction(ctx, req)
}

func (s server) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	ctx = parkItems(ctx, req.ActionType, req.Config)
	stream, err := s.frameworkServer.InvokeAction(ctx, req)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(send func(tfprotov6.InvokeActionEvent) bool) {
		s.actions.RLock()
		defer s.actions.RUnlock()
		stream.Events(send)
	}}, nil
}

// StopProvider interrupts all work, and then waits for the actions to clean up. Once it has
// returned, the plugin library drops their errors, and Terraform would report success.
func (s server) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	resp, err := s.frameworkServer.StopProvider(ctx, req)
	s.actions.Lock()
	defer s.actions.Unlock()
	return resp, err
}

func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if resp := dataload.UpgradeState(req); resp != nil {
		return resp, nil
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}
