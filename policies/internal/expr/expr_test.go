package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func entry(key, source string) string {
	return fmt.Sprintf("{name: expr, arguments: {%s: %q}}", key, source)
}

// scenario has three nodes with room for two pods each, and four pods.
func scenario(entries ...string) pt.Scenario {
	s := pt.Scenario{
		Registry: builtin.Registry(), Config: pt.With(entries...),
		Nodes: pt.Fleet(pt.Times(3, pt.Size(4, 16, 2))...), Jobs: pt.Jobs(pt.Times(4, pt.Size(2, 4, 1))...),
	}
	s.Nodes[1].Labels = map[string]string{"zone": "east"}
	return s
}

func TestPlacements(t *testing.T) {
	for want, entries := range map[string][]string{
		"aacc": {entry("filter", `node.labels.zone != "east"`)},
		"abca": {entry("score", "node.free.gpu")},
		"ccbb": {entry("score", "node.index")},
		"bbcc": {entry("score", "node.index"), `{name: expr, arguments: {weight: 1.5, score: 'node.labels["zone"] == "east" ? 1 : 0'}}`},
		"cbac": {entry("score", "node.index"), entry("bestNode", "-node.pods")},
		"bbaa": {entry("score", "node.index"), entry("bestNode", "total < top && node.name != 'c' || node.index == 0")},
		"aabb": {entry("bestNode", "node.index > 5"), "name: bestnode"},
	} {
		if got := scenario(entries...).Placements(t); got != want {
			t.Errorf("%s: placed on %s, want %s", entries, got, want)
		}
	}
}

func TestVariables(t *testing.T) {
	// The second pod is about to be placed, at 1 s, with the first on node a.
	for _, claim := range []string{
		`pod.name == "j1-main-0" && pod.role == "main" && pod.index == 0 && pod.priority == 6 && pod.labels.app == "web"`,
		`pod.requests.cpu == 2 && pod.requests.memory == 4 * Gi && pod.requests.gpu == 1 && pod.requests["nvidia.com/gpu"] == 1`,
		`pod.requests["rdma/hca"] == 0 && Gi == 1024 * Mi && time == 1`,
		`job.name == "j1" && job.user == "ada" && job.priority == 5 && job.pods == 1 && job.minAvailable == 1`,
		`job.submit == 1 && job.age == 0 && job.estimate == 60 && job.duration == 3600`,
		`job.share == 0 && job.allocated.cpu == 0 && job.requests.cpu == 2`,
		`queue.name == "default" && queue.weight == 1 && queue.priority == 0 && queue.share == 1 / 6 && queue.allocated.gpu == 1`,
		`node.name == "a" && node.index == 0 && node.pods == 1 && node.labels.zone == ""`,
		`node.capacity.memory == 16 * Gi && node.used.memory == 4 * Gi && node.free.memory == 12 * Gi && node.free.pods == 109`,
	} {
		s := scenario(entry("score", "job.name == 'j0' ? 0 : ("+claim+") ? 1 : 0"))
		job := &s.Jobs[1]
		job.User, job.Priority, job.Estimate, job.Roles[0].Priority = "ada", 5, sim.Minute, 6
		job.Roles[0].Template.Constraints = &sim.Constraints{Labels: map[string]string{"app": "web"}}
		if s.Decision(t, "j1").Terms[0].Raw[0] != 1 {
			t.Errorf("false: %s", claim)
		}
	}
}

func TestTheLowestKeyGoesFirst(t *testing.T) {
	s := scenario(entry("jobOrder", "job.duration"))
	s.Nodes = pt.Fleet(pt.Size(2, 4, 1))
	for i, minutes := range []sim.Time{1, 30, 10, 20} {
		s.Jobs[i].Roles[0].Duration = minutes * sim.Minute
	}
	order := ""
	for _, stay := range s.Run(t).Stays {
		order += fmt.Sprint(stay.Job)
	}
	if order != "0231" {
		t.Errorf("jobs ran in the order %s, want 0231", order)
	}
}

func TestPromisesFollowWhatIsMentioned(t *testing.T) {
	hooks := func(key, source string) (hooks sim.Hooks) {
		scheduler, err := builtin.Formats.Parse("test", []byte(pt.With(entry(key, source))), builtin.Registry()).Scheduler()
		if err != nil {
			t.Fatal(err)
		}
		open := scheduler.Tiers[0][2].Open
		scheduler.Tiers[0][2].Open = func(s *sim.Session) sim.Hooks { hooks = open(s); return hooks }
		world, _ := sim.NewWorld(nil, nil, nil)
		if _, err := sim.Run(t.Context(), world, scheduler, sim.Options{}); err != nil {
			t.Fatal(err)
		}
		return hooks
	}
	seed := uint64(0)
	agree := func(key, source string) {
		seed++
		pt.Busy(seed, builtin.Registry(), pt.With(entry(key, source), "name: binpack")).Run(t)
	}
	for source, want := range map[string]sim.Reads{
		"node.capacity.cpu + len(node.labels.zone) + node.index": sim.ReadsSpecs,
		"pod.requests.cpu * node.index":                          sim.ReadsUsage,
		"let x = node.free.cpu; x * node.pods":                   sim.ReadsUsage,
		"(job.pods + node.index) % 3 * 9":                        sim.ReadsAnything,
		"queue.share * node.index * 30":                          sim.ReadsAnything,
		"(int(time) + node.index) % 3 * 9":                       sim.ReadsAnything,
	} {
		filter := "(" + source + ") < 18"
		if term, filter := hooks("score", source).Terms[0], hooks("filter", filter).Filters[0]; term.Reads != want || filter.Reads != want {
			t.Errorf("%s reads %d as a score and %d as a filter, want %d", source, term.Reads, filter.Reads, want)
		}
		agree("score", source)
		agree("filter", filter)
	}
	for source, want := range map[string]bool{"job.share - job.pods": true, "queue.name == 'q0'": true, "-job.age / job.duration": false, "queue.share": false} {
		if got := hooks("jobOrder", source).Promises.LocalJobOrder; got != want {
			t.Errorf("LocalJobOrder is %t for %s", got, source)
		}
		agree("jobOrder", source)
	}
}

func TestMistakesAreFoundOnLoading(t *testing.T) {
	const head = "actions: allocate\ntiers:\n- plugins:\n  - name: expr\n    arguments:\n      "
	for argument, want := range map[string]string{
		"score: 1 + node.fre.cpu":                    "6: error: expr: score, column 18: unknown name node.fre; there are node.capacity, node.free,",
		"score: node.free.cpus":                      "6: error: expr: score, column 14: node.free needs a resource",
		"score: node.free[pod.name]":                 "node.free needs a resource",
		"score: len(string(node))":                   "column 25: unknown name node;",
		"score: len($env)":                           "unknown name $env",
		"score: let node = 1; node":                  "node is taken",
		"score: node.name":                           "score: must give a number, but gives string",
		"filter: node.pods":                          "filter: must give true or false, but gives int",
		`filter: "node.name == \"a\" && east"`:       "6: error: expr: filter, column 38: unknown name east",
		"filter: node.name > 3":                      "column 25: invalid operation: > (mismatched types string and int)",
		"score: |\n        1 +\n          2 * oops":  "8: error: expr: score, column 15: unknown name oops",
		"score: >-\n        1 +\n        2 * oops\n": "8: error: expr: score, column 13: unknown name oops",
		"score: (1 +":                                "6: error: expr: score, column 17: unexpected token EOF",
		"score: total":                               "total is known only in bestNode",
		"jobOrder: node.pods":                        "node.pods is not known here",
		"score: now().Unix()":                        "now is not available",
		"score: sqrt(2)":                             "unknown function sqrt",
		"score: len(1..1000000000)":                  "ranges are not available",
		"score: sum([1, 2])":                         "sum is not available",
		"score: 1" + strings.Repeat(" + 1", 2000):    "4096 characters at most",
		"weight: 2":                                  "4: error: expr: it needs an expression",
		"score: '1'\n      weight: .inf":             "7: error: expr: weight: must be finite",
	} {
		_, err := builtin.Formats.Parse("test", []byte(head+argument), builtin.Registry()).Scheduler()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s:\n got %v\nwant %s", argument, err, want)
		}
	}
}

func TestFailuresNameThePluginThePodAndTheTime(t *testing.T) {
	doubling := "let s0 = node.name + node.name; "
	for i := range 40 {
		doubling += fmt.Sprintf("let s%d = s%d + s%[2]d; ", i+1, i)
	}
	for argument, want := range map[string]string{
		"score: 0 / (1 - time)":                     "at 1 s, pod j1-main-0: plugin mine: term mine scored NaN on node a",
		"bestNode: 0 / (1 - time)":                  "at 1 s, pod j1-main-0: plugin mine: bestNode is NaN for node a",
		"filter: 1 % (1 - int(time)) == 0":          "at 1 s, pod j1-main-0: plugin mine: filter failed for node a: runtime error: integer divide by zero",
		`score: 'time < 1 ? 1 : "x"'`:               `plugin mine: score must give a number, but gave "x" for node a`,
		"score: '" + doubling + "len(s40) + time '": "memory budget exceeded",
	} {
		_, err := scenario("{name: expr, arguments: {name: mine, " + argument + "}}").Try(t)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s:\n got %v\nwant %s", argument, err, want)
		}
	}
}
