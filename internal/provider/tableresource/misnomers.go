package tableresource

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// misnomers maps the names that other tools give an index's arguments to those here. They are in the schema
// only to be refused, because Terraform drops an unknown name inside an object before the provider sees it.
var misnomers = map[string]string{"hash_key": "partition_key", "range_key": "sort_key", "projection": "projection_type"}

// misnomer refuses any value.
type misnomer struct{ wrong, right string }

func (m misnomer) Description(context.Context) string {
	return fmt.Sprintf("An index has no `%s`: the argument is `%s`.", m.wrong, m.right)
}

func (m misnomer) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (m misnomer) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() {
		return
	}
	example := `{ name = "id" }`
	if m.wrong == "projection" {
		example = `"KEYS_ONLY"`
	}
	resp.Diagnostics.AddAttributeError(req.Path, "Invalid argument in "+req.Path.ParentPath().String(),
		fmt.Sprintf("%s Write it as `%s = %s`.", m.Description(ctx), m.right, example))
}
