package dataload

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/provider/operation"
)

const manifestKey = "manifest"

// unreadableError is a manifest that cannot be decoded, and what to do about that.
type unreadableError struct {
	cause  error
	remedy string
}

func (e *unreadableError) Error() string {
	return fmt.Sprintf("the load is left as it is, because %v. %s", e.cause, e.remedy)
}

// BlocksDestroy is true, as a destroy needs the manifest to know what to delete.
func (*unreadableError) BlocksDestroy() bool { return true }

// readManifest returns nil if there is none, as for a tainted resource.
func readManifest(ctx context.Context, private operation.PrivateState) (*manifest.Manifest, error) {
	text, _ := private.GetKey(ctx, manifestKey) // This fails only for a reserved key.
	if text == nil {
		return nil, nil
	}
	encoded, _ := base64.StdEncoding.AppendDecode(nil, bytes.Trim(text, `"`)) // What is not base64 is then a damaged manifest.
	m, err := manifest.Decode(encoded)
	if _, newer := errors.AsType[*manifest.NewerFormatError](err); newer {
		return nil, &unreadableError{err, "Upgrade the provider"}
	}
	if err != nil {
		return nil, &unreadableError{err, "Restore the state from a backup, or remove the load with `terraform state rm`: " +
			"the next apply then adopts the items that match its rows"}
	}
	return m, nil
}

// saveManifest leaves the private state as it is if saved is nil.
func (m *dataLoadModel) saveManifest(ctx context.Context, saved *manifest.Manifest, private operation.PrivateState, diags *diag.Diagnostics) {
	if saved == nil {
		return
	}
	encoded, err := saved.Encode()
	if err == nil {
		encoded, err = json.Marshal(encoded)
	}
	if err != nil {
		m.cannot("record the load of", err, diags)
		return
	}
	diags.Append(private.SetKey(ctx, manifestKey, encoded)...)
}
