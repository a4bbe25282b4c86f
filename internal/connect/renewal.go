package connect

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/singleflight"
)

const (
	renewalLead   = 5 * time.Minute
	signInTimeout = 2 * time.Minute
)

// renewing caches credentials and renews them ahead of their end, while calls go
// on with the old ones. The SDK's cache has a fixed lead, and so signs in on every
// call once a session is shorter than that.
type renewing struct {
	source  aws.CredentialsProvider
	failure string // what an error of the source means to the user
	current atomic.Pointer[lease]
	renewal singleflight.Group
}

type lease struct {
	credentials aws.Credentials
	renewAt     time.Time
}

func newLease(credentials aws.Credentials) *lease {
	lead := min(renewalLead, time.Until(credentials.Expires)/2)
	return &lease{credentials, credentials.Expires.Add(-lead)}
}

func (l *lease) fresh() bool {
	return l != nil && (!l.credentials.CanExpire || time.Now().Before(l.renewAt))
}

func (l *lease) usable() bool { return l != nil && !l.credentials.Expired() }

// Retrieve implements aws.CredentialsProvider.
func (r *renewing) Retrieve(ctx context.Context) (aws.Credentials, error) {
	held := r.current.Load()
	if held.fresh() {
		return held.credentials, nil
	}
	renewed := r.renewal.DoChan("", func() (any, error) { return r.renew(ctx) })
	if held.usable() {
		return held.credentials, nil
	}
	select {
	case result := <-renewed:
		credentials, _ := result.Val.(aws.Credentials)
		return credentials, result.Err
	case <-ctx.Done():
		return aws.Credentials{}, &aws.RequestCanceledError{Err: ctx.Err()}
	}
}

func (r *renewing) renew(ctx context.Context) (aws.Credentials, error) {
	held := r.current.Load()
	if held.fresh() {
		return held.credentials, nil
	}
	// Other calls share the result, so it must outlive the one that asked first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signInTimeout)
	defer cancel()
	credentials, err := r.source.Retrieve(ctx)
	if err == nil {
		r.current.Store(newLease(credentials))
		return credentials, nil
	}
	if held.usable() {
		// The next try comes halfway to the end.
		r.current.CompareAndSwap(held, newLease(held.credentials))
	}
	return aws.Credentials{}, signInFailed(r.failure, err)
}

// InvalidateCredentials is what the SDK calls when a service says that credentials
// have expired, whichever retryer is in use.
func (r *renewing) InvalidateCredentials(rejected aws.Credentials) {
	held := r.current.Load()
	if held == nil || held.credentials != rejected {
		return
	}
	if cache, ok := r.source.(*aws.CredentialsCache); ok {
		cache.Invalidate()
	}
	r.current.CompareAndSwap(held, nil)
}
