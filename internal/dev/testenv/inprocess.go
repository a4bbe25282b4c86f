package testenv

import (
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// InProcessClient returns a client that calls handler without a socket, so that both
// can run on the virtual clock of testing/synctest.
func InProcessClient(handler http.Handler) *dynamodb.Client {
	return Client("http://127.0.0.1", func(options *dynamodb.Options) { options.HTTPClient = inProcess{handler} })
}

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
