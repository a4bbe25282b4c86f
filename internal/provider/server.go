package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// server is the framework's, with ways around it for large values.
// The framework copies a data source's result, converts it and compares it with itself, which
// doubles the time for 10,000 items and takes minutes for one set of 30,000 members.
type server struct{ frameworkServer }

// NewServer returns the constructor that tf6server.Serve takes.
func NewServer(version string) func() tfprotov6.ProviderServer {
	return func() tfprotov6.ProviderServer {
		framework, _ := providerserver.NewProtocol6(New(version)())().(frameworkServer)
		return server{framework}
	}
}

type largeResultKey struct{}

func (s server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	var large tftypes.Value
	resp, err := s.frameworkServer.ReadDataSource(context.WithValue(ctx, largeResultKey{}, &large), req)
	if err != nil || large.Type() == nil {
		return resp, err
	}
	state, err := tfprotov6.NewDynamicValue(large.Type(), large)
	resp.State = &state
	return resp, err
}

// setLargeResult ends a data source's Read by adding one attribute to its state.
func setLargeResult(ctx context.Context, state *tfsdk.State, name string, value tftypes.Value) error {
	var attributes map[string]tftypes.Value
	if err := state.Raw.Copy().As(&attributes); err != nil {
		return err
	}
	attributes[name] = value
	result, served := ctx.Value(largeResultKey{}).(*tftypes.Value)
	if !served {
		result = &state.Raw // under the plain framework, as in terraform-plugin-testing
	}
	*result = tftypes.NewValue(state.Raw.Type(), attributes)
	return nil
}
