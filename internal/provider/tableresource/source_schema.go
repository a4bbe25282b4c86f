package tableresource

import (
	"regexp"

	awstypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const tableARNPattern = `^arn:[^:]+:dynamodb:[^:]+:\d{12}:table/[\w.-]+`

var (
	validBucket    = stringvalidator.RegexMatches(regexp.MustCompile(`^[\w.-]{1,255}$`), "must be a bucket's name alone, without s3:// or a path")
	validTableARN  = stringvalidator.RegexMatches(regexp.MustCompile(tableARNPattern+`$`), "must be the ARN of a table")
	validBackupARN = stringvalidator.RegexMatches(regexp.MustCompile(tableARNPattern+`/backup/.+`), "must be the ARN of a backup that DynamoDB keeps; one in AWS Backup is restored there")
)

func restoreSchema() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, Computed: true, Validators: []validator.Object{objectvalidator.ConflictsWith(sibling("import_from_s3"))},
		MarkdownDescription: "Create the table from a backup or from another table's point in time, and then give it the declared settings. " +
			"Used only when the table is created. Default: the table starts empty.",
		Attributes: map[string]schema.Attribute{
			"backup_arn": tableText("ARN of the backup. Give this or `table_arn`.", validBackupARN, stringvalidator.ExactlyOneOf(sibling("table_arn"))),
			"table_arn":  tableText("ARN of a table that has point-in-time recovery. Give this or `backup_arn`.", validTableARN),
			"time": tableText("With `table_arn`: the time to restore, such as `2031-03-14T09:00:00Z`. Default: the latest, about five minutes ago.",
				stringvalidator.AlsoRequires(sibling("table_arn"))),
		},
	}
}

func s3ImportSchema() schema.Attribute {
	format := tableChoice("`CSV`, `DYNAMODB_JSON` or `ION`.", awstypes.InputFormat("").Values()...)
	format.Optional, format.Required = false, true
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "Create the table through DynamoDB's own import from S3, for more data than one machine can read. Used only when the table is created. " +
			"A row that the import rejects fails the apply, and so does an import without rows. Default: the table starts empty.",
		Attributes: map[string]schema.Attribute{
			"bucket":        schema.StringAttribute{Required: true, MarkdownDescription: "Name of the bucket.", Validators: []validator.String{validBucket}},
			"key_prefix":    tableText("Import the objects whose keys start with this. Default: the whole bucket.", stringvalidator.LengthAtMost(1024)),
			"bucket_owner":  tableText("Id of the account that owns the bucket. Default: the caller's.", stringvalidator.RegexMatches(regexp.MustCompile(`^\d{12}$`), "must be 12 digits")),
			"format":        format,
			"compression":   tableChoice("`GZIP`, `ZSTD` or `NONE` (the default).", awstypes.InputCompressionType("").Values()...),
			"csv_delimiter": tableChoice("A comma (the default), semicolon, colon, `|`, tab or space.", ",", ";", ":", "|", "\t", " "),
			"csv_header": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.List{
					listvalidator.SizeBetween(1, 255), listvalidator.NoNullValues(),
					listvalidator.UniqueValues(), listvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1)),
				},
				MarkdownDescription: "Column names, for files without a header. Default: the first line of each file.",
			},
		},
	}
}
