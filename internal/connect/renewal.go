package connect

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/singleflight"
)

const (
	renewalMargin = 5 * time.Minute
	signInTimeout = 2 * time.Minute
)

// renewingCache caches credentials and renews them ahead of their end, while calls go
// on with the old ones. The SDK's cache has a fixed lead, and so signs in on every
// call once a session is shorter than that.
type renewingCache struct {
	source         aws.CredentialsProvider
	failureMessage string // what an error of the source means to the user
	current        atomic.Pointer[lease]
	renewal        singleflight.Group
}

type lease struct {
	credentials aws.Credentials
	renewAt     time.Time
}

func newLease(credentials aws.Credentials) *lease {
	margin := min(renewalMargin, time.Until(credentials.Expires)/2)
	return &lease{credentials, credentials.Expires.Add(-margin)}
}

func (l *lease) isFresh() bool {
	return l != nil && (!l.credentials.CanExpire || time.Now().Before(l.renewAt))
}

func (l *lease) isUsable() bool { return l != nil && !l.credentials.Expired() }

// Retrieve implements aws.CredentialsProvider.
func (r *renewingCache) Retrieve(ctx context.Context) (aws.Credentials, error) {
	held := r.current.Load()
	if held.isFresh() {
		return held.credentials, nil
	}
	renewed := r.renewal.DoChan("", func() (any, error) { return r.renew(ctx) })
	if held.isUsable() {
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

func (r *renewingCache) renew(ctx context.Context) (aws.Credentials, error) {
	held := r.current.Load()
	if held.isFresh() {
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
	if held.isUsable() {
		// The next try comes halfway to the end.
		r.current.CompareAndSwap(held, newLease(held.credentials))
	}
	return aws.Credentials{}, signInFailed(r.failureMessage, err)
}

// InvalidateCredentials is what the SDK calls when a service says that credentials
// have expired, whichever retryer is in use.
func (r *renewingCache) InvalidateCredentials(rejected aws.Credentials) {
	held := r.current.Load()
	if held == nil || held.credentials != rejected {
		return
	}
	if cache, ok := r.source.(*aws.CredentialsCache); ok {
		cache.Invalidate()
	}
	r.current.CompareAndSwap(held, nil)
}
