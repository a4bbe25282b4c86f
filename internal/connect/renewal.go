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

// renewingCache holds credentials and renews them before they expire, while calls go
// on with the old ones. The SDK's cache renews a fixed time ahead, so it would sign
// in on every call if a session were shorter than that time.
type renewingCache struct {
	source         aws.CredentialsProvider
	failureMessage string // This tells the user what failed, ahead of the source's own error.
	current        atomic.Pointer[lease]
	renewal        singleflight.Group
}

// lease is a set of credentials, and the time at which to renew them.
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
		// New credentials that look expired mean a fast local clock. They serve until AWS refuses them.
		if credentials.Expired() {
			credentials.CanExpire = false
		}
		r.current.Store(newLease(credentials))
		return credentials, nil
	}
	if held.isUsable() {
		// A new lease puts the next try halfway to the expiry of the old credentials.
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
