// Package stsstub stands in for the services that hand out AWS credentials. Unlike
// the emulators, it records who asked for what, spends MFA codes and lets credentials expire.
package stsstub

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// SourceAccount owns every key that the stub did not issue for a role.
const SourceAccount = "000011112222"

// Every credential that the stub issues starts with one of these, for tests that look for leaks.
const (
	KeyPrefix    = "ASIASTUB"
	SecretPrefix = "stub-secret-"
	TokenPrefix  = "stub-token-"
)

// Call is a request that the stub saw.
type Call struct {
	Action    string     // Examples are AssumeRole, DescribeTable and InstanceRole.
	Arguments url.Values // These are STS's arguments, or the container role's Authorization header.
	Signer    string     // This is the access key id of the signature.
	Region    string     // This is the region of the signature.
	Token     string     // This is the session token.
	UserAgent string
	Issued    string // This is the access key id in the reply.
	Refusal   string // This is the error code in the reply.
}

// Stub is STS at URL, and instance metadata and the container agent at MetadataURL.
type Stub struct {
	URL, MetadataURL string

	t        testing.TB
	mu       sync.Mutex
	lifetime time.Duration
	refusal  string
	newRole  int           // STS denies this many more calls.
	clock    time.Duration // AWS's time is this far from the local one.
	calls    []Call
	issued   map[string]grant
	spent    map[string]bool
}

type grant struct {
	AccessKeyID     string `json:"AccessKeyId" xml:"AccessKeyId"`
	SecretAccessKey string
	Token           string `xml:"SessionToken"`
	Expiration      time.Time
	Code            string `xml:"-"`
	account         string
}

// Start serves until the test ends.
func Start(t testing.TB) *Stub {
	s := &Stub{t: t, issued: map[string]grant{}, spent: map[string]bool{}}
	s.URL, s.MetadataURL = s.serve(http.HandlerFunc(s.serveSTS)), s.serve(s.metadataHandler())
	return s
}

func (s *Stub) serve(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		w.Header().Set("Date", s.now().Format(http.TimeFormat))
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// SetLifetime makes new credentials expire that soon, whatever was asked for. Zero undoes it.
func (s *Stub) SetLifetime(lifetime time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lifetime = lifetime
}

// SetLocalClockFast makes AWS's time trail the local one by that much.
func (s *Stub) SetLocalClockFast(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = -by
}

func (s *Stub) now() time.Time { return time.Now().Add(s.clock).UTC() }

// skewed reports whether a request's signature is too far from AWS's time.
func (s *Stub) skewed(r *http.Request) bool {
	signed, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	return err == nil && s.now().Sub(signed).Abs() > 15*time.Minute
}

// DenyNext makes STS deny that many calls, as it does while a role is new.
func (s *Stub) DenyNext(calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newRole = calls
}

// Refuse makes STS answer every call with this error code. An empty code undoes it.
func (s *Stub) Refuse(code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = code
}

// ExpireAll ends all credentials ahead of the time that their holders were told.
func (s *Stub) ExpireAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, g := range s.issued {
		g.Expiration = time.Time{}
		s.issued[key] = g
	}
}

// Calls returns the calls of these actions, or all calls, in order.
func (s *Stub) Calls(actions ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(call Call) bool {
		return len(actions) > 0 && !slices.Contains(actions, call.Action)
	})
}

// Guard returns an endpoint in front of a DynamoDB emulator that records each
// call, and refuses credentials that have expired.
func (s *Stub) Guard(emulator string) string {
	target, err := url.Parse(emulator)
	if err != nil {
		s.t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	return s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		message := "The security token is expired"
		call := s.record(r, action, func(call *Call) {
			if s.expired(call.Signer) {
				call.Refusal = "ExpiredTokenException"
			}
			if s.skewed(r) {
				call.Refusal, message = "InvalidSignatureException", "Signature not yet current"
			}
		})
		if call.Refusal == "" {
			proxy.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprintf(w, `{"__type":"com.amazon.coral.service#%s","message":%q}`, call.Refusal, message)
	}))
}

var credentialScope = regexp.MustCompile(`Credential=([^/]*)/\d+/([^/]*)/`)

// record runs decide under the lock.
func (s *Stub) record(r *http.Request, action string, decide func(*Call)) Call {
	call := Call{Action: action, Arguments: r.PostForm, Token: r.Header.Get("X-Amz-Security-Token"), UserAgent: r.UserAgent()}
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
		call.Signer, call.Region = scope[1], scope[2]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	decide(&call)
	s.calls = append(s.calls, call)
	return call
}

func (s *Stub) expired(key string) bool {
	g, ours := s.issued[key]
	return ours && s.now().After(g.Expiration)
}

func (s *Stub) issue(call *Call, account string, lifetime time.Duration) grant {
	if s.lifetime > 0 {
		lifetime = s.lifetime
	}
	serial := fmt.Sprintf("%012d", len(s.issued)+1)
	call.Issued = KeyPrefix + serial
	s.issued[call.Issued] = grant{
		AccessKeyID: call.Issued, SecretAccessKey: SecretPrefix + serial, Token: TokenPrefix + serial,
		Expiration: s.now().Add(lifetime).Truncate(time.Millisecond), Code: "Success", account: account,
	}
	return s.issued[call.Issued]
}
