// Package faultproxy stands in front of a DynamoDB endpoint, records each call,
// and makes calls fail in the ways that they do on AWS.
package faultproxy

import (
	"context"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// Proxy is an http.Handler. All its methods may be called while it serves.
type Proxy struct {
	URL string // Start and Serve set the URL.

	next       http.Handler
	settings   atomic.Pointer[settings]
	open, held atomic.Int64 // These count the calls being served, and those of them that wait.

	mu     sync.Mutex
	random *rand.Rand
	calls  []*Call
}

type settings struct {
	Faults
	meter         *capacity.Meter
	up, down      *lane
	partitionKeys sync.Map // This maps a table's name to the name of its partition key.
	replaced      chan struct{}
}

// New returns a proxy without faults in front of next.
func New(next http.Handler) *Proxy {
	p := &Proxy{next: next}
	p.Seed(1)
	p.Set(Faults{})
	return p
}

// Serve runs a proxy in front of next, on loopback, until the test ends.
func Serve(t testing.TB, next http.Handler) *Proxy {
	p := New(next)
	server := httptest.NewServer(p)
	t.Cleanup(func() {
		server.CloseClientConnections() // Close would otherwise wait for stalled calls.
		server.Close()
	})
	p.URL = server.URL
	return p
}

// Start runs a proxy in front of the endpoint at a URL, until the test ends.
func Start(t testing.TB, endpoint string) *Proxy {
	t.Helper()
	target, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 512, DisableCompression: true}
	t.Cleanup(transport.CloseIdleConnections)
	return Serve(t, &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport,
	})
}

// Seed restarts the random choice of faults. The same seed gives the same choices.
func (p *Proxy) Seed(seed uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.random = rand.New(rand.NewPCG(seed, 0))
}

// Set replaces the faults, and lets held calls go on.
func (p *Proxy) Set(faults Faults) {
	old := p.settings.Swap(&settings{
		Faults: faults, meter: capacity.NewMeter(faults.Limits), replaced: make(chan struct{}),
		up: &lane{bitsPerSecond: faults.Line.Up}, down: &lane{bitsPerSecond: faults.Line.Down},
	})
	if old != nil {
		close(old.replaced)
	}
}

func (p *Proxy) roll() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.random.Float64()
}

func (p *Proxy) locked(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.open.Add(1)
	defer p.open.Add(-1)
	request, err := wire.Read(r)
	if err != nil {
		wire.Fail(w, err)
		return
	}
	x := &exchange{proxy: p, settings: p.settings.Load(), http: r, Request: request}
	w = x.settings.overLine(w, r, len(request.Body))
	if request.Operation == "" {
		relay(w, x.forward(r.Header, request.Body))
		return
	}
	call := Call{
		Operation: request.Operation, Table: request.Table, Items: len(request.Entries), Entries: request.Entries,
		Options: string(request.Options), Bytes: len(request.Body), At: time.Now(),
	}
	fault := p.choose(x.settings, call)
	call.Fault = fault
	x.record = &call
	p.locked(func() { p.calls = append(p.calls, x.record) })

	switch fault {
	case Stall:
		p.wait(r.Context(), nil)
	case Hold:
		p.wait(r.Context(), x.settings.replaced)
		relay(w, x.carryOut())
	case None:
		relay(w, x.carryOut())
	case LostReply:
		x.carryOut()
		panic(http.ErrAbortHandler)
	case CutBody:
		reply := x.carryOut()
		wire.Header(w, reply.Code, reply.Body.Bytes())
		_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
	case BadChecksum:
		reply := x.carryOut()
		reply.Header().Set("X-Amz-Crc32", "1")
		relay(w, reply)
	case ThroughputExceeded, Throttling, RequestLimit, IndexThrottled:
		p.locked(func() { call.Refused, call.Throttled = call.Items, true })
		fallthrough
	default:
		wire.Fail(w, fault.refusal(call))
	}
}

func (p *Proxy) choose(s *settings, call Call) Fault {
	if s.Hook != nil {
		if fault := s.Hook(call); fault != None {
			return fault
		}
	}
	if !s.covers(call.Operation) {
		return None
	}
	return s.faultAt(p.roll())
}

// wait returns when released, and ends the call if its client hangs up first.
func (p *Proxy) wait(ctx context.Context, released <-chan struct{}) {
	p.held.Add(1)
	defer p.held.Add(-1)
	select {
	case <-released:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		panic(http.ErrAbortHandler)
	}
}

func relay(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}
