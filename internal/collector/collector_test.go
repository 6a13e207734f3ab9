package collector

import (
	"runtime/metrics"
	"testing"
)

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTheHeapGetsItsHeadroom(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	if globals := read("/gc/scan/globals:bytes"); globals < 8<<20 {
		t.Errorf("the runtime counts %d bytes of variables, so it does not see the ballast", globals)
	}
	Tune()
	if goal := read("/gc/heap/goal:bytes"); goal < leastHeadroom*9/10 || goal > leastHeadroom*11/10 {
		t.Errorf("the heap's goal is %d bytes, want about %d", goal, leastHeadroom)
	}
}
