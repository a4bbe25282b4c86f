package table

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
)

// Observe returns the present values of the declared settings, and reads no other.
// After an error, it still has those that could be read.
func Observe(ctx context.Context, api *dynamodb.Client, found *Description, declared Spec) (Spec, error) {
	settings, errs := found.read(ctx, api, declared)
	// A declared `kms_key_arn` may name the key that AWS manages.
	if key := settings.KMSKeyARN; declared.ManagedKey != nil && key == declared.KMSKeyARN {
		settings.ManagedKey = new(false)
	} else if declared.ManagedKey != nil {
		managed, err := isManagedKey(ctx, api, key, *declared.ManagedKey)
		settings.ManagedKey, errs = &managed, append(errs, err)
	}
	return settings.Narrow(declared), cmp.Or(errs...)
}

// ObserveAll returns every setting that the caller may read and the endpoint knows.
func ObserveAll(ctx context.Context, api *dynamodb.Client, found *Description) (Spec, error) {
	if found.Creating() {
		return found.Settings, nil // The other calls refuse such a table.
	}
	all := Spec{TTLAttribute: "any", Recovery: new(true), Policy: "any", Tags: map[string]string{"any": ""}, Replicas: map[string]Replica{}}
	for region := range found.Settings.Replicas {
		all.Replicas[region] = Replica{Recovery: new(true)}
	}
	settings, errs := found.read(ctx, api, all)
	for _, err := range errs {
		if err != nil && !unsupported(err) && !connect.Denied(err) {
			return Spec{}, err
		}
	}
	// If KMS cannot be asked, the key goes by its ARN, which is just as true.
	managed, _ := isManagedKey(ctx, api, settings.KMSKeyARN, false)
	settings.ManagedKey = &managed
	if managed {
		settings.KMSKeyARN = ""
		for region, replica := range settings.Replicas {
			settings.Replicas[region] = Replica{Recovery: replica.Recovery}
		}
	}
	return settings, nil
}

// read adds to the described settings those of wanted that take calls of their own.
// It returns the result of each call, and leaves a setting unset if its call failed.
func (d *Description) read(ctx context.Context, api *dynamodb.Client, wanted Spec) (settings Spec, errs []error) {
	settings = d.Settings
	var err error
	if wanted.TTLAttribute != "" {
		settings.TTLAttribute, err = TTLAttribute(ctx, api, settings.Name)
		errs = append(errs, err)
	}
	if wanted.Recovery != nil {
		settings.Recovery, err = recoveryEnabled(ctx, api, settings.Name)
		errs = append(errs, err)
	}
	if wanted.Policy != "" {
		settings.Policy, err = readPolicy(ctx, api, d.ARN)
		errs = append(errs, err)
	}
	if len(wanted.Tags) > 0 {
		settings.Tags, err = listTags(ctx, api, d.ARN)
		errs = append(errs, err)
	}
	settings.Replicas = maps.Clone(settings.Replicas)
	for region, replica := range settings.Replicas {
		if wanted.Replicas[region].Recovery != nil {
			replica.Recovery, err = recoveryEnabled(ctx, inRegion(api, region), settings.Name)
			settings.Replicas[region], errs = replica, append(errs, err)
		}
	}
	return settings, errs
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
	return before.advance(want, now)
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
