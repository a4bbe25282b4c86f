package dataload

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

const (
	noChanges = `{"add":0,"change":0,"remove":0,"recheck":0,"write_units":0,"keys":[]}`
	noDrift   = `{"changed":0,"missing":0,"keys":[]}`
)

// UpgradeState brings a load's state to the current version, as text, which spares the framework
// decoding its `items`. It returns nil for any other request, and for state that it cannot read.
//
// Terraform calls this at the start of every plan, and takes nothing that it does for drift.
// So this is also where the last apply's `changes` are cleared.
func UpgradeState(req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	if req.TypeName != TypeName || req.Version < 1 || req.Version > schemaVersion || req.RawState == nil {
		return nil
	}
	var attributes map[string]jsontext.Value
	if json.Unmarshal(req.RawState.JSON, &attributes) != nil || attributes == nil {
		return nil
	}
	if req.Version == 1 {
		attributes["on_remove"], attributes["drift"] = jsontext.Value(`"delete"`), jsontext.Value(noDrift)
		attributes["show_values"], attributes["show_keys"] = jsontext.Value("false"), jsontext.Value("false")
		if attributes["files"].Kind() == '[' {
			attributes["show_keys"] = jsontext.Value("true")
		}
	}
	attributes["changes"] = jsontext.Value(noChanges)
	upgraded, err := json.Marshal(attributes)
	if err != nil {
		return nil
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: upgraded}}
}
