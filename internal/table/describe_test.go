package table_test

import (
	"testing"

	"terraform-provider-dynamodb/internal/table"
)

func TestOnlyATableAndItsReplicasShareItems(t *testing.T) {
	in := func(account, region string) *table.Description {
		return &table.Description{ARN: "arn:aws:dynamodb:" + region + ":" + account + ":table/orders", Home: table.Home{Account: account, Region: region}}
	}
	global := in("1", "eu-west-1")
	global.Settings.Replicas = map[string]table.Replica{"us-east-1": {}}
	for other, want := range map[*table.Description]bool{
		in("1", "eu-west-1"): true, in("1", "us-east-1"): true, in("1", "us-west-2"): false, in("2", "us-east-1"): false,
	} {
		if global.SharesItemsWith(other) != want {
			t.Errorf("%s: want %t", other.ARN, want)
		}
	}
}
