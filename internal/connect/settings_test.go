package connect

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sts"
)

func TestTheGlobalSTSHostIsSignedForUSEast1(t *testing.T) {
	for _, c := range []struct{ endpoint, region, want string }{
		{"", "", "eu-west-1"},
		{"sts.eu-west-1.amazonaws.com", "", "eu-west-1"},
		{"sts.amazonaws.com", "", "us-east-1"},
		{"https://sts.amazonaws.com/", "", "us-east-1"},
		{"sts.amazonaws.com", "us-west-2", "us-west-2"},
	} {
		endpoint, err := EndpointURL(c.endpoint)
		options := sts.Options{Region: "eu-west-1"}
		Settings{STSEndpoint: endpoint, STSRegion: c.region}.stsOptions(&options)
		if err != nil || options.Region != c.want {
			t.Errorf("%+v: got %s, %v", c, options.Region, err)
		}
	}
}

func TestAContainersTokenNeverCrossesANetworkInTheClear(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.1:1/": true, "http://[fd00:ec2::23]/v1": true, "https://agent.example/": true,
		"http://agent.example/": false, "http://" + ecsAgentHost + "@agent.example/": false,
	} {
		if mayReceiveToken(address) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}
