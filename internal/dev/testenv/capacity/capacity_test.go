package capacity

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLimitsGiveOneSecondOfBurstAndThenTheirRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter := NewMeter(Limits{WriteUnits: 10, PartitionWriteUnits: 4})
		expect := func(partition string, units float64, want int) {
			t.Helper()
			got := 0
			for got < 100 && meter.Write("t", partition, units) {
				got++
			}
			if got != want {
				t.Errorf("%d writes of %v units fit under %q, want %d", got, units, partition, want)
			}
		}
		expect("a", 1, 4)
		expect("b", 1, 4)
		expect("c", 1, 2)
		time.Sleep(500 * time.Millisecond)
		expect("a", 1, 2)
		time.Sleep(time.Minute)
		expect("a", 30, 1)
		time.Sleep(2 * time.Second)
		expect("b", 1, 0)
		if !meter.Read("t", "a", 1) {
			t.Error("writes used up the capacity for reads")
		}
	})
}
