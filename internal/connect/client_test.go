package connect

import (
	"testing"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

func TestTheClientOfDynamoDBLimitsSilenceAndNotTotalTime(t *testing.T) {
	connection, err := Open(t.Context(), Settings{Endpoint: "http://127.0.0.1", AccessKey: "key", SecretKey: "secret"})
	if err != nil {
		t.Fatal(err)
	}
	api := connection.DynamoDB
	watched, _ := api.Options().HTTPClient.(silenceClient)
	client, ok := watched.next.(*awshttp.BuildableClient)
	if !ok || client.GetTimeout() != 0 || client.GetTransport().MaxIdleConnsPerHost < 512 {
		t.Fatalf("the HTTP client is %+v", api.Options().HTTPClient)
	}
}
