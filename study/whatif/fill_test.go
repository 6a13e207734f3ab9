package whatif

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// halves has 16 GPUs, and 8 jobs that ask for half of one each.
func halves() traces.Inputs {
	in := inputs()
	in.Jobs = nil
	for _, name := range strings.Fields("a b c d e f g h") {
		j := job(name, 0, sim.Hour)
		j.Roles[0].Template = &sim.Template{Requests: sim.Amounts{{Resource: sim.GPU, Value: 500}}}
		in.Jobs = append(in.Jobs, j)
	}
	return in
}

func TestFillAsksForItsShareOfTheGPUs(t *testing.T) {
	in := halves()
	for fill, want := range map[float64]int{0.1: 3, 0.25: 8, 1.3: 41} {
		changed, _ := apply(t, Changes{Fill: fill}, in)
		names := map[string]bool{}
		for i, j := range changed.Jobs {
			names[j.Name] = true
			if j.Submit != sim.Time(i)*sim.Second || j.Submit+j.Roles[0].Duration != sim.Time(want)*sim.Second {
				t.Errorf("fill %v: job %d does not arrive in its turn and stay to the end: %+v", fill, i, j)
			}
			if repeat := strings.Contains(j.Name, "again"); repeat != (i >= len(in.Jobs)) {
				t.Errorf("fill %v: job %d is %s, but repeats come last", fill, i, j.Name)
			}
		}
		if len(changed.Jobs) != want || len(names) != want {
			t.Errorf("fill %v: %d jobs with %d names, want %d", fill, len(changed.Jobs), len(names), want)
		}
	}
	if !reflect.DeepEqual(in, halves()) {
		t.Error("the inputs were changed")
	}
}

func TestFillIsDrawnByTheSeed(t *testing.T) {
	draw := func(seed uint64) traces.Inputs {
		changed, _ := apply(t, Changes{Fill: 1}.Seeded(seed), halves())
		return changed
	}
	one, two := draw(1), draw(2)
	if !reflect.DeepEqual(one, draw(1)) || reflect.DeepEqual(one.Jobs, two.Jobs) || reflect.DeepEqual(one.Nodes, two.Nodes) {
		t.Error("the list and the order of the nodes do not follow the seed")
	}
}

func TestFillRefuses(t *testing.T) {
	noGPUs := halves()
	noGPUs.Nodes = slices.Clone(noGPUs.Nodes[1:2])
	for want, test := range map[string]struct {
		Changes
		in traces.Inputs
	}{
		"needs a fleet that has GPUs": {Changes{Fill: 1}, noGPUs},
		"no job is left":              {Changes{Fill: 0.001}, halves()},
		"at most":                     {Changes{Fill: 1e300}, halves()},
		"does not go with":            {Changes{Fill: 1, Load: 2}, halves()},
	} {
		if _, _, err := test.Apply(test.in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
