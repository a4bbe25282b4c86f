package splice

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type largeResultKey struct{}

// ExpectLargeResult returns the place where SetLargeResult, under the returned context, leaves a data source's state.
// The framework copies a data source's result, converts it and compares it with itself, which
// doubles the time for 10,000 items and takes minutes for one set of 30,000 members.
func ExpectLargeResult(ctx context.Context) (context.Context, *tftypes.Value) {
	large := new(tftypes.Value)
	return context.WithValue(ctx, largeResultKey{}, large), large
}

// SetLargeResult ends a data source's Read by adding one attribute to its state.
func SetLargeResult(ctx context.Context, state *tfsdk.State, name string, value tftypes.Value) error {
	var attributes map[string]tftypes.Value
	if err := state.Raw.Copy().As(&attributes); err != nil {
		return err
	}
	attributes[name] = value
	result, served := ctx.Value(largeResultKey{}).(*tftypes.Value)
	if !served {
		result = &state.Raw // The plain framework is serving, as in terraform-plugin-testing.
	}
	*result = tftypes.NewValue(state.Raw.Type(), attributes)
	return nil
}
