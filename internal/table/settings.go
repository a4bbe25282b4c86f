package table

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// simpleSettings lists the fields of Spec that are declared as a whole or not at all.
// The functions in this file take them from here, and spell out only the other fields.
var simpleSettings = []setting{
	exactSetting("provisioned capacity", func(s *Spec) *Units { return &s.Capacity }, Units{}),
	exactSetting("request ceilings", func(s *Spec) *int64 { return &s.Max.Read }, 0),
	exactSetting("request ceilings", func(s *Spec) *int64 { return &s.Max.Write }, 0),
	exactSetting("TTL", func(s *Spec) *string { return &s.TTLAttribute }, ""),
	exactSetting("stream", func(s *Spec) *string { return &s.StreamViewType }, ""),
	exactSetting("KMS key", func(s *Spec) *string { return &s.KMSKeyARN }, ""),
	exactSetting("table class", func(s *Spec) *string { return &s.Class }, string(types.TableClassStandard)),
	newSetting("AWS-managed key", func(s *Spec) **bool { return &s.ManagedKey }, new(false), sameSwitch),
	newSetting("point-in-time recovery", func(s *Spec) **bool { return &s.Recovery }, new(false), sameSwitch),
	newSetting("deletion protection", func(s *Spec) **bool { return &s.Protection }, new(false), sameSwitch),
	newSetting("resource policy", func(s *Spec) *string { return &s.Policy }, "", SamePolicy),
}

// setting gives access to one field of a Spec, whatever its type.
type setting struct {
	name      string
	isSet     func(Spec) bool
	isDefault func(Spec) bool
	agree     func(a, b Spec) bool
	copy      func(to *Spec, from Spec)
}

// newSetting takes the value that DynamoDB gives a new table.
func newSetting[T comparable](name string, field func(*Spec) *T, initial T, same func(a, b T) bool) setting {
	var unset T
	return setting{
		name:      name,
		isSet:     func(s Spec) bool { return *field(&s) != unset },
		isDefault: func(s Spec) bool { return same(*field(&s), initial) },
		agree:     func(a, b Spec) bool { return same(*field(&a), *field(&b)) },
		copy:      func(to *Spec, from Spec) { *field(to) = *field(&from) },
	}
}

func exactSetting[T comparable](name string, field func(*Spec) *T, initial T) setting {
	return newSetting(name, field, initial, func(a, b T) bool { return a == b })
}

func sameSwitch(a, b *bool) bool { return a == b || (a != nil && b != nil && *a == *b) }

// Equal reports whether both hold the same settings.
func (s Spec) Equal(other Spec) bool {
	return s.Name == other.Name && s.Keys == other.Keys && s.Warm == other.Warm &&
		maps.EqualFunc(s.Global, other.Global, Index.Equal) && maps.EqualFunc(s.Local, other.Local, Index.Equal) &&
		maps.EqualFunc(s.Replicas, other.Replicas, Replica.equal) && maps.Equal(s.Tags, other.Tags) &&
		!slices.ContainsFunc(simpleSettings, func(each setting) bool { return !each.agree(s, other) })
}

// Narrow keeps only the settings that declared has too.
func (s Spec) Narrow(declared Spec) Spec {
	kept := Spec{
		Name:       s.Name,
		Keys:       ifDeclared(declared.Keys, s.Keys),
		Throughput: s.narrow(declared.Throughput),
		Global:     narrowEach(s.Global, declared.Global, Index.narrow),
		Local:      narrowEach(s.Local, declared.Local, Index.narrow),
		Replicas:   narrowEach(s.Replicas, declared.Replicas, Replica.narrow),
		Tags:       within(s.Tags, declared.Tags),
	}
	for _, each := range simpleSettings {
		if each.isSet(declared) {
			each.copy(&kept, s)
		}
	}
	return kept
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

func (x Index) narrow(declared Index) Index {
	x.Throughput = x.Throughput.narrow(declared.Throughput)
	return x
}

func (r Replica) narrow(declared Replica) Replica {
	return Replica{KMSKeyARN: ifDeclared(declared.KMSKeyARN, r.KMSKeyARN), Recovery: ifDeclared(declared.Recovery, r.Recovery)}
}

func narrowEach[V any](found, declared map[string]V, narrow func(found, declared V) V) map[string]V {
	narrowed := within(found, declared)
	for name, value := range narrowed {
		narrowed[name] = narrow(value, declared[name])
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
	for _, each := range simpleSettings {
		if each.isSet(s) && !each.isDefault(s) && !each.isSet(declared) {
			settings = append(settings, each.name)
		}
	}
	kept := s.Narrow(declared)
	for _, name := range slices.Concat(missingFrom(kept.Global, s.Global), missingFrom(kept.Local, s.Local)) {
		settings = append(settings, fmt.Sprintf("index %q", name))
	}
	for name, index := range kept.Global {
		if found := s.Global[name]; found.Capacity != index.Capacity || found.Max != index.Max {
			settings = append(settings, fmt.Sprintf("capacities of index %q", name))
		}
	}
	for _, region := range missingFrom(kept.Replicas, s.Replicas) {
		settings = append(settings, replicaName(region))
	}
	for region, replica := range kept.Replicas {
		if found := s.Replicas[region]; found.KMSKeyARN != replica.KMSKeyARN || aws.ToBool(found.Recovery) != aws.ToBool(replica.Recovery) {
			settings = append(settings, "settings of "+replicaName(region))
		}
	}
	for _, key := range missingFrom(kept.Tags, s.Tags) {
		settings = append(settings, fmt.Sprintf("tag %q", key))
	}
	slices.Sort(settings)
	return slices.Compact(settings)
}

// advance adds to the managed settings s each declaration of want that now meets.
func (s Spec) advance(want, now Spec) Spec {
	for _, each := range simpleSettings {
		if each.isSet(want) && each.agree(want, now) {
			each.copy(&s, want)
		}
	}
	maps.DeleteFunc(now.Global, func(name string, index Index) bool { return !index.SameShape(want.Global[name]) })
	maps.DeleteFunc(now.Tags, func(key, value string) bool { return value != want.Tags[key] })
	s.Global, s.Tags = overlay(s.Global, now.Global), overlay(s.Tags, now.Tags)
	s.Replicas = overlay(now.Replicas, s.Replicas)
	return s
}
