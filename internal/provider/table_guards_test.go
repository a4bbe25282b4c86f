package provider_test

import (
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/faultproxy"
	"terraform-provider-dynamodb/internal/table"
)

const (
	otherKey    = `partition_key = { name = "sku" }`
	keep        = "delete_on_destroy = false"
	discard     = "delete_on_destroy = true"
	createFirst = "lifecycle { create_before_destroy = true }"
	replaceFlag = "-replace=" + tableAddress
)

func TestDropActionsWarnAndRunOnlyOnCreationOrReplacement(t *testing.T) {
	t.Parallel()
	for name, cli := range testenv.CLIs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newTableFixtureWith(t, cli).withExisting()
			named := dropWarning + ` "` + f.table.Name + `", which has items`
			f.apply(idKey, onTable("drop_and_create"), `triggers = { run = 1 }`).Expect(named)
			f.table.Expect()
			f.expectDeleteOnDestroy(false)

			f.putItem()
			f.apply(idKey, onTable("drop_if_exists_and_create"), `triggers = { run = 1 }`).ExpectNo(dropWarning)
			f.table.Expect(keptItem)
			f.expectDeleteOnDestroy(false)

			f.apply(idKey, onTable("drop_if_exists_and_create"), `triggers = { run = 2 }`).Expect(named)
			f.table.Expect()
			f.expectDeleteOnDestroy(true)

			// The replacement's own first half removes the table that drop_and_create needs.
			f.apply(idKey, onTable("drop_and_create"), `triggers = { run = 3 }`, discard).ExpectNo(dropWarning)
			f.putItem()
			f.apply(idKey, discard)
			f.table.Expect(keptItem)
			f.Destroy().Expect(named)
			f.table.expectFacts()
		})
	}
}

func TestDeleteOnDestroyFollowsWhoMadeTheTable(t *testing.T) {
	t.Parallel()
	t.Run("adopted", func(t *testing.T) {
		t.Parallel()
		f := newTableFixture(t).withExisting()
		f.configure(idKey)
		f.ApplyFails().Expect(`Cannot create table "`+f.table.Name+`"`, "import it")
		f.apply(idKey, onTable("create_if_not_exists"))
		f.expectDeleteOnDestroy(false)
		f.apply(idKey, discard)
		f.apply(idKey)
		f.Destroy().ExpectNo(dropWarning)
		f.table.Expect(keptItem)
	})
	t.Run("made", func(t *testing.T) {
		t.Parallel()
		f := newTableFixture(t)
		f.apply(idKey, onTable("create_if_not_exists"))
		f.expectDeleteOnDestroy(true)
		f.apply(onTable("none"))
		f.expectDeleteOnDestroy(false)
		f.apply(idKey)
		f.Destroy()
		f.table.expectFacts("key id:S")
	})
}

func TestReplacementThatIsBoundToFailIsAPlanError(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, keep)
	refused := `Cannot replace table "` + f.table.Name + `"`
	f.MustFail("plan", replaceFlag).Expect(refused, "`delete_on_destroy = true`")
	f.configure(otherKey, discard)
	f.MustFail("plan").Expect(refused, "in the new one's way")
	f.configure(otherKey, onTable("create_if_not_exists"))
	f.MustFail("plan").Expect(refused, `key is "id" (S)`)

	f.apply(onTable("none"), discard)
	f.MustFail("plan", replaceFlag).Expect(refused, "creates no other")
	f.configure(otherKey, keep)
	f.MustFail("plan").Expect(refused, "still true in state")
}

func TestProtectedTableIsNeverDropped(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.MustRun("plan", "-destroy", "-out="+testenv.PlanFile)
	f.table.changeOutside(table.Spec{}, table.Spec{Protection: new(true)})
	f.ApplyFails(testenv.PlanFile).Expect(`Cannot delete table`, "deletion protection")
	f.MustFail("plan", "-destroy").Expect(`Cannot drop table`, "`deletion_protection = false` on its own first").ExpectNo(destroyAdvice)
	f.configure(otherKey, "deletion_protection = false")
	f.MustFail("plan").Expect(`Cannot drop table`)
	f.table.expectFacts("key id:S", "protected")
}

func TestDestroySparesANewerTableOfTheSameName(t *testing.T) {
	t.Parallel()
	recreated := func(t *testing.T) *tableFixture {
		t.Helper()
		f := newTableFixture(t)
		f.apply(idKey)
		f.table.Drop()
		return f.withExisting()
	}
	t.Run("seen by the refresh", func(t *testing.T) {
		t.Parallel()
		f := recreated(t)
		f.ExpectEmptyPlan().Expect("re-created outside")
		f.Destroy().ExpectNo(dropWarning)
		f.table.Expect(keptItem)
	})
	t.Run("with other keys", func(t *testing.T) {
		t.Parallel()
		f := newTableFixture(t)
		f.apply(otherKey)
		f.table.Drop()
		f.withExisting().ApplyFails().Expect("re-created outside", "already exists")
		f.Destroy()
		f.table.Expect(keptItem)
	})
	t.Run("without a refresh", func(t *testing.T) {
		t.Parallel()
		f := recreated(t)
		f.configure(idKey, `stream_view_type = "KEYS_ONLY"`)
		f.ApplyFails("-refresh=false").Expect("Another table has taken the name")
		f.Destroy("-refresh=false").Expect("was not deleted").ExpectNo(dropWarning)
		f.table.expectFacts("key id:S")
	})
}

func TestCreateBeforeDestroyKeepsWhatItAdoptedOrMade(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, onTable("create_if_not_exists"), createFirst)
	f.putItem()
	f.Apply(replaceFlag).Expect("adopted it in this apply")
	f.table.Expect(keptItem)

	f.apply(idKey, onTable("drop_if_exists_and_create"), createFirst, discard)
	f.apply(otherKey, onTable("drop_if_exists_and_create"), createFirst, discard).ExpectNo("was not deleted")
	f.table.expectFacts("key sku:S")
}

func TestPlanWarnsOfATaintAndOfATableThatItMayNotScan(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, onTable("create_if_not_exists"))
	f.putItem()
	f.MustRun("taint", tableAddress)
	f.MustRun("plan").Expect("This plan may drop table")
	f.configure(idKey)
	f.MustRun("plan").Expect(dropWarning, "which has items")
	f.table.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "Scan")})
	f.MustRun("plan").Expect(dropWarning, "cannot be checked")
}

func TestDeniedRefreshKeepsTheTableInState(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, onTable("create_if_not_exists"))
	f.table.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "DescribeTable")})
	f.ApplyFails().Expect("Cannot read table", "AccessDenied", destroyAdvice)
	f.expectDeleteOnDestroy(true)
}

func TestFailedCreateIsFinishedByTheNextApply(t *testing.T) {
	t.Parallel()
	denied := faultproxy.Faults{Hook: faultproxy.On(faultproxy.AccessDenied, "UpdateTimeToLive")}
	t.Run("made", func(t *testing.T) {
		t.Parallel()
		f := newTableFixture(t)
		f.configure(idKey, keep, `ttl_attribute = "ends"`, "deletion_protection = true")
		f.table.proxy.Set(denied)
		f.ApplyFails().Expect("`ttl_attribute`", "tainted")
		f.table.proxy.Set(faultproxy.Faults{})
		f.Apply()
		f.table.expectFacts("key id:S", "ttl ends", "protected")
		f.expectDeleteOnDestroy(false)
	})
	t.Run("adopted", func(t *testing.T) {
		t.Parallel()
		f := newTableFixture(t).withExisting()
		f.configure(idKey, discard, onTable("create_if_not_exists"), `ttl_attribute = "ends"`)
		f.table.proxy.Set(denied)
		f.ApplyFails().ExpectNo("tainted")
		f.table.proxy.Set(faultproxy.Faults{})
		f.Apply()
		f.table.expectFacts("key id:S", "ttl ends")
		f.table.Expect(keptItem)
	})
}

func TestPlanWarnsThatANewTTLAttributeTakesTwoApplies(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey, `ttl_attribute = "old"`)
	f.configure(idKey, `ttl_attribute = "new"`)
	f.MustRun("plan").Expect("needs two applies")
}

func TestTimedOutUpdateStillTracksTheIndexThatItAdded(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	f.apply(idKey)
	f.table.proxy.Set(faultproxy.Faults{Hook: faultproxy.On(faultproxy.Stall, "UpdateTimeToLive")})
	f.configure(idKey, `global_secondary_indexes = { by_a = { partition_key = { name = "a" } } }`, `ttl_attribute = "ends"`, `timeouts { update = "4s" }`)
	f.ApplyFails().Expect("Cannot update table", "the 4s of `timeouts.update` ran out")
	f.table.expectFacts("key id:S", "global by_a a:S ALL")
	f.apply(idKey)
	f.table.expectFacts("key id:S")
}

func TestS3ImportRunsOnlyAtCreationAndNeverLeavesHalfATable(t *testing.T) {
	t.Parallel()
	f := newTableFixture(t)
	const row = `{"Item":{"id":{"S":"kept"}}}`
	f.table.layer.FillBucket("seeds", "v1/rows", row, "not a row")
	f.configure(idKey, keep, onTable("create_if_not_exists"), `import_from_s3 = {
		bucket = "seeds", key_prefix = "v1/", bucket_owner = "111122223333", format = "CSV", compression = "GZIP", csv_delimiter = ";", csv_header = ["id", "v"]
	}`)
	f.ApplyFails().Expect("1 rejected", "ItemValidationError")
	request := f.table.proxy.Calls().Of("ImportTable")[0].Options
	for _, argument := range []string{
		`"S3KeyPrefix":"v1/"`, `"S3BucketOwner":"111122223333"`, `"InputFormat":"CSV"`, `"InputCompressionType":"GZIP"`, `"Delimiter":";"`, `"HeaderList":["id","v"]`,
	} {
		if !strings.Contains(request, argument) {
			t.Errorf("want %s in %s", argument, request)
		}
	}

	f.table.layer.FillBucket("seeds", "v1/rows", row, `{"Item":{"id":{"S":"mended"}}}`)
	f.Apply()
	f.apply(idKey, keep, onTable("create_if_not_exists"), `import_from_s3 = { bucket = "absent", format = "ION" }`)
	f.table.Expect(keptItem, `{"id":"mended"}`)
}
