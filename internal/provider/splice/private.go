package splice

import "context"

// Private is a resource's private state, as Terraform passes it. The framework would check
// and copy it several times in each call, and store it under two layers of base64.
type Private struct {
	Bytes []byte
}

type privateKey struct{}

// HoldPrivate takes the private state out of a request. The response is to get it from the result.
func HoldPrivate(ctx context.Context, inRequest *[]byte) (context.Context, *Private) {
	held := &Private{*inRequest}
	*inRequest = nil
	return context.WithValue(ctx, privateKey{}, held), held
}

// HeldPrivate returns what HoldPrivate has taken, for a resource to read or replace.
func HeldPrivate(ctx context.Context) *Private {
	held, _ := ctx.Value(privateKey{}).(*Private)
	return held
}
