// Package collector sets up the heap and the garbage collector for the command line, where a process
// allocates much, keeps most of it, and ends soon. Importing it changes the whole process, unless the
// user has set GOGC or GOMEMLIMIT.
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
	// leastHeap is what the runtime takes the live heap to be if it is smaller.
	leastHeap = 4 << 20
	// heapPerFileByte is about what a table of jobs takes once it is read.
	heapPerFileByte = 8
)

var tuned = os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == ""

// This cannot wait for main, since the libraries allocate enough to start a collection as they load.
func init() {
	if tuned {
		followLiveHeap(struct{}{})
	}
}

// MakeRoomFor puts off the first collection until large files have been read.
func MakeRoomFor(paths []string) {
	if !tuned {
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

// followLiveHeap sets the collector's pace now and after every collection.
func followLiveHeap(struct{}) {
	setPace(leastHeadroom)
	runtime.AddCleanup(new(*int), followLiveHeap, struct{}{})
}

// setPace lets the heap grow by the headroom, or double. A fixed memory limit would
// have the collector run without pause once a workload outgrew it.
func setPace(headroom int64) {
	live := max(leastHeap, read("/gc/heap/live:bytes"))
	debug.SetGCPercent(int(max(100, 100*headroom/live)))
	debug.SetMemoryLimit(max(memoryBudget, live*3/2))
}

func read(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
