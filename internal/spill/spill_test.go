package spill_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/spill"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachBucketGivesItsRecordsBackInOrder(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), make([][]string, 4)
	buckets, err := spill.NewBuckets(len(want))
	must(t, err)
	defer buckets.Close()
	for i := range 3000 {
		number, length := random.IntN(len(want)-1), random.IntN(200)
		if i%500 == 0 {
			length = 400 << 10
		}
		record := strings.Repeat(string(rune('a'+i%26)), length)
		want[number] = append(want[number], record)
		must(t, buckets.Add(number, []byte(record)))
	}
	for number := range want {
		var got []string
		must(t, buckets.Each(number, func(record string) error {
			got = append(got, record)
			return nil
		}))
		if !slices.Equal(got, want[number]) {
			t.Errorf("bucket %d has %d records, which are not the %d that it was given", number, len(got), len(want[number]))
		}
	}
}

func TestAHashSetHasWhatWasAddedAndNothingElse(t *testing.T) {
	set, err := spill.NewHashSet()
	must(t, err)
	// The calls end before, at and after the end of a page.
	end := 1
	for _, count := range []int{0, 1, 255, 100, 700} {
		var hashes []uint64
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
			hashes = append(hashes, uint64(2*(end+i)))
		}
		must(t, set.Add(hashes))
		end += count
		for hash := range 2*end + 3 {
			got, err := set.Has(uint64(hash))
			must(t, err)
			if want := hash%2 == 0 && hash >= 2 && hash < 2*end; got != want {
				t.Fatalf("with %d hashes, Has(%d) is %t", end-1, hash, got)
			}
		}
	}
}
