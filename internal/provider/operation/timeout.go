package operation

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// TimeoutGetter reads one argument of a `timeouts` block, given its default.
type TimeoutGetter func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)

// WithTimeout gives a context whose cause, once the limit is reached, names the argument that set it.
func WithTimeout(ctx context.Context, name string, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the %s of `timeouts.%s` ran out", limit, name))
}
