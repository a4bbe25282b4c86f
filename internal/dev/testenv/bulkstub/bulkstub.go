// Package bulkstub plays DynamoDB's bulk operations, which no emulator has, in front of an endpoint for items.
package bulkstub

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
)

// Stub is an http.Handler. An operation puts one line each time that it is described.
type Stub struct {
	Next    http.Handler
	Objects map[string]string // The keys are s3:// URLs, and the values are lines of DynamoDB JSON, uncompressed.
	// FailAfter, unless it is zero, makes an operation fail once it has processed this many lines.
	FailAfter int

	lock       sync.Mutex
	operations []*Operation
}

// Operation is a bulk put: what was asked for, and how far it has come.
type Operation struct {
	Request
	BulkOperationArn                    string
	BulkOperationStatus                 types.BulkOperationStatus
	ProcessedItemCount, FailedItemCount int
	FailureCode                         string `json:",omitempty"`

	lines []string
}

// Request is the input of StartBulkPutItems.
type Request struct {
	TableName, ClientToken string
	InputS3Configuration   struct{ S3Bucket, S3KeyPrefix, InputFormat, InputCompressionType string }
	OutputS3Configuration  struct {
		S3Bucket, S3KeyPrefix string
		OutputType            []string
	}
	MaxWriteRequestUnits *int
}

// Operations returns every operation that was started.
func (s *Stub) Operations() (operations []Operation) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, operation := range s.operations {
		operations = append(operations, *operation)
	}
	return operations
}

func (s *Stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handle, isBulk := map[string]func(context.Context, []byte) (*Operation, error){
		"StartBulkPutItems": s.start, "DescribeBulkOperation": s.advance, "CancelBulkOperation": s.cancel,
	}[strings.TrimPrefix(r.Header.Get("X-Amz-Target"), wire.TargetPrefix)]
	if !isBulk {
		s.Next.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body) // A cut body fails as JSON.
	s.lock.Lock()
	defer s.lock.Unlock()
	operation, err := handle(r.Context(), body)
	if err != nil {
		wire.Fail(w, err)
		return
	}
	wire.Reply(w, http.StatusOK, wire.Marshal(struct{ BulkOperationDescription *Operation }{operation}))
}

func (s *Stub) start(ctx context.Context, body []byte) (*Operation, error) {
	var request Request
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return nil, err
	}
	if err := s.check(ctx, request); err != nil {
		return nil, err
	}
	for _, earlier := range s.operations {
		if earlier.ClientToken == request.ClientToken {
			return earlier, nil
		} else if earlier.TableName == request.TableName && earlier.BulkOperationStatus == types.BulkOperationStatusInProgress {
			return nil, &wire.Error{Code: "LimitExceededException", Message: "The table already has a bulk operation"}
		}
	}
	operation := &Operation{
		Request: request, BulkOperationStatus: types.BulkOperationStatusInProgress,
		BulkOperationArn: fmt.Sprint("arn:aws:dynamodb:us-east-1:000000000000:bulk-operation/", len(s.operations)+1),
	}
	for _, url := range slices.Sorted(maps.Keys(s.Objects)) {
		if in := request.InputS3Configuration; strings.HasPrefix(url, "s3://"+in.S3Bucket+"/"+in.S3KeyPrefix) {
			operation.lines = slices.AppendSeq(operation.lines, strings.Lines(s.Objects[url]))
		}
	}
	s.operations = append(s.operations, operation)
	return operation, nil
}

func (s *Stub) check(ctx context.Context, request Request) error {
	in, out := request.InputS3Configuration, request.OutputS3Configuration
	switch {
	case request.ClientToken == "" || in.S3Bucket == "" || out.S3Bucket == "" || len(out.OutputType) == 0:
		return wire.Invalid("A required member is missing")
	case !slices.Contains([]string{"DYNAMODB_JSON", "ION"}, in.InputFormat), !slices.Contains([]string{"", "NONE", "GZIP", "ZSTD"}, in.InputCompressionType):
		return wire.Invalid("The format or the compression is not one of the allowed values")
	case request.MaxWriteRequestUnits != nil && *request.MaxWriteRequestUnits < 1024:
		return wire.Invalid("MaxWriteRequestUnits must be at least 1024")
	}
	reply, err := testenv.InProcessClient(s.Next).DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &request.TableName})
	if err != nil {
		return &wire.Error{Code: "ResourceNotFoundException", Message: err.Error()}
	}
	isFilling := func(index types.GlobalSecondaryIndexDescription) bool {
		return index.IndexStatus == types.IndexStatusCreating
	}
	if len(reply.Table.Replicas) > 0 || slices.ContainsFunc(reply.Table.GlobalSecondaryIndexes, isFilling) {
		return wire.Invalid("The table is a global table, or is creating an index")
	}
	return nil
}

func (s *Stub) find(body []byte) (*Operation, error) {
	var wanted struct{ BulkOperationArn string }
	if err := json.Unmarshal(body, &wanted); err != nil {
		return nil, err
	}
	for _, operation := range s.operations {
		if operation.BulkOperationArn == wanted.BulkOperationArn {
			return operation, nil
		}
	}
	return nil, &wire.Error{Code: "ResourceNotFoundException", Message: "There is no such bulk operation"}
}

func (s *Stub) advance(ctx context.Context, body []byte) (*Operation, error) {
	o, err := s.find(body)
	switch {
	case err != nil || o.BulkOperationStatus != types.BulkOperationStatusInProgress:
	case s.FailAfter > 0 && o.ProcessedItemCount == s.FailAfter:
		o.BulkOperationStatus, o.FailureCode = types.BulkOperationStatusFailed, "S3AccessDenied"
	case o.ProcessedItemCount < len(o.lines):
		it := wire.ParseItem(wire.Member([]byte(o.lines[o.ProcessedItemCount]), "Item"))
		if _, err := testenv.InProcessClient(s.Next).PutItem(ctx, &dynamodb.PutItemInput{TableName: &o.TableName, Item: it.SDK()}); err != nil {
			o.FailedItemCount++
		}
		o.ProcessedItemCount++
	case o.FailedItemCount > 0:
		o.BulkOperationStatus = types.BulkOperationStatusCompletedWithErrors
	default:
		o.BulkOperationStatus = types.BulkOperationStatusCompleted
	}
	return o, err
}

func (s *Stub) cancel(_ context.Context, body []byte) (*Operation, error) {
	operation, err := s.find(body)
	if err == nil && operation.BulkOperationStatus == types.BulkOperationStatusInProgress {
		operation.BulkOperationStatus = types.BulkOperationStatusCancelled
	}
	return operation, err
}
