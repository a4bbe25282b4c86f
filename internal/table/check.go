package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/item"
)

// DynamoDB's limits on a table's definition. The number of global indexes is
// left to the service, as that quota can be raised.
const (
	maxLocalIndexes   = 5
	maxProjectedNames = 100
	maxTags           = 50
	maxTagKeyLength   = 128
	maxTagValueLength = 256
)

// Check reports what DynamoDB would refuse in a declaration's keys, indexes and
// rates. It matters most to a replacement, which creates only after it has dropped.
func (s Spec) Check() error {
	var faults []error
	if s.Keys.Partition.Name == s.Keys.Sort.Name {
		faults = append(faults, errors.New("`partition_key` and `sort_key` must be different attributes"))
	}
	if s.Capacity.IsSet() && s.hasCeilings() {
		faults = append(faults, errors.New("`max_read_request_units` and `max_write_request_units` are for on-demand tables; remove them, or `read_capacity` and `write_capacity`"))
	}
	if len(s.Local) > maxLocalIndexes {
		faults = append(faults, fmt.Errorf("`local_secondary_indexes` has %d indexes, and DynamoDB allows %d", len(s.Local), maxLocalIndexes))
	}
	projected := 0
	for _, name := range names(s.Global) {
		faults = append(faults, inMap("global_secondary_indexes", name, s.checkGlobal(name)))
		projected += len(s.Global[name].NonKey)
	}
	for _, name := range names(s.Local) {
		faults = append(faults, inMap("local_secondary_indexes", name, s.checkLocal(s.Local[name])))
		projected += len(s.Local[name].NonKey)
	}
	if projected > maxProjectedNames {
		faults = append(faults, fmt.Errorf("the indexes have %d `non_key_attributes` in all, and DynamoDB allows %d", projected, maxProjectedNames))
	}
	return errors.Join(append(faults, checkKinds(s.keyAttrs()))...)
}

// CheckEncryption reports what DynamoDB would refuse in the KMS keys of a table and its replicas.
func (s Spec) CheckEncryption() error {
	if s.KMSKeyARN != "" && aws.ToBool(s.ManagedKey) {
		return errors.New("a table has one key; remove `kms_key_arn` or `aws_managed_key`")
	}
	for _, region := range s.Regions() {
		key := s.Replicas[region].KMSKeyARN
		if (key == "") != (s.KMSKeyARN == "") {
			return fmt.Errorf("replicas[%q]: either the table and every replica have a `kms_key_arn`, or none has", region)
		}
		if err := checkKeyRegion(key, region); err != nil {
			return inMap("replicas", region, err)
		}
	}
	return nil
}

func checkKeyRegion(key, region string) error {
	if home := HomeOf(key); home.Differs(Home{Region: region}) {
		return fmt.Errorf("`kms_key_arn` is a key in %s, and must be one in %s", home.Region, region)
	}
	return nil
}

// CheckIn reports what DynamoDB would refuse in this region. Some rules hold only for a table that is new.
func (s Spec) CheckIn(region string, isNew bool) error {
	if _, own := s.Replicas[region]; own {
		return fmt.Errorf("`replicas` has %s, which is the table's own region; list only the others", region)
	}
	if !isNew {
		return nil
	}
	if len(s.Replicas) > 0 && s.Capacity.IsSet() {
		return errors.New("a provisioned table takes `replicas` only once it has auto scaling; create it on demand, or add the replicas in a later apply")
	}
	return checkKeyRegion(s.KMSKeyARN, region)
}

func inMap(argument, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s[%q]: %w", argument, name, err)
}

func (s Spec) checkGlobal(name string) error {
	if _, taken := s.Local[name]; taken {
		return errors.New("a local index has the same name")
	}
	if s.Global[name].Capacity.IsSet() && !s.Capacity.IsSet() {
		return errors.New("an index has a capacity only if its table has; set the table's `read_capacity` and `write_capacity`")
	}
	return s.Global[name].check()
}

func (s Spec) checkLocal(index Index) error {
	if s.Keys.Sort.Name == "" {
		return errors.New("a local index needs a table with a `sort_key`")
	}
	if !slices.Equal(index.Keys.Partition, s.primary().Partition) {
		return errors.New("a local index shares the table's `partition_key`; leave it out, or make the index global")
	}
	return index.check()
}

func (x Index) check() error {
	if includes := x.Projection == string(types.ProjectionTypeInclude); includes != (len(x.NonKey) > 0) {
		return errors.New("`non_key_attributes` and `projection_type = \"INCLUDE\"` go together")
	}
	seen := map[string]bool{}
	for _, attr := range slices.Concat(x.Keys.Partition, x.Keys.Sort) {
		if seen[attr.Name] {
			return fmt.Errorf("%q is in the index's key twice", attr.Name)
		}
		seen[attr.Name] = true
	}
	return nil
}

func checkKinds(attrs []item.KeyAttr) error {
	kinds := map[string]item.Kind{}
	for _, attr := range attrs {
		if kind, seen := kinds[attr.Name]; seen && kind != attr.Kind {
			return fmt.Errorf("%q has `type` %s in one key and %s in another (the default is S)", attr.Name, kind.Tag(), attr.Kind.Tag())
		}
		kinds[attr.Name] = attr.Kind
	}
	return nil
}

var notInTags = regexp.MustCompile(`[^\pL\pN\pZ\s+\-=._:/@]`)

// CheckTags reports why DynamoDB would refuse the tags.
func CheckTags(tags map[string]string) error {
	if len(tags) > maxTags {
		return fmt.Errorf("`tags` and the provider's `default_tags` come to %d tags, and DynamoDB allows %d", len(tags), maxTags)
	}
	for _, key := range names(tags) {
		switch {
		case strings.HasPrefix(key, reservedTagPrefix):
			return fmt.Errorf("tag %q: keys that start with %q are reserved", key, reservedTagPrefix)
		case key == "" || utf8.RuneCountInString(key) > maxTagKeyLength:
			return fmt.Errorf("tag %q: a key has 1 to %d characters", key, maxTagKeyLength)
		case utf8.RuneCountInString(tags[key]) > maxTagValueLength:
			return fmt.Errorf("tag %q: a value has at most %d characters", key, maxTagValueLength)
		}
		if refused := notInTags.FindString(key + tags[key]); refused != "" {
			return fmt.Errorf("tag %q has %q, and DynamoDB takes only letters, digits, white space and + - = . _ : / @", key, refused)
		}
	}
	return nil
}
