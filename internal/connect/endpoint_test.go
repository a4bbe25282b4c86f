package connect_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
)

func TestABareEndpointWithoutTLSSaysToWriteHTTP(t *testing.T) {
	for name, url := range map[string]string{"dynalite": testenv.Dynalite(t), "moto": testenv.Moto(t)} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			a.Endpoint = strings.TrimPrefix(url, "http://")
			_, err := a.open().ListTables(t.Context(), nil)
			expectError(t, err, fmt.Sprintf("write `endpoint = %q`", url))
			expect(t, "transient", connect.Transient(err), false)

			a.Endpoint = url
			_, err = a.open().ListTables(t.Context(), nil)
			expect(t, "the error with the suggested endpoint", err, nil)
		})
	}
}

// Some servers answer a request that they cannot parse with a page that has no status line.
func TestAnAnswerWithoutAStatusLineSaysToWriteHTTP(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			_, _ = io.WriteString(conn, "<!DOCTYPE HTML>")
		}
	}
	server.Start()
	defer server.Close()
	a := newAccount(t)
	a.Endpoint = server.Listener.Addr().String()
	_, err := a.open().ListTables(t.Context(), nil)
	expectError(t, err, fmt.Sprintf("write `endpoint = %q`", server.URL))
	expect(t, "transient", connect.Transient(err), false)
}

func TestABareSTSEndpointWithoutTLSSaysToWriteHTTP(t *testing.T) {
	a := newAccount(t, connect.Role{ARN: seederARN})
	a.STSEndpoint = strings.TrimPrefix(a.URL, "http://")
	a.openFails(fmt.Sprintf("write `sts_endpoint = %q`", a.URL))
}

func TestOtherFailuresDoNotSuggestHTTP(t *testing.T) {
	_, err := clientFor(t, refuse(400, "AccessDeniedException", "not allowed")).ListTables(t.Context(), nil)
	expectError(t, err, "not allowed")
	expect(t, "a suggestion", strings.Contains(err.Error(), "`endpoint"), false)
}
