package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// memoryBudget keeps a million jobs within 1 GiB.
const memoryBudget = 850 << 20

// tuneCollector trades memory for time while memory is plentiful: most of what a
// run allocates lives to its end, so early collections find little. It leaves
// alone a user's own GOGC or GOMEMLIMIT.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(800)
		followLiveHeap(struct{}{})
	}
}

// followLiveHeap sets the memory limit now and after every collection. A fixed
// one would have the collector run without pause once a workload outgrew it.
func followLiveHeap(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(memoryBudget, int64(live[0].Value.Uint64())*3/2))
	runtime.AddCleanup(new(*int), followLiveHeap, struct{}{})
}
