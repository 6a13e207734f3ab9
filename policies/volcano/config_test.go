package volcano_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

func parse(text string) *config.Config {
	return builtin.Formats.Parse("f", []byte(text), builtin.Registry())
}

// withPlugin returns the built-in registry with a plugin "mine" added.
func withPlugin(open func(*sim.Session) sim.Hooks) policies.Registry {
	registry := builtin.Registry()
	registry.Plugins = append(registry.Plugins, policies.Plugin{Name: "mine", New: policies.Fixed(open)})
	return registry
}

func scheduler(t *testing.T, text string, registry policies.Registry) sim.Scheduler {
	t.Helper()
	s, err := builtin.Formats.Parse("f", []byte(text), registry).Scheduler()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func value(t *testing.T, c *config.Config, key string) string {
	t.Helper()
	setting, err := c.Setting(key)
	if err != nil {
		t.Fatal(err)
	}
	return setting.Value
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	text := []byte("actions: allocate\n")
	if err := errors.Join(os.WriteFile("mine.conf", text, 0o600), os.WriteFile("binpack", text, 0o600), os.Mkdir("spread", 0o700)); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		"": "default ", "spread": "spread ", "mine.conf": "mine mine.conf", "binpack": "binpack binpack",
		"sprad": `configuration "sprad" is neither a file nor a recipe; did you mean spread?`,
		"x.yml": `configuration "x.yml" is neither a file nor a recipe; the recipes are default, balanced,`,
	} {
		c, err := builtin.Formats.Load(given, builtin.Registry())
		if err == nil && c.Name+" "+c.Path != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Load(%q) = %v, %v; want %s", given, c, err, want)
		}
	}
}

func TestValuesAreReadAsVolcanoReadsThem(t *testing.T) {
	for _, test := range [][3]string{
		{`{name: binpack, arguments: {binpack.weight: "100"}}`, "binpack.weight", "1"},
		{`{name: binpack, arguments: {binpack.weight: 2.0}}`, "binpack.weight", "1"},
		{`{name: binpack, arguments: {binpack.weight: 010}}`, "binpack.weight", "8"},
		{`{name: binpack, arguments: {binpack.weight: 1_000}}`, "binpack.weight", "1000"},
		{`{name: binpack, arguments: {binpack.weight: 2, binpack.weight: 3}}`, "binpack.weight", "3"},
		{`{name: binpack, arguments: {binpack.cpu: 2}, arguments: {binpack.weight: 3}}`, "binpack.cpu", "2"},
		{`{name: binpack, arguments: {<<: {binpack.cpu: 4}}}`, "binpack.cpu", "4"},
		{`{name: binpack, arguments: {binpack.resources: [a/b]}}`, "binpack.resources", `""`},
		{`{name: overcommit, arguments: {overcommit-factor: 2}}`, "overcommit-factor", "2"},
		{`{name: predicates, arguments: {predicate.NodeAffinityEnable: off}}`, "predicate.NodeAffinityEnable", "false"},
		{`{name: predicates, arguments: {predicate.NodeAffinityEnable: "F"}}`, "predicate.NodeAffinityEnable", "false"},
		{`{name: predicates, arguments: {predicate.NodeAffinityEnable: "off"}}`, "predicate.NodeAffinityEnable", "true"},
	} {
		if got := value(t, parse(pt.With(test[0])), test[1]); got != test[2] {
			t.Errorf("%s gives %s, want %s", test[0], got, test[2])
		}
	}
}

// functions returns the functions of the hooks, and of their first filter and term, by name.
func functions(hooks *sim.Hooks) map[string]reflect.Value {
	found := map[string]reflect.Value{}
	var walk func(string, reflect.Value)
	walk = func(prefix string, v reflect.Value) {
		for i := range v.NumField() {
			switch name, field := prefix+v.Type().Field(i).Name, v.Field(i); {
			case field.Kind() == reflect.Func:
				found[name] = field
			case field.Kind() == reflect.Struct:
				walk(name+".", field)
			case field.Kind() == reflect.Slice && field.Len() > 0:
				walk(name+".", field.Index(0))
			}
		}
	}
	walk("", reflect.ValueOf(hooks).Elem())
	return found
}

// panicking returns hooks in which every function panics.
func panicking(*sim.Session) sim.Hooks {
	hooks := sim.Hooks{Filters: make([]sim.Filter, 1), Terms: make([]sim.Term, 1), Ranking: &hook.Ranking{}}
	for _, f := range functions(&hooks) {
		f.Set(reflect.MakeFunc(f.Type(), func([]reflect.Value) []reflect.Value { panic("oops") }))
	}
	return hooks
}

func TestEachSwitchClearsItsHooks(t *testing.T) {
	for name, want := range map[string]string{
		"enableJobOrder": "JobOrder", "enableQueueOrder": "QueueOrder", "enableTaskOrder": "PodOrder",
		"enableJobEnqueued": "Admit Admitted", "enabledOverused": "Overused", "enabledAllocatable": "Allocatable",
		"enableJobReady": "Ready", "enableJobPipelined": "Pipelined", "enableBestNode": "BestNode",
		"enablePredicate": "Filters", "enableNodeOrder": "Terms", "enableJobStarving": "Starving",
		"enablePreemptable": "Preemptable", "enableReclaimable": "Reclaimable", "enablePreemptive": "Preemptive",
		"enableOverused": "", "enableHierarchy": "", "enabledVictim": "",
	} {
		hooks := scheduler(t, pt.With("{name: mine, "+name+": no}"), withPlugin(panicking)).Tiers[0][2].Open(nil)
		var cleared []string
		for field, v := range reflect.ValueOf(hooks).Fields() {
			if v.IsZero() {
				cleared = append(cleared, field.Name)
			}
		}
		if got := strings.Join(cleared, " "); got != want {
			t.Errorf("%s clears %q, want %q", name, got, want)
		}
	}
}

func TestAPanicInAnyHookNamesThePlugin(t *testing.T) {
	hooks := scheduler(t, pt.With("name: mine"), withPlugin(panicking)).Tiers[0][2].Open(nil)
	all := functions(&hooks)
	if len(all) < 30 {
		t.Fatalf("found only %d hooks", len(all))
	}
	for name, f := range all {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); got != "plugin mine panicked: oops" {
					t.Errorf("%s panics with %q", name, got)
				}
			}()
			var arguments []reflect.Value
			for in := range f.Type().Ins() {
				arguments = append(arguments, reflect.Zero(in))
			}
			f.Call(arguments)
		}()
	}
}

func TestAPanicEndsTheRunWithTheCulprit(t *testing.T) {
	s := pt.Scenario{Config: pt.With("name: mine"), Nodes: pt.Fleet(pt.Size(4, 4, 0)), Jobs: pt.Jobs(pt.Times(2, pt.Size(1, 1, 0))...)}
	fails := func(want string) {
		t.Helper()
		if _, err := s.Try(t); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	s.Registry = withPlugin(func(*sim.Session) sim.Hooks {
		return sim.Hooks{Filters: []sim.Filter{{Check: func(pod *sim.Pod, _ *sim.Node) string { return []string{""}[pod.Job.Index] }}}}
	})
	fails("at 1 s, pod j1-main-0: plugin mine panicked: runtime error: index out of range")

	s.Registry = withPlugin(func(*sim.Session) sim.Hooks { panic("early") })
	fails("at 0 s: plugin mine panicked: early")

	// The plugin is to blame, though an action from outside called it.
	s.Registry = withPlugin(func(s *sim.Session) sim.Hooks { return sim.Hooks{Overused: panicking(s).Overused} })
	s.Registry.Actions = append(s.Registry.Actions, policies.Action{Name: "ask", New: policies.Fixed(func(s *sim.Session) func() {
		return func() { s.Overused(s.Queues()[0]); panic("late") }
	})})
	s.Config = "actions: ask\ntiers: [{plugins: [{name: mine}]}]"
	fails("at 0 s: plugin mine panicked: oops")
	s.Config = "actions: ask"
	fails("at 0 s: action ask panicked: late")
}

func TestBuiltInHooksRunBare(t *testing.T) {
	s := pt.Scenario{
		Registry: builtin.Registry(), Config: pt.With("name: nodeorder", "name: binpack"),
		Nodes: pt.Fleet(pt.Times(2, pt.Size(4, 4, 0))...), Jobs: pt.Jobs(pt.Size(1, 1, 0)),
	}
	for _, scores := range s.Decision(t, "j0").Terms {
		if name := runtime.FuncForPC(reflect.ValueOf(scores.Term.Score).Pointer()).Name(); strings.Contains(name, "config") {
			t.Errorf("%s is scored through %s", scores.Term.Name, name)
		}
	}
}

func TestOnlyBuiltInPluginsAreTrusted(t *testing.T) {
	registry := builtin.Registry()
	nodeorder, _ := registry.Plugin("nodeorder")
	wrapped := policies.Wrap(nodeorder, policies.Wrapper{Target: "leastrequested", Open: func(*sim.Session) policies.Around { return policies.Around{} }})
	wrapped.Name = "wrapped"
	registry.Plugins = append(registry.Plugins, wrapped,
		policies.Plugin{Name: "mine", New: policies.Fixed(func(*sim.Session) sim.Hooks { return sim.Hooks{} })})
	for plugin, want := range map[string]bool{"binpack": true, "mine": false, "wrapped": false} {
		s := scheduler(t, pt.With("name: "+plugin), registry)
		if got := s.Tiers[0][2].Trusted; got != want || !s.Actions[0].Trusted {
			t.Errorf("%s is trusted: %v, and the action: %v", plugin, got, s.Actions[0].Trusted)
		}
	}
}

func TestAPluginListedTwice(t *testing.T) {
	opened, asked, placed := 0, 0, 0
	s := pt.Scenario{
		Registry: withPlugin(func(*sim.Session) sim.Hooks {
			opened++
			return sim.Hooks{Admitted: func(*sim.Job) { asked++ }, Placed: func(*sim.Pod) { placed++ }}
		}),
		Config: pt.With("{name: binpack, arguments: {binpack.weight: 2}}", "name: mine", "{name: binpack, arguments: {binpack.weight: 3}}", "name: mine"),
		Nodes:  pt.Fleet(pt.Times(2, pt.Size(4, 4, 0))...), Jobs: pt.Jobs(pt.Size(1, 1, 0)),
	}
	if total := s.Decision(t, "j0").Candidates[0].Total; total != 2*3*25 {
		t.Errorf("the total is %v, want the last weight counted twice", total)
	}
	if opened != 1 || asked != 2 || placed != 1 {
		t.Errorf("opened %d times, asked %d and told %d; want 1, 2 and 1", opened, asked, placed)
	}
}

func TestResolvedIsTheSameScheduler(t *testing.T) {
	files, err := filepath.Glob("../../sim/testdata/reference/*/*/scheduler.conf")
	if err != nil || len(files) == 0 {
		t.Fatal("no reference configurations", err)
	}
	texts := []string{pt.With("name: vendors", "{name: expr, arguments: {score: '1'}}", "{name: expr, arguments: {score: 'time'}}", "name: bestnode")}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		c := parse(text)
		again := parse(c.Resolved())
		if differences := config.Differences(c, again); config.Worst(again.Findings) == config.Error || len(differences) > 0 || again.Resolved() != c.Resolved() {
			t.Fatalf("%v, %v, from\n%s", again.Findings, differences, text)
		}
		if slices.ContainsFunc(again.Terms(), func(term config.Term) bool { return !term.Set }) {
			t.Fatalf("a weight is not written out in\n%s", c.Resolved())
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, recipe := range builtin.Formats.Recipes() {
		f.Add(recipe.Text)
	}
	f.Add(pt.With(`&e {name: expr, arguments: {score: 'node.free["cpu"]', <<: {weight: 2}}}`, "*e", "name: binpack", "name: binpack"))
	f.Add("data:\n  volcano-scheduler.conf: |2\n      actions: allocate\n      configurations: [{name: allocate}]\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := parse(text)
		c.Terms()
		c.Settings()
		for _, finding := range c.Findings {
			if strings.Contains(finding.Message, "panicked") || finding.Line < 1 {
				t.Error(finding)
			}
		}
		if _, err := c.Scheduler(); err != nil {
			return
		}
		again := parse(c.Resolved())
		if differences := config.Differences(c, again); len(differences) > 0 {
			t.Errorf("Resolved differs: %v, %v", differences, again.Findings)
		}
		if changed, err := c.With("binpack.weight", "7"); err == nil && value(t, changed, "binpack.weight") != "7" {
			t.Errorf("With gave\n%s", changed.Text)
		}
	})
}
