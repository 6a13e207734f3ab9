package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryBudget keeps a million jobs within 1 GiB.
	memoryBudget = 850 << 20
	// leastHeadroom lets a run of 100,000 jobs end before the first collection. Most
	// of what a run allocates lives to its end, so that would find little.
	leastHeadroom = 128 << 20
	// leastHeap is what the runtime takes the live heap to be if it is smaller.
	leastHeap = 4 << 20
	// heapPerFileByte is about what a table of jobs takes once it is read.
	heapPerFileByte = 8
)

var collectorTuned bool

// tuneCollector trades memory for time while the heap is small, and time for memory
// when it is large. It leaves alone a user's own GOGC or GOMEMLIMIT.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		collectorTuned = true
		followLiveHeap(struct{}{})
	}
}

// makeRoomFor puts off the first collection until large files have been read.
func makeRoomFor(paths []string) {
	if !collectorTuned {
		return
	}
	headroom := int64(leastHeadroom)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			headroom += heapPerFileByte * info.Size()
		}
	}
	setPace(min(headroom, memoryBudget))
}

// collectIfLarge frees what a large run's engine has left, so that its results take that room.
func collectIfLarge() {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	if collectorTuned && sample[0].Value.Uint64() > 2*leastHeadroom {
		runtime.GC()
	}
}

// followLiveHeap sets the collector's pace now and after every collection.
func followLiveHeap(struct{}) {
	setPace(leastHeadroom)
	runtime.AddCleanup(new(*int), followLiveHeap, struct{}{})
}

// setPace lets the heap grow by the headroom, or double. A fixed memory limit would
// have the collector run without pause once a workload outgrew it.
func setPace(headroom int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(leastHeap, int64(sample[0].Value.Uint64()))
	debug.SetGCPercent(int(max(100, 100*headroom/live)))
	debug.SetMemoryLimit(max(memoryBudget, live*3/2))
}
