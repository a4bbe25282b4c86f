package export

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"terraform-provider-dynamodb/internal/item"
)

func TestTheSorterHoldsLittleAndLosesNothing(t *testing.T) {
	const count, inRun, fanIn = 3000, 10, 4
	s := &sorter{runBytes: inRun * recordOverhead, fanIn: fanIn}
	defer s.close()
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
		if err := s.add(t.Context(), record{item.Int(int64(n/7 - 100)), item.Int(int64(n % 7 * 5)), strconv.Itoa(n)}); err != nil {
			t.Fatal(err)
		}
		// Three hundred runs make five levels.
		if len(s.held) > inRun || len(s.runs) > 5*(fanIn-1) {
			t.Fatalf("it holds %d records and %d runs", len(s.held), len(s.runs))
		}
	}
	var got, want []string
	err := s.each(t.Context(), func(r record) error {
		got = append(got, r.text)
		return nil
	})
	for n := range count {
		want = append(want, strconv.Itoa(n))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d records, %v: %.20v", len(got), err, got)
	}
}
