package provider

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Memory that a process has not used before is slow to get, so only one that collects often is given more.
const firstHeadroom, headroomStep, lastHeadroom = 48 << 20, 8 << 20, 128 << 20

// TuneCollector lets the heap grow by the headroom or by two fifths between collections, whichever
// is more. Go's default of doubling would collect hundreds of times in a small load,
// and take twice the memory that a large one needs.
func TuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	live, headroom := samples[0].Value.Uint64(), min(firstHeadroom+headroomStep*samples[1].Value.Uint64(), lastHeadroom)
	const smallestHeap = 4 << 20 // The runtime scales this by the percentage too.
	debug.SetGCPercent(max(int(100*headroom/max(live, smallestHeap)), 40))
	runtime.AddCleanup(new(*int), func(struct{}) { TuneCollector() }, struct{}{}) // It runs after the next collection.
}
