// Package collector paces the garbage collector for the command line, where a process allocates
// much, keeps most of it, and ends soon.
package collector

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
	// heapPerFileByte is about what a table of jobs takes once it is read.
	heapPerFileByte = 8
)

var state struct {
	// large is set if it is tuned, and large files were read.
	tuned, large bool
	// The libraries allocate enough as they load to start a collection, before any code of ours can
	// put it off. But the runtime lets the heap grow by the size of the variables that hold
	// pointers. This ballast is never touched, so it takes no memory.
	_ *byte
	_ [8 << 20]byte
}

// Tune trades memory for time while the heap is small, and time for memory
// when it is large. It leaves alone a user's own GOGC or GOMEMLIMIT.
func Tune() {
	state.tuned = os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == ""
	if state.tuned {
		followLiveHeap(struct{}{})
	}
}

// Reading puts off the first collection while large files are read. Call done afterwards: if they
// were large, it has another core give their text back to the system.
func Reading(paths []string) (done func()) {
	var expected int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			expected += heapPerFileByte * info.Size()
		}
	}
	if state.tuned {
		setPace(min(leastHeadroom+expected, memoryBudget))
	}
	return func() {
		if state.tuned && expected > leastHeadroom {
			state.large = true
			go debug.FreeOSMemory()
		}
	}
}

// BeforeTables lets the tables of a large run have the memory that the engine is done with.
func BeforeTables() {
	if state.large {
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
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	live := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
	debug.SetGCPercent(int(max(100, 100*headroom/live)))
	debug.SetMemoryLimit(max(memoryBudget, live*3/2))
}
