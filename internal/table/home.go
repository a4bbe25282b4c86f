package table

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// Home is where a table is. A part that is not known is empty.
type Home struct {
	Account string `json:"account,omitzero"`
	Region  string `json:"region,omitzero"`
}

// EmulatorAccount is in the ARNs of emulators that know neither accounts nor regions.
const EmulatorAccount = "000000000000"

// NameOf returns the name in a table's ARN, and any other text as it is.
func NameOf(nameOrARN string) string {
	parsed, err := arn.Parse(nameOrARN)
	if err != nil {
		return nameOrARN
	}
	return strings.TrimPrefix(parsed.Resource, "table/")
}

// HomeOf returns what an ARN says of its table's home. A plain name says nothing,
// and the region in an emulator's ARN means nothing.
func HomeOf(nameOrARN string) Home {
	parsed, _ := arn.Parse(nameOrARN)
	if parsed.AccountID == EmulatorAccount {
		return Home{Account: EmulatorAccount}
	}
	return Home{Account: parsed.AccountID, Region: parsed.Region}
}

// Differs reports whether the two are surely different places. A part that either lacks is not compared.
func (h Home) Differs(other Home) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(h.Account, other.Account) || differ(h.Region, other.Region)
}

// String gives the known parts, such as "account 111122223333, region eu-west-1".
func (h Home) String() string {
	var parts []string
	if h.Account != "" {
		parts = append(parts, "account "+h.Account)
	}
	if h.Region != "" {
		parts = append(parts, "region "+h.Region)
	}
	return strings.Join(parts, ", ")
}
