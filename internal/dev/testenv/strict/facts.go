package strict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
)

// Facts lists a table's key, and each setting that is not a new table's
// default, in sorted lines such as "key id:S" and "tag team=a". A change that is
// still under way gives "busy". A missing table has no facts.
func (l *Layer) Facts(name string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.tables[name]
	if t == nil {
		return nil
	}
	facts := append(t.rates().facts(), "key "+t.formatKeys(t.KeySchema))
	for _, index := range t.GlobalSecondaryIndexes {
		parts := []string{"global", *index.IndexName, t.formatKeys(index.KeySchema), formatProjection(index.Projection)}
		facts = append(facts, strings.Join(append(parts, indexRates(&index).facts()...), " "))
	}
	for _, index := range t.LocalSecondaryIndexes {
		facts = append(facts, fmt.Sprintf("local %s %s %s", *index.IndexName, t.formatKeys(index.KeySchema), formatProjection(index.Projection)))
	}
	for key, value := range t.tags {
		facts = append(facts, "tag "+key+"="+value)
	}
	if t.StreamSpecification != nil {
		facts = append(facts, "stream "+string(t.StreamSpecification.StreamViewType))
	}
	if t.SSEDescription != nil {
		facts = append(facts, "kms "+aws.ToString(t.SSEDescription.KMSMasterKeyArn))
	}
	for _, replica := range t.Replicas {
		facts = append(facts, "replica "+*replica.RegionName)
	}
	for fact, holds := range map[string]bool{
		"busy":               t.busy(),
		"ttl " + t.ttl:       t.ttl != "",
		"policy " + t.policy: t.policy != "",
		"recovery":           t.recovery,
		"protected":          aws.ToBool(t.DeletionProtectionEnabled),
		"infrequent":         t.TableClassSummary != nil && t.TableClassSummary.TableClass == types.TableClassStandardInfrequentAccess,
	} {
		if holds {
			facts = append(facts, fact)
		}
	}
	slices.Sort(facts)
	return facts
}

// Compare reports how the table's Facts differ from want, which is in any order.
func (l *Layer) Compare(name string, want ...string) error {
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), l.Facts(name)); diff != "" {
		return fmt.Errorf("table %s (-want +got):\n%s", name, diff)
	}
	return nil
}

func (r rates) facts() (facts []string) {
	pair := func(name string, read, write *int64, readAbove, writeAbove int64) {
		if aws.ToInt64(read) > readAbove || aws.ToInt64(write) > writeAbove {
			facts = append(facts, fmt.Sprintf("%s %d/%d", name, aws.ToInt64(read), aws.ToInt64(write)))
		}
	}
	pair("capacity", (*r.capacity).ReadCapacityUnits, (*r.capacity).WriteCapacityUnits, 0, 0)
	if ceilings := *r.ceilings; ceilings != nil {
		pair("max", ceilings.MaxReadRequestUnits, ceilings.MaxWriteRequestUnits, 0, 0)
	}
	pair("warm", *r.warmRead, *r.warmWrite, warmReadOnDemand, warmWriteOnDemand)
	return facts
}

// formatKeys gives "a:S,b:N/c:S" for the partition key a and b, and the sort key c.
func (t *table) formatKeys(schema []types.KeySchemaElement) string {
	parts := map[types.KeyType][]string{}
	for _, key := range schema {
		for _, definition := range t.AttributeDefinitions {
			if *definition.AttributeName == *key.AttributeName {
				parts[key.KeyType] = append(parts[key.KeyType], *key.AttributeName+":"+string(definition.AttributeType))
			}
		}
	}
	return strings.TrimSuffix(strings.Join(parts[types.KeyTypeHash], ",")+"/"+strings.Join(parts[types.KeyTypeRange], ","), "/")
}

func formatProjection(projection *types.Projection) string {
	return strings.Join(append([]string{string(projection.ProjectionType)}, projection.NonKeyAttributes...), "+")
}
