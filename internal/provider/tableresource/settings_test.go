package tableresource

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

func everySetting() table.Spec {
	id, at := item.KeyAttr{Name: "id", Kind: item.KindString}, item.KeyAttr{Name: "at", Kind: item.KindNumber}
	index := table.Index{Keys: item.Index{Partition: []item.KeyAttr{id}, Sort: []item.KeyAttr{at}}, Projection: "ALL"}
	return table.Spec{
		Name: "all", Keys: item.KeySchema{Partition: id, Sort: at},
		Capacity: table.Units{Read: 1, Write: 2}, Max: table.Units{Read: 3, Write: 4}, Warm: table.Units{Read: 5, Write: 6},
		Global: map[string]table.Index{"global": index}, Local: map[string]table.Index{"local": index},
		TTLAttribute: "ends", StreamViewType: "KEYS_ONLY", KMSKeyARN: "key", ManagedKey: new(true), Class: "STANDARD", Policy: "{}",
		Replicas: map[string]table.Replica{"eu-west-1": {KMSKeyARN: "other key", Recovery: new(true)}},
		Recovery: new(true), Protection: new(true), Tags: map[string]string{"a": "1"},
	}
}

// arguments returns the model's values by their names in the schema.
func (m *model) arguments() map[string]attr.Value {
	arguments := map[string]attr.Value{}
	for field, value := range reflect.ValueOf(*m).Fields() {
		arguments[field.Tag.Get("tfsdk")], _ = reflect.TypeAssert[attr.Value](value)
	}
	return arguments
}

// This fails for a new setting until the schema, the model, spec, show and declare all have it.
func TestEverySettingTravelsBetweenTheSchemaAndTheSpec(t *testing.T) {
	want := everySetting()
	for field, value := range reflect.ValueOf(want).Fields() {
		if value.IsZero() {
			t.Errorf("everySetting lacks %s", field.Name)
		}
	}
	imported := model{Name: types.StringValue(want.Name)}
	imported.inherit(want, types.MapNull(types.StringType))
	if got := imported.spec(); !reflect.DeepEqual(got, want) {
		t.Errorf("the model gives back\n%+v, want\n%+v", got, want)
	}

	// Terraform proposes the state's value for a computed argument that the configuration leaves out.
	p := planner{session: &session.Session{DefaultTags: types.MapNull(types.StringType)}, plan: imported}
	p.plan.Restore = types.ObjectUnknown(nil)
	p.config.Tags = types.MapNull(types.StringType)
	p.declare(t.Context())
	for name, attribute := range tableSettingSchemas() {
		isSource := name == "import_from_s3" || name == "restore_from"
		if !isSource && imported.arguments()[name].IsNull() {
			t.Errorf("an import does not fill `%s`", name)
		}
		if attribute.IsComputed() && !p.plan.arguments()[name].IsNull() {
			t.Errorf("removing `%s` from a configuration plans no change", name)
		}
	}
}
