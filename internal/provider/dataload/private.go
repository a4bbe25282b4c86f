package dataload

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/provider/splice"
)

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

// sharedManifest is readManifest for a caller that does not change the manifest.
func (r *dataLoadResource) sharedManifest(ctx context.Context) (*manifest.Manifest, error) {
	private := splice.HeldPrivate(ctx).Bytes
	if m := r.session.Manifests.Shared(private); m != nil {
		return m, nil
	}
	m, err := readManifest(ctx)
	r.session.Manifests.Share(private, m)
	return m, err
}

// readManifest returns nil if there is none, as for a tainted resource.
func readManifest(ctx context.Context) (*manifest.Manifest, error) {
	encoded, exists := unwrap(splice.HeldPrivate(ctx).Bytes)
	if !exists {
		return nil, nil
	}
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

// unwrap returns the manifest in a private state, which is the manifest itself unless it is JSON.
// Release 0.1.0 went through the framework, whose members are base64 of JSON. That JSON is base64 again.
func unwrap(private []byte) (encoded []byte, exists bool) {
	if jsontext.Value(private).Kind() == jsontext.KindInvalid {
		return private, len(private) > 0
	}
	var members struct {
		Manifest []byte `json:"manifest"`
	}
	if json.Unmarshal(private, &members) == nil && members.Manifest == nil {
		return nil, false
	}
	encoded, _ = base64.StdEncoding.AppendDecode(nil, bytes.Trim(members.Manifest, `"`)) // What is not base64 is then a damaged manifest.
	return encoded, true
}

// saveManifest leaves the private state as it is if saved is nil.
func (m *dataLoadModel) saveManifest(ctx context.Context, saved *manifest.Manifest, diags *diag.Diagnostics) {
	if saved == nil {
		return
	}
	encoded, err := saved.Encode()
	if err != nil {
		m.cannot("record the load of", err, diags)
		return
	}
	splice.HeldPrivate(ctx).Bytes = encoded
}
