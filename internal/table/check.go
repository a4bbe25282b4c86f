package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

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
		faults = append(faults, inIndex("global_secondary_indexes", name, s.checkGlobal(name)))
		projected += len(s.Global[name].NonKey)
	}
	for _, name := range names(s.Local) {
		faults = append(faults, inIndex("local_secondary_indexes", name, s.checkLocal(s.Local[name])))
		projected += len(s.Local[name].NonKey)
	}
	if projected > maxProjectedNames {
		faults = append(faults, fmt.Errorf("the indexes have %d `non_key_attributes` in all, and DynamoDB allows %d", projected, maxProjectedNames))
	}
	return errors.Join(append(faults, checkKinds(s.keyAttrs()))...)
}

func inIndex(argument, name string, err error) error {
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
	}
	return nil
}
