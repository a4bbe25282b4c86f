package provider

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const minHeadroom = 128 << 20

// TuneCollector lets the heap grow by 128 MiB or by two fifths between collections, whichever
// is more. Go's default of doubling would collect hundreds of times in a small load,
// and take twice the memory that a large one needs.
func TuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const smallestHeap = 4 << 20 // The runtime scales this by the percentage too.
	debug.SetGCPercent(max(int(100*minHeadroom/max(live[0].Value.Uint64(), smallestHeap)), 40))
	runtime.AddCleanup(new(*int), func(struct{}) { TuneCollector() }, struct{}{}) // It runs after the next collection.
}
