package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"terraform-provider-dynamodb/internal/connect"
)

// Observe returns the present values of the declared settings, and reads no other.
func Observe(ctx context.Context, api *dynamodb.Client, found *Description, declared Spec) (Spec, error) {
	settings := found.Settings
	var err error
	if declared.TTLAttribute != "" {
		settings.TTLAttribute, err = TTLAttribute(ctx, api, settings.Name)
	}
	if err == nil && declared.Recovery != nil {
		settings.Recovery = new(false)
		*settings.Recovery, err = recoveryEnabled(ctx, api, settings.Name)
	}
	if err == nil && len(declared.Tags) > 0 {
		settings.Tags, err = listTags(ctx, api, found.ARN)
	}
	return settings.Narrow(declared), err
}

// ObserveAll returns every setting that the caller may read and the endpoint knows.
func ObserveAll(ctx context.Context, api *dynamodb.Client, found *Description) (Spec, error) {
	settings := found.Settings
	if found.Creating() {
		return settings, nil // The other calls refuse such a table.
	}
	attribute, ttlErr := TTLAttribute(ctx, api, settings.Name)
	enabled, recoveryErr := recoveryEnabled(ctx, api, settings.Name)
	tags, tagsErr := listTags(ctx, api, found.ARN)
	for _, err := range []error{ttlErr, recoveryErr, tagsErr} {
		if err != nil && !unsupported(err) && !connect.Denied(err) {
			return Spec{}, err
		}
	}
	settings.TTLAttribute, settings.Tags = attribute, tags
	if recoveryErr == nil {
		settings.Recovery = &enabled
	}
	return settings, nil
}

// Narrow keeps only the settings that declared has too.
func (s Spec) Narrow(declared Spec) Spec {
	return Spec{
		Name:           s.Name,
		Keys:           ifDeclared(declared.Keys, s.Keys),
		Throughput:     s.narrow(declared.Throughput),
		Global:         narrowIndexes(s.Global, declared.Global),
		Local:          narrowIndexes(s.Local, declared.Local),
		TTLAttribute:   ifDeclared(declared.TTLAttribute, s.TTLAttribute),
		StreamViewType: ifDeclared(declared.StreamViewType, s.StreamViewType),
		KMSKeyARN:      ifDeclared(declared.KMSKeyARN, s.KMSKeyARN),
		Class:          ifDeclared(declared.Class, s.Class),
		Recovery:       ifDeclared(declared.Recovery, s.Recovery),
		Protection:     ifDeclared(declared.Protection, s.Protection),
		Tags:           within(s.Tags, declared.Tags),
	}
}

// narrow counts a table that is warmer than declared as matching: warm
// throughput rises by itself, and never falls.
func (t Throughput) narrow(declared Throughput) Throughput {
	return Throughput{
		Capacity: ifDeclared(declared.Capacity, t.Capacity),
		Max:      Units{Read: ifDeclared(declared.Max.Read, t.Max.Read), Write: ifDeclared(declared.Max.Write, t.Max.Write)},
		Warm:     Units{Read: min(declared.Warm.Read, t.Warm.Read), Write: min(declared.Warm.Write, t.Warm.Write)},
	}
}

func narrowIndexes(found, declared map[string]Index) map[string]Index {
	narrowed := within(found, declared)
	for name, index := range narrowed {
		index.Throughput = index.narrow(declared[name].Throughput)
		narrowed[name] = index
	}
	return narrowed
}

func ifDeclared[T comparable](declared, found T) T {
	var undeclared T
	if declared == undeclared {
		return undeclared
	}
	return found
}

// LeftOut names the settings of s that differ from DynamoDB's defaults, and
// that declared does not have.
func (s Spec) LeftOut(declared Spec) (settings []string) {
	kept := s.Narrow(declared)
	for setting, leftOut := range map[string]bool{
		"provisioned capacity":   s.Capacity != kept.Capacity,
		"request ceilings":       s.Max != kept.Max,
		"TTL":                    s.TTLAttribute != kept.TTLAttribute,
		"stream":                 s.StreamViewType != kept.StreamViewType,
		"KMS key":                s.KMSKeyARN != kept.KMSKeyARN,
		"table class":            s.Class != kept.Class && s.Class != string(types.TableClassStandard),
		"point-in-time recovery": aws.ToBool(s.Recovery) != aws.ToBool(kept.Recovery),
		"deletion protection":    aws.ToBool(s.Protection) != aws.ToBool(kept.Protection),
	} {
		if leftOut {
			settings = append(settings, setting)
		}
	}
	for _, name := range slices.Concat(missingFrom(kept.Global, s.Global), missingFrom(kept.Local, s.Local)) {
		settings = append(settings, fmt.Sprintf("index %q", name))
	}
	for name, index := range kept.Global {
		if found := s.Global[name]; found.Capacity != index.Capacity || found.Max != index.Max {
			settings = append(settings, fmt.Sprintf("capacities of index %q", name))
		}
	}
	for _, key := range missingFrom(kept.Tags, s.Tags) {
		settings = append(settings, fmt.Sprintf("tag %q", key))
	}
	slices.Sort(settings)
	return settings
}

// Reached is what is managed after an update from before to want has failed:
// all that was, and each new declaration that the table now meets.
func Reached(ctx context.Context, api *dynamodb.Client, before, want Spec) Spec {
	ctx, cancel := afterInterruption(ctx)
	defer cancel()
	found, err := Describe(ctx, api, want.Name)
	if err != nil {
		return before
	}
	// What cannot be read does not count as met.
	now, _ := Observe(ctx, api, found, want)
	reached := before
	advance(&reached.Capacity, want.Capacity, now.Capacity)
	advance(&reached.Max, want.Max, now.Max)
	advance(&reached.TTLAttribute, want.TTLAttribute, now.TTLAttribute)
	advance(&reached.StreamViewType, want.StreamViewType, now.StreamViewType)
	advance(&reached.KMSKeyARN, want.KMSKeyARN, now.KMSKeyARN)
	advance(&reached.Class, want.Class, now.Class)
	if aws.ToBool(want.Recovery) && aws.ToBool(now.Recovery) {
		reached.Recovery = now.Recovery
	}
	if aws.ToBool(want.Protection) && aws.ToBool(now.Protection) {
		reached.Protection = now.Protection
	}
	maps.DeleteFunc(now.Global, func(name string, index Index) bool { return !index.SameShape(want.Global[name]) })
	maps.DeleteFunc(now.Tags, func(key, value string) bool { return value != want.Tags[key] })
	reached.Global, reached.Tags = overlay(before.Global, now.Global), overlay(before.Tags, now.Tags)
	return reached
}

func advance[T comparable](setting *T, want, now T) {
	var undeclared T
	if want != undeclared && now == want {
		*setting = now
	}
}

// within returns the entries of all whose names are in some.
func within[V any](all, some map[string]V) map[string]V {
	kept := map[string]V{}
	for name := range some {
		if value, exists := all[name]; exists {
			kept[name] = value
		}
	}
	return kept
}

// missingFrom returns the sorted names of all that some lacks.
func missingFrom[V any](some, all map[string]V) []string {
	return slices.DeleteFunc(names(all), func(name string) bool {
		_, exists := some[name]
		return exists
	})
}

func overlay[V any](base, top map[string]V) map[string]V {
	merged := map[string]V{}
	maps.Copy(merged, base)
	maps.Copy(merged, top)
	return merged
}
