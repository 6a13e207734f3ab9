package whatif

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces"
)

// epoch puts the traces on a calendar's clock, as real ones are.
const epoch = 1_700_000_000 * sim.Second

var oneCPU = &sim.Template{Requests: sim.Amounts{{Resource: "cpu", Value: 1000}}}

func job(name string, submit, duration sim.Time) sim.JobSpec {
	return sim.JobSpec{Name: name, Submit: epoch + submit, Roles: []sim.RoleSpec{{Replicas: 1, Duration: duration, Template: oneCPU}}}
}

func node(name, model string, gpus int64) sim.NodeSpec {
	return sim.NodeSpec{
		Name: name, Labels: map[string]string{world.ModelLabel: model, "zone": name[:1]},
		Capacity: sim.Amounts{{Resource: "cpu", Value: 8000}, {Resource: sim.GPU, Value: 1000 * gpus}},
	}
}

func inputs() traces.Inputs {
	return traces.Inputs{
		Nodes: []sim.NodeSpec{node("a1", "T4", 2), node("a2", "", 0), node("b1", "T4", 2), node("b2", "V100", 4), node("b3", "V100", 8)},
		Jobs: []sim.JobSpec{
			job("a", 0, 150*sim.Second), job("b", 100*sim.Second, sim.Second), job("c", 200*sim.Second, sim.Hour), job("d", 300*sim.Second, 0),
		},
	}
}

func apply(t *testing.T, c Changes, in traces.Inputs) (traces.Inputs, Account) {
	t.Helper()
	changed, account, err := c.Apply(in)
	if err != nil {
		t.Fatal(err)
	}
	return changed, account
}

func TestWindowAndLoad(t *testing.T) {
	in := inputs()
	changed, account := apply(t, Changes{From: 50 * sim.Second, Until: 300 * sim.Second, Load: 2}, in)
	// The window's first job stays put, and its end moves from 300 s to 200 s.
	want := []sim.JobSpec{job("b", 100*sim.Second, sim.Second), job("c", 150*sim.Second, 50*sim.Second)}
	if want[1].CutOff = true; !reflect.DeepEqual(changed.Jobs, want) {
		t.Errorf("got %+v", changed.Jobs)
	}
	if notes := strings.Join(account.Notes, " "); !strings.Contains(notes, "1 of them would still be running") {
		t.Errorf("got the notes %q", notes)
	}
	if !reflect.DeepEqual(in, inputs()) {
		t.Error("the inputs themselves were changed")
	}
}

func TestResampleDrawsWholeDays(t *testing.T) {
	var in traces.Inputs
	for day := range 10 {
		for i := range day + 1 { // so a day is known by its count
			in.Jobs = append(in.Jobs, job(fmt.Sprint(day, "-", i), sim.Time(day)*sim.Day+sim.Time(i)*sim.Hour, sim.Time(day)))
		}
	}
	changes := Changes{Resample: true, Settle: 2 * sim.Day}
	drawn, _ := apply(t, changes.Seeded(1), in)
	names := map[string]bool{}
	for day := range sim.Time(10) {
		jobs := drawn.Jobs[Before(drawn.Jobs, epoch+day*sim.Day):Before(drawn.Jobs, epoch+(day+1)*sim.Day)]
		source := jobs[0].Roles[0].Duration
		if len(jobs) != int(source)+1 || day < 2 && source != day || day >= 2 && source < 2 {
			t.Errorf("day %d has %d jobs of day %d", day, len(jobs), source)
		}
		for i, j := range jobs {
			if names[j.Name] || j.Submit != epoch+day*sim.Day+sim.Time(i)*sim.Hour {
				t.Errorf("%s is there twice, or at another time of day", j.Name)
			}
			names[j.Name] = true
		}
	}
	again, _ := apply(t, changes.Seeded(1), in)
	other, _ := apply(t, changes.Seeded(2), in)
	if !reflect.DeepEqual(drawn, again) || reflect.DeepEqual(drawn, other) {
		t.Error("the draw should follow the seed")
	}
}

func TestFleetChanges(t *testing.T) {
	for changes, want := range map[string]string{
		"T4=1":                          "a1 a2 b2 b3",
		"t4=+2":                         "a1 a2 b1 b2 b3 T4-3 T4-4",
		"V100-8gpu=-1 8cpu=x2":          "a1 a2 b1 b2 8cpu-2",
		"b2=0":                          "a1 a2 b1 b3",
		"all=4":                         "a1 a2 b2 b3",
		"all=x2":                        "a1 a2 b1 b2 b3 T4-3 T4-4 8cpu-2 V100-4gpu-2 V100-8gpu-2",
		"H100=1:cpu=4,nvidia.com/gpu=8": "a1 a2 b1 b2 b3 H100-1",
	} {
		changed, _ := apply(t, Changes{Nodes: strings.Fields(changes)}, inputs())
		var names []string
		for _, n := range changed.Nodes {
			if names = append(names, n.Name); len(n.Name) > 2 && n.Labels["kubernetes.io/hostname"] != n.Name {
				t.Errorf("%s has the labels %v", n.Name, n.Labels)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s gives %s, want %s", changes, got, want)
		}
	}
	if kinds, err := (Changes{KindLabel: "zone", Nodes: []string{"a=+1"}}).Kinds(inputs().Nodes); err != nil || kinds.String() != "3 of a, 3 of b" {
		t.Errorf("by zone, got %v, %v", kinds, err)
	}
}

func TestApportionNeverTakesANodeAway(t *testing.T) {
	weights, before := []int{1, 10, 0, 5, 3}, make([]int, 5)
	for total := 1; total <= 57; total++ {
		counts := Apportion(total, weights)
		for i := range counts {
			if counts[i] < before[i] || total%19 == 0 && counts[i] != weights[i]*total/19 || total >= 4 && counts[i] < min(1, weights[i]) {
				t.Fatalf("%d nodes give %v, after %v", total, counts, before)
			}
		}
		before = counts
	}
}

func TestFailuresFollowTheSeedAndTheName(t *testing.T) {
	changes := Changes{MTBF: 9 * sim.Hour, Repair: sim.Hour, Horizon: epoch + 2000*sim.Day, Seed: 7}
	long, _ := apply(t, changes, inputs())
	outages := long.Nodes[2].Outages
	if expected := 2000 * 24 / 10.0; math.Abs(float64(len(outages))-expected) > 0.05*expected || outages[0].Start < epoch {
		t.Errorf("got %d failures from %d on, want about %g", len(outages), outages[0].Start, expected)
	}
	changes.Horizon, changes.Nodes = epoch+100*sim.Day, []string{"a2=0"}
	short, _ := apply(t, changes, inputs())
	if got := short.Nodes[1].Outages; len(got) == 0 || !slices.Equal(got, outages[:len(got)]) || got[0] == short.Nodes[0].Outages[0] {
		t.Error("a node's failures should be its own, whatever the fleet and the horizon")
	}
	if other, _ := apply(t, changes.Seeded(8), inputs()); other.Nodes[1].Outages[0] == outages[0] {
		t.Error("another seed gives the same failures")
	}
	spans := union([]sim.Span{{Start: 5, End: 9}, {Start: 1, End: 2}, {Start: 6, End: 7}, {Start: 9, End: 10}})
	if !slices.Equal(spans, []sim.Span{{Start: 1, End: 2}, {Start: 5, End: 10}}) {
		t.Errorf("outages that touch give %v", spans)
	}
}

func TestRefusals(t *testing.T) {
	nodes := func(change string) Changes { return Changes{Nodes: []string{change}} }
	for want, changes := range map[string]Changes{
		"the last job arrives 5m after":       {From: sim.Hour},
		"further than the clock":              {Load: 1e-300},
		"at least 7 days":                     {Resample: true},
		"it has 2 of T4, 1 of 8cpu":           nodes("A100=1"),
		"want KIND=COUNT":                     nodes("T4=1.5"),
		"KIND=xFACTOR":                        nodes("T4"),
		"makes -1 nodes":                      nodes("T4=-3"),
		"from 0 to 500,000":                   nodes("all=x1e9"),
		"leaves no node":                      nodes("all=0"),
		"a name of its own":                   nodes("T4=1:cpu=1"),
		`"gpu" is not the name of a resource`: nodes("new=1:gpu=8"),
		"no node has the label":               {KindLabel: "rack"},
		`has a queue "ads"`:                   {QueueWeights: []string{"ads=2"}},
		"weight of 1 or more":                 {QueueWeights: []string{"default=0"}},
		"too many failures":                   {MTBF: 1, Repair: 1},
	} {
		if _, _, err := changes.Apply(inputs()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
