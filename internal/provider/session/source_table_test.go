package session_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/testenv/stsstub"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/source"
)

var keyedByID = item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}

func TestATableIsItsOwnSourceOnlyForADelete(t *testing.T) {
	moto := testenv.Moto(t)
	own := testenv.CreateTable(t, moto, keyedByID)
	abroad := testenv.Client(moto, func(options *dynamodb.Options) { options.Region = "ap-south-1" })
	if err := emulator.CreateTable(t.Context(), abroad, own.Name, keyedByID); err != nil {
		t.Fatal(err)
	}
	s := session.New(connect.Settings{Region: testenv.Region, Endpoint: moto, STSEndpoint: moto}, nil, types.MapNull(types.StringType))
	open := func(action load.Action, from source.FromTable) error {
		_, _, err := s.Access(load.Options{Table: own.Name, Action: action}).OpenTable(t.Context(), from)
		return err
	}
	for _, from := range []source.FromTable{
		{Name: own.Name, Region: testenv.Region},
		{Name: *own.Describe().TableArn},
		{Name: own.Name, RoleARN: "arn:aws:iam::123456789012:role/in-the-same-account"},
	} {
		if insert, remove := open(load.Insert, from), open(load.Delete, from); !errors.Is(insert, session.ErrOwnSource) || remove != nil {
			t.Errorf("%+v gave %v, and for a delete %v", from, insert, remove)
		}
	}
	if err := open(load.Insert, source.FromTable{Name: own.Name, Region: "ap-south-1"}); err != nil {
		t.Errorf("a namesake in another region gave %v", err)
	}
	if err := open(load.Insert, source.FromTable{Name: own.Name, Region: "sa-east-1"}); err == nil || !strings.Contains(err.Error(), "does not exist in sa-east-1") {
		t.Errorf("a missing source gave %v", err)
	}
}

func TestTheSourcesRoleIsAssumedAndNeedNotBeInAnAllowedAccount(t *testing.T) {
	stub := stsstub.Start(t)
	name := testenv.CreateTable(t, testenv.Dynalite(t), keyedByID).Name
	settings := connect.Settings{Region: region, Endpoint: stub.Guard(testenv.Dynalite(t)), STSEndpoint: stub.URL, AllowedAccountIDs: []string{ownAccount}}
	from := source.FromTable{Name: name, RoleARN: "arn:aws:iam::" + otherAccount + ":role/reader", ExternalID: "preview"}
	access := session.New(settings, nil, types.MapNull(types.StringType)).Access(load.Options{Table: "other"})
	if _, _, err := access.OpenTable(t.Context(), from); err != nil {
		t.Fatal(err)
	}
	assumed, described := stub.Calls("AssumeRole")[0], stub.Calls("DescribeTable")[0]
	if assumed.Arguments.Get("RoleArn") != from.RoleARN || assumed.Arguments.Get("ExternalId") != "preview" || described.Signer != assumed.Issued {
		t.Errorf("the calls were %+v", stub.Calls())
	}
}
