package table_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/dev/testenv/strict"
	"terraform-provider-dynamodb/internal/table"
)

// loaded has every setting that can change in place, apart from capacities, the AWS-managed key and replicas.
var (
	loaded = table.Spec{
		Max: table.Units{Read: 50, Write: 60}, Warm: table.Units{Write: 5000},
		Global:       map[string]table.Index{"by_a": indexOn("a"), "by_b": indexOn("b")},
		TTLAttribute: "ends", StreamViewType: "KEYS_ONLY", KMSKeyARN: kmsKey, Class: "STANDARD_INFREQUENT_ACCESS",
		Policy: policy, Recovery: new(true), Protection: new(true), Tags: map[string]string{"a": "1", "b": "2", "c": "3"},
	}
	loadedFacts = []string{
		keyFact, policyFact, "max 50/60", "warm 12000/5000", "global by_a a:S ALL", "global by_b b:S ALL",
		"ttl ends", "stream KEYS_ONLY", "kms " + kmsKey, "infrequent", "recovery", "protected", "tag a=1", "tag b=2", "tag c=3",
	}
	reads = []string{"DescribeTable", "DescribeTimeToLive", "DescribeContinuousBackups", "ListTagsOfResource", "GetResourcePolicy"}
)

func TestAllSettingsArriveAndGoInPlaceAlsoWhenRepliesAreLost(t *testing.T) {
	t.Parallel()
	for _, lost := range []bool{false, true} {
		f := newFixture(t)
		f.existing(table.Spec{})
		if lost {
			sent := map[string]bool{}
			f.fail(func(call faultproxy.Call) faultproxy.Fault {
				if first := call.Operation + call.Options; !sent[first] && !slices.Contains(reads, call.Operation) {
					sent[first] = true
					return faultproxy.LostReply
				}
				return faultproxy.None
			})
		}
		f.must(f.converge(table.Spec{}, loaded))
		f.layer.PassHours()
		f.expectFacts(loadedFacts...)

		f.proxy.TakeCalls()
		f.must(f.converge(loaded, loaded))
		f.expectOnly(reads...)

		f.must(f.converge(loaded, table.Spec{}))
		f.expectFacts(keyFact, "warm 12000/5000")
		f.Expect(keptItem)
		if lost {
			f.layer.TakeBreaches() // the SDK's second try at a call that had worked
		}
	}
}

func TestUndeclaredSettingsAreNeitherReadNorTouched(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(loaded)
	outcome, err := f.establish(table.CreateIfNotExists, table.Spec{})
	f.must(err)
	observed, err := table.Observe(t.Context(), f.api, outcome.Table, f.named(table.Spec{}))
	f.must(err)
	if !observed.Equal(f.named(table.Spec{})) {
		t.Errorf("observed %+v", observed)
	}
	f.expectOnly("DescribeTable")

	ours := table.Spec{Global: map[string]table.Index{"ours": indexOn("x")}, Tags: map[string]string{"ours": ""}}
	f.must(f.converge(table.Spec{}, ours))
	f.expectFacts(slices.Concat(loadedFacts, []string{"global ours x:S ALL", "tag ours="})...)
	f.must(f.converge(ours, table.Spec{}))
	f.expectFacts(loadedFacts...)
}

func TestBillingSwitchesCarryEveryIndex(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{Global: map[string]table.Index{"ours": indexOn("a"), "theirs": indexOn("b")}})
	provisioned := func(tableRead, indexRead int64) table.Spec {
		index := indexOn("a")
		index.Capacity = table.Units{Read: indexRead, Write: indexRead}
		return table.Spec{Capacity: table.Units{Read: tableRead, Write: 2}, Global: map[string]table.Index{"ours": index}}
	}
	f.must(f.converge(table.Spec{}, provisioned(1, 3)))
	f.expectFacts(keyFact, "capacity 1/2", "global ours a:S ALL capacity 3/3", "global theirs b:S ALL capacity 1/2")
	f.must(f.converge(provisioned(1, 3), provisioned(5, 0)))
	f.expectFacts(keyFact, "capacity 5/2", "global ours a:S ALL capacity 5/2", "global theirs b:S ALL capacity 1/2")

	capped := table.Spec{Max: table.Units{Write: 9}}
	expectError(t, f.converge(table.Spec{}, capped), "this one is provisioned")
	f.must(f.converge(provisioned(5, 0), capped))
	f.expectFacts(keyFact, "max 0/9", "global theirs b:S ALL")
}

func drawSpec(t *rapid.T) table.Spec {
	rate := func(choices ...int64) table.Units {
		return table.Units{Read: rapid.SampledFrom(choices).Draw(t, "read"), Write: rapid.SampledFrom(choices).Draw(t, "write")}
	}
	provisioned := rapid.Bool().Draw(t, "provisioned")
	rates := func() table.Throughput {
		if provisioned {
			return table.Throughput{Capacity: rate(1, 2), Warm: rate(0, 1, 13_000)}
		}
		return table.Throughput{Max: rate(0, 7, 8), Warm: rate(0, 1, 13_000)}
	}
	spec := table.Spec{
		Throughput:     rates(),
		Global:         map[string]table.Index{},
		StreamViewType: rapid.SampledFrom([]string{"", "KEYS_ONLY", "NEW_IMAGE"}).Draw(t, "stream"),
		KMSKeyARN:      rapid.SampledFrom([]string{"", kmsKey, kmsKey + "2"}).Draw(t, "key"),
		Policy:         rapid.SampledFrom([]string{"", policy, strings.Replace(policy, "Allow", "Deny", 1)}).Draw(t, "policy"),
		Recovery:       rapid.Ptr(rapid.Bool(), true).Draw(t, "recovery"),
		Protection:     rapid.Ptr(rapid.Bool(), true).Draw(t, "protection"),
		Tags:           rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]string{"", "x"})).Draw(t, "tags"),
	}
	if spec.KMSKeyARN == "" {
		spec.ManagedKey = rapid.Ptr(rapid.Bool(), true).Draw(t, "managed key")
	}
	for name, attribute := range rapid.MapOf(rapid.SampledFrom([]string{"one", "two"}), rapid.SampledFrom([]string{"a", "b"})).Draw(t, "indexes") {
		spec.Global[name] = indexOn(attribute)
	}
	for _, name := range []string{"one", "two"} {
		if index, declared := spec.Global[name]; declared {
			index.Throughput = rates()
			spec.Global[name] = index
		}
	}
	return spec
}

func TestAnyDeclarationConvergesToAnyOther(t *testing.T) {
	t.Parallel()
	for seed := range 24 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			f, specs := newFixture(t), rapid.Custom(drawSpec)
			before, want := f.named(specs.Example(2*seed)), f.named(specs.Example(2*seed+1))
			f.existing(before)
			f.must(f.converge(before, want))
			found, err := table.ObserveAll(t.Context(), f.api, f.describe())
			f.must(err)
			if !found.Narrow(want).Equal(want) || found.LeftOut(want) != nil {
				t.Errorf("from %+v\nto %+v\ngave %+v", before, want, found)
			}
		})
	}
}

func TestChangeWaitsForABackfillThatRunsWhileTheTableIsActive(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	f.must(f.converge(table.Spec{}, table.Spec{Global: map[string]table.Index{"by_a": indexOn("a")}}))
	f.expectFacts(keyFact, "global by_a a:S ALL") // and not busy

	_, err := f.api.UpdateTable(t.Context(), &dynamodb.UpdateTableInput{TableName: &f.Name, SSESpecification: &types.SSESpecification{Enabled: new(true), KMSMasterKeyId: new(kmsKey)}})
	f.must(err)
	f.must(f.converge(table.Spec{}, table.Spec{Global: map[string]table.Index{"by_b": indexOn("b")}}))
	f.expectFacts(keyFact, "global by_a a:S ALL", "global by_b b:S ALL", "kms "+kmsKey)
}

func TestAnIndexThatIsBeingFilledGetsMoreCapacityOrIsRemovedAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	slow := table.Spec{Capacity: table.Units{Read: 1, Write: 1}}
	f.existing(slow)
	f.layer.Hold(f.Name)
	ctx, interrupt := context.WithCancel(t.Context())
	f.before(4, "DescribeTable", interrupt)
	slow.Global = map[string]table.Index{"by_a": indexOn("a")}
	_, err := table.Converge(ctx, f.api, f.describe(), table.Spec{}, f.named(slow))
	expectError(t, err, `stopped waiting for index "by_a"`)

	index, fast := indexOn("a"), slow
	index.Capacity = table.Units{Read: 1, Write: 900}
	fast.Global, fast.Class = map[string]table.Index{"by_a": index}, "STANDARD_INFREQUENT_ACCESS"
	ctx, interrupt = context.WithCancel(t.Context())
	f.before(9, "DescribeTable", interrupt)
	_, err = table.Converge(ctx, f.api, f.describe(), slow, f.named(fast))
	expectError(t, err, "`table_class`") // That one has to wait.
	f.expectFacts(keyFact, "busy", "capacity 1/1", "global by_a a:S ALL capacity 1/900")

	f.must(f.converge(fast, table.Spec{Throughput: slow.Throughput}))
	f.expectFacts(keyFact, "capacity 1/1")
}

func TestOneStaleDescriptionThatComesLateIsWaitedOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	f.before(4, "DescribeTable", func() {
		time.Sleep(table.ReadLag)
		f.layer.LagOnce(f.Name)
	})
	f.must(f.converge(table.Spec{}, table.Spec{Global: map[string]table.Index{"by_a": indexOn("a")}}))
	f.expectFacts(keyFact, "global by_a a:S ALL")
}

func TestTheManagedKeyIsToldFromACustomersByAskingKMS(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	managed, unmanaged, managedARN := table.Spec{ManagedKey: new(true)}, table.Spec{ManagedKey: new(false)}, strict.ManagedKey(testenv.Region)
	expectObserved := func(want bool) {
		t.Helper()
		found, err := table.Observe(t.Context(), f.api, f.describe(), managed)
		if err != nil || *found.ManagedKey != want {
			t.Fatalf("got %+v and error %v, want the managed key: %t", found, err, want)
		}
	}
	f.existing(table.Spec{KMSKeyARN: kmsKey})
	expectObserved(false)
	f.must(f.converge(table.Spec{}, unmanaged))
	f.expectFacts(keyFact, "kms "+kmsKey)
	f.must(f.converge(table.Spec{}, managed))
	f.expectFacts(keyFact, "kms "+managedARN)
	expectObserved(true)

	f.proxy.TakeCalls()
	f.must(f.converge(table.Spec{KMSKeyARN: managedARN}, managed))
	f.expectOnly(reads...) // Each change of the key counts against a daily quota.

	f.layer.DenyKMS()
	expectError(t, f.converge(managed, managed), "kms:DescribeKey")
	all, err := table.ObserveAll(t.Context(), f.api, f.describe())
	if err != nil || all.KMSKeyARN != managedARN {
		t.Errorf("without KMS, an import gives %+v and error %v", all, err)
	}
}

func TestRenamingTheTTLAttributeExplainsTheCooldownAndFinishesLater(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before, want := table.Spec{TTLAttribute: "old"}, table.Spec{TTLAttribute: "new", StreamViewType: "KEYS_ONLY"}
	f.existing(before)
	expectError(t, f.converge(before, want), "one change of `ttl_attribute` an hour", "apply again later")
	f.layer.TakeBreaches()
	f.expectFacts(keyFact, "stream KEYS_ONLY")
	f.layer.PassHours()
	f.must(f.converge(before, want))
	f.expectFacts(keyFact, "stream KEYS_ONLY", "ttl new")
}

func TestLimitThatLastsForDaysFailsAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{})
	infrequent := table.Spec{Class: "STANDARD_INFREQUENT_ACCESS"}
	f.must(errors.Join(f.converge(table.Spec{}, infrequent), f.converge(infrequent, table.Spec{})))
	f.proxy.TakeCalls()
	expectError(t, f.converge(table.Spec{}, infrequent), "`table_class`", "2 times in 30 day")
	if tries := len(f.proxy.Calls().Of("UpdateTable")); tries != 1 {
		t.Errorf("the update was sent %d times", tries)
	}
}

func TestIndexThatAnEmulatorIgnoresEndsTheWait(t *testing.T) {
	t.Parallel()
	api := testenv.Client(testenv.Dynalite(t))
	want := table.Spec{Name: testenv.TableName(t), Keys: keyedByID, Capacity: table.Units{Read: 1, Write: 1}, StreamViewType: "KEYS_ONLY"}
	created, err := table.Establish(t.Context(), api, table.Create, want, nil)
	if err != nil || !slices.Equal(created.Ignored, []string{"`stream_view_type`"}) {
		t.Fatalf("got %+v and error %v", created, err)
	}
	want.StreamViewType, want.Global = "", map[string]table.Index{"by_a": indexOn("a")}
	updated, err := table.Converge(t.Context(), api, created.Table, table.Spec{}, want)
	if err != nil || !slices.Equal(updated.Ignored, []string{`index "by_a"`}) {
		t.Errorf("got %+v and error %v", updated, err)
	}
}

func TestChangeThatAnIdleTableKeepsRefusingEndsTheWait(t *testing.T) {
	t.Parallel()
	api := testenv.Client(testenv.Moto(t))
	before := table.Spec{Name: testenv.TableName(t), Keys: keyedByID, StreamViewType: "KEYS_ONLY"}
	created, err := table.Establish(t.Context(), api, table.Create, before, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := before
	want.StreamViewType = "NEW_IMAGE"
	_, err = table.Converge(t.Context(), api, created.Table, before, want)
	expectError(t, err, "`stream_view_type`", "no work under way", "Cannot enable stream")
}

func TestFailedUpdateManagesWhatItReachedAndNothingMore(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.existing(table.Spec{TTLAttribute: "theirs", StreamViewType: "KEYS_ONLY"})
	before := f.named(table.Spec{StreamViewType: "KEYS_ONLY"})
	want := f.named(table.Spec{Global: map[string]table.Index{"by_a": indexOn("a")}, Tags: map[string]string{"a": "1"}, TTLAttribute: "ours"})
	f.fail(faultproxy.On(faultproxy.AccessDenied, "UpdateTimeToLive"))
	expectError(t, f.converge(before, want), "AccessDenied")

	f.must(f.converge(table.Reached(t.Context(), f.api, before, want), before))
	f.expectFacts(keyFact, "stream KEYS_ONLY", "ttl theirs")
}

func TestSurveyPassesOverWhatIsDeniedButNotOverAFailure(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	found := f.existing(loaded)
	f.fail(faultproxy.On(faultproxy.AccessDenied, "DescribeContinuousBackups", "ListTagsOfResource"))
	settings, err := table.ObserveAll(t.Context(), f.api, found)
	f.must(err)
	if settings.TTLAttribute != "ends" || settings.Recovery != nil || settings.Tags != nil {
		t.Errorf("got %+v", settings)
	}
	_, err = table.Observe(t.Context(), f.api, found, loaded)
	expectError(t, err, "AccessDenied")

	f.fail(faultproxy.On(faultproxy.InternalError, "DescribeTimeToLive"))
	_, err = table.ObserveAll(t.Context(), f.api, found)
	expectError(t, err, "InternalServerError")
}
