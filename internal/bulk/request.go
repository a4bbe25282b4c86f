package bulk

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// withBody makes a call send body in place of its input. Items already know how to be
// DynamoDB JSON, and going through the SDK's maps takes a quarter of a load's CPU.
func withBody(body []byte) func(*dynamodb.Options) {
	return func(options *dynamodb.Options) {
		options.Protocol = readyBody{options.Protocol, body}
		if client, ok := options.HTTPClient.(singleWrite); ok {
			options.HTTPClient = singleWrite{client.HTTPClient, body}
		}
	}
}

// readyBody is a protocol that replaces the body of the request that the SDK has built.
type readyBody struct {
	smithyhttp.ClientProtocol
	body []byte
}

func (p readyBody) SerializeRequest(ctx context.Context, schema *smithy.OperationSchema, input smithy.Serializable, request *smithyhttp.Request) error {
	if err := p.ClientProtocol.SerializeRequest(ctx, schema, input, request); err != nil {
		return err
	}
	replaced, err := request.SetStream(bytes.NewReader(p.body))
	if err == nil {
		*request = *replaced
	}
	return err
}

// singleWrite shows net/http that a body is in memory, which the SDK's wrapping hides.
// It then sends headers and body in one system call instead of two.
type singleWrite struct {
	dynamodb.HTTPClient
	body []byte // A caller that has the body sets this, which saves a copy.
}

func (c singleWrite) Do(request *http.Request) (*http.Response, error) {
	if c.body == nil && request.ContentLength > 0 && request.ContentLength < smallBodyBytes {
		c.body = make([]byte, request.ContentLength)
		if _, err := io.ReadFull(request.Body, c.body); err != nil {
			return nil, err
		}
	}
	if c.body != nil {
		request.Body = io.NopCloser(bytes.NewReader(c.body))
	}
	return c.HTTPClient.Do(request)
}

// smallBodyBytes is the size of a connection's buffer. A larger body takes several writes anyway.
const smallBodyBytes = 16 << 10
