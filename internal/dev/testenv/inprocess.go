package testenv

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// InProcessClient returns a client that calls handler without a socket, so that both
// can run on the virtual clock of testing/synctest.
func InProcessClient(handler http.Handler) *dynamodb.Client {
	return Client("http://127.0.0.1", func(options *dynamodb.Options) { options.HTTPClient = inProcess{handler} })
}

// PipedClient returns an HTTP client whose connections lead to handler, and are in memory.
// Unlike InProcessClient it gets a reply piece by piece, which a slow line needs.
func PipedClient(t testing.TB, handler http.Handler) *http.Client {
	listener := &pipeListener{connections: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }() // It always ends with an error.
	t.Cleanup(func() { _ = server.Close() })
	return &http.Client{Transport: &http.Transport{DialContext: listener.dial, MaxIdleConnsPerHost: 512}}
}

type pipeListener struct {
	connections chan net.Conn
	closed      chan struct{}
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.connections <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case connection := <-l.connections:
		return connection, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

type inProcess struct {
	handler http.Handler
}

func (p inProcess) Do(request *http.Request) (response *http.Response, err error) {
	defer func() {
		if failure := recover(); failure == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
			err = io.ErrUnexpectedEOF
		} else if failure != nil {
			panic(failure)
		}
	}()
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	p.handler.ServeHTTP(recorder, request)
	return recorder.Result(), request.Context().Err()
}
