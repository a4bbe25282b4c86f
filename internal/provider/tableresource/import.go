package tableresource

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dynamodb/internal/provider/operation"
	"terraform-provider-dynamodb/internal/table"
)

type tableIdentity struct {
	Name    types.String `tfsdk:"name"`
	Account types.String `tfsdk:"account_id"`
	Region  types.String `tfsdk:"region"`
}

func identityOf(name string, home table.Home) tableIdentity {
	return tableIdentity{Name: types.StringValue(name), Account: textOrNull(home.Account), Region: textOrNull(home.Region)}
}

func (*tableResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"name":       identityschema.StringAttribute{RequiredForImport: true, Description: "Name of the table."},
		"account_id": identityschema.StringAttribute{OptionalForImport: true, Description: "Account of the table, which must be the provider's."},
		"region":     identityschema.StringAttribute{OptionalForImport: true, Description: "Region of the table, which must be the provider's."},
	}}
}

// ImportState and MoveState set little but the name, and what the table cannot tell. The Read that follows
// finds no table_id, and takes the table over.
func (*tableResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	identity := tableIdentity{Name: types.StringValue(req.ID)}
	if req.ID == "" && req.Identity != nil {
		resp.Diagnostics.Append(req.Identity.Get(ctx, &identity)...)
	}
	if name := identity.Name.ValueString(); !tableNamePattern.MatchString(name) {
		resp.Diagnostics.AddError(operation.CannotTable("import", name), "A table is imported by its name, which "+tableNameRule+".")
		return
	}
	resp.Diagnostics.Append(nameTable(ctx, &resp.State, resp.Identity, identity)...)
	home := table.Home{Account: identity.Account.ValueString(), Region: identity.Region.ValueString()}
	writePrivate(ctx, resp.Private, recordKey, tableRecord{Home: home}, &resp.Diagnostics)
}

func (*tableResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveAWSTable}}
}

// moveAWSTable goes by the type name alone, as the two CLIs spell the provider differently.
func moveAWSTable(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	if req.SourceTypeName != "aws_dynamodb_table" || req.SourceRawState == nil {
		return
	}
	var source struct {
		Name, ARN string
		Timeouts  map[string]*string
		BackupARN string `json:"restore_backup_arn"`
		TableARN  string `json:"restore_source_table_arn"`
		TableName string `json:"restore_source_name"`
		Time      string `json:"restore_date_time"`
	}
	diags := &resp.Diagnostics
	if err := json.Unmarshal(req.SourceRawState.JSON, &source); err != nil || source.Name == "" {
		diags.AddError("Cannot move an aws_dynamodb_table", "Its state names no table. Use a `removed` block with `destroy = false`, and import the table.")
		return
	}
	diags.Append(nameTable(ctx, &resp.TargetState, resp.TargetIdentity, identityOf(source.Name, table.HomeOf(source.ARN)))...)
	diags.Append(resp.TargetState.SetAttribute(ctx, path.Root("arn"), source.ARN)...)
	for name, limit := range source.Timeouts {
		diags.Append(resp.TargetState.SetAttribute(ctx, path.Root("timeouts").AtName(name), limit)...)
	}
	if source.TableName != "" {
		source.TableARN = strings.TrimSuffix(source.ARN, source.Name) + source.TableName
	}
	for name, text := range map[string]string{"backup_arn": source.BackupARN, "table_arn": source.TableARN, "time": source.Time} {
		if text != "" {
			diags.Append(resp.TargetState.SetAttribute(ctx, path.Root("restore_from").AtName(name), text)...)
		}
	}
	diags.Append(resp.TargetPrivate.SetKey(ctx, recordKey, []byte(`{"owned":true,"inherited":true}`))...)
}

func nameTable(ctx context.Context, state *tfsdk.State, into *tfsdk.ResourceIdentity, identity tableIdentity) (diags diag.Diagnostics) {
	diags.Append(state.SetAttribute(ctx, path.Root("name"), identity.Name)...)
	diags.Append(state.SetAttribute(ctx, path.Root("action_on_table"), string(table.Create))...)
	diags.Append(state.SetAttribute(ctx, path.Root("delete_on_destroy"), true)...)
	diags.Append(into.Set(ctx, identity)...)
	return diags
}

// takeOver fills a state that has only a name with all the table's settings.
func (r *tableResource) takeOver(ctx context.Context, api *dynamodb.Client, found *table.Description, state *model) error {
	if moved := state.ARN.ValueString(); moved != "" && moved != found.ARN && found.Home.Account != table.EmulatorAccount {
		return fmt.Errorf("the moved table is %s, but this provider reaches %s; give it the same `region` and account", moved, found.ARN)
	}
	settings, err := table.ObserveAll(ctx, api, found)
	state.inherit(settings, r.session.DefaultTags)
	state.identify(found)
	return err
}
