package connect

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// issuer takes a tenth of a second to give credentials.
type issuer struct {
	lifetime time.Duration
	calls    atomic.Int64
	down     atomic.Bool
}

func (i *issuer) Retrieve(context.Context) (aws.Credentials, error) {
	serial := i.calls.Add(1)
	time.Sleep(100 * time.Millisecond)
	if i.down.Load() {
		return aws.Credentials{}, errors.New("down")
	}
	return aws.Credentials{AccessKeyID: strconv.FormatInt(serial, 10), CanExpire: true, Expires: time.Now().Add(i.lifetime)}, nil
}

func TestCredentialsRenewAheadOfTimeWithoutHoldingUpACall(t *testing.T) {
	for lifetime, wantCalls := range map[time.Duration]int64{15 * time.Minute: 15, 4 * time.Second: 19} {
		synctest.Test(t, func(t *testing.T) {
			source := &issuer{lifetime: lifetime}
			cache := &renewingCache{source: source}
			for i := range 1000 {
				start := time.Now()
				got, err := cache.Retrieve(t.Context())
				if err != nil || time.Until(got.Expires) < lifetime/4 || (i > 0 && time.Since(start) > 0) {
					t.Fatalf("call %d: %v left after a wait of %v, %v", i, time.Until(got.Expires), time.Since(start), err)
				}
				time.Sleep(lifetime / 100)
			}
			time.Sleep(time.Second)
			if source.calls.Load() != wantCalls {
				t.Errorf("%d sign-ins over ten sessions of %v, want %d", source.calls.Load(), lifetime, wantCalls)
			}
		})
	}
}

func TestAFailedRenewalIsNoErrorWhileTheOldCredentialsLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &issuer{lifetime: 15 * time.Minute}
		cache := &renewingCache{source: source, failureMessage: "cannot sign in"}
		for second := range 900 {
			if _, err := cache.Retrieve(t.Context()); err != nil {
				t.Fatalf("after %d s: %v", second, err)
			}
			source.down.Store(true)
			time.Sleep(time.Second)
		}
		if _, err := cache.Retrieve(t.Context()); err == nil || err.Error() != "cannot sign in: down" || source.calls.Load() > 12 {
			t.Errorf("at the end: %v, after %d tries", err, source.calls.Load())
		}
	})
}

func TestManyRefusalsOfOneSessionCauseOneRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &issuer{lifetime: time.Hour}
		cache := &renewingCache{source: aws.NewCredentialsCache(source)}
		refused, _ := cache.Retrieve(t.Context())
		for range 50 {
			go func() {
				for range 2 {
					cache.InvalidateCredentials(refused)
					if got, err := cache.Retrieve(t.Context()); got.AccessKeyID != "2" {
						t.Errorf("got key %q, %v", got.AccessKeyID, err)
					}
				}
			}()
		}
		time.Sleep(time.Second)
	})
}

func TestADeniedRoleIsGivenUpAfterTheDelayAndAtOnceOnRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := &roleSession{assume: func(context.Context, *sts.Client) (aws.Credentials, error) {
			return aws.Credentials{}, &smithy.GenericAPIError{Code: "AccessDenied"}
		}}
		for _, want := range []time.Duration{newRoleDelay, 0} {
			start := time.Now()
			_, err := session.Retrieve(t.Context())
			if waited := time.Since(start); !Denied(err) || waited < want || waited > want+maxBackoff {
				t.Errorf("got %v after %v, want a denial after %v", err, waited, want)
			}
		}
	})
}
