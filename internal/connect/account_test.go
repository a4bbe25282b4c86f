package connect

import (
	"testing"
)

func TestSTSIsAskedOnlyWhereDynamoDBsKeysBelong(t *testing.T) {
	custom := new("http://127.0.0.1:1")
	for _, c := range []struct {
		dynamoDB, sts *string
		asked         bool
	}{{nil, nil, true}, {nil, custom, true}, {custom, custom, true}, {custom, nil, false}} {
		if asked := mayAskSTS(c.dynamoDB, c.sts); asked != c.asked {
			t.Errorf("own endpoint for DynamoDB %t, for STS %t: asked %t", c.dynamoDB != nil, c.sts != nil, asked)
		}
	}
}
