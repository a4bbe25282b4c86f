package dataload

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// UpgradeState answers for a load's state that needs no upgrade, which spares the framework decoding its `items`.
// It returns nil for any other request.
func UpgradeState(req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	if req.TypeName != TypeName || req.Version != dataLoadSchemaVersion || req.RawState == nil {
		return nil
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}
}
