package volcano_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/policies/volcano"
	"github.com/scoria-sim/scoria/sim"
)

func world(t *testing.T, nodes []sim.NodeSpec, jobs []sim.JobSpec, queues ...sim.QueueSpec) *sim.World {
	t.Helper()
	w, err := sim.NewWorld(nodes, jobs, queues)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// requireFor matches each finding on a world, in order, with its kind and a part of
// its message. What is not modelled is "grave" or "doubtful".
func requireFor(t *testing.T, c *config.Config, w *sim.World, want ...string) {
	t.Helper()
	findings := c.FindingsFor(w)
	matches := slices.EqualFunc(findings, want, func(f config.Finding, want string) bool {
		kind := f.Severity.String()
		if f.Grave {
			kind = "grave"
		} else if f.Unmodelled {
			kind = "doubtful"
		}
		part, ok := strings.CutPrefix(want, kind+" ")
		return ok && strings.Contains(f.Message, part)
	})
	if !matches {
		t.Errorf("%s\n got %q\nwant %q", c.Text, findings, want)
	}
}

func TestAQueuesFieldThatNoPluginReads(t *testing.T) {
	some := pt.Size(1, 1, 0)
	for _, test := range []struct {
		queue             sim.QueueSpec
		field             string
		reading, ignoring string
	}{
		{sim.QueueSpec{Deserved: some}, "deserved", "name: capacity", "name: proportion"},
		{sim.QueueSpec{Weight: 2}, "weight", "name: proportion", "name: capacity"},
		{sim.QueueSpec{Capability: some}, "capability", "name: proportion", "name: drf"},
		{sim.QueueSpec{Guarantee: some}, "guarantee", "name: capacity", "name: sjf"},
		{sim.QueueSpec{Closed: true}, "the state Closed", "name: capacity", "name: drf"},
		{sim.QueueSpec{Priority: 1}, "priority", "name: proportion", "{name: proportion, enableQueueOrder: false}"},
		{sim.QueueSpec{Parent: "default"}, "parent", "{name: capacity, enableHierarchy: true}", "name: capacity"},
		{sim.QueueSpec{Parent: "default"}, "parent", "{name: nodegroup, enableHierarchy: true}", "{name: proportion, enableHierarchy: true}"},
		{sim.QueueSpec{Hierarchy: "root/a"}, "volcano.sh/hierarchy", "{name: drf, enableHierarchy: true}", "name: drf"},
		{sim.QueueSpec{NodeGroups: &sim.NodeGroups{}}, "affinity", "name: nodegroup", "name: proportion"},
	} {
		test.queue.Name = "lab"
		w := world(t, nil, nil, test.queue, sim.QueueSpec{Name: "plain", Weight: 1})
		requireFor(t, parse(only(test.reading)), w)
		requireFor(t, parse(only(test.ignoring)), w, "warning "+test.field+", set on the queue lab, has no effect")
	}
	ranked := world(t, nil, nil, sim.QueueSpec{Name: "lab", Priority: 1})
	requireFor(t, parse(tier("fcfs", "name: proportion")), ranked, "warning an action that orders queues")
	requireFor(t, parse(only("{name: expr, arguments: {score: queue.priority}}")), ranked, "note unless expr reads it")
}

func TestTheRootsCapability(t *testing.T) {
	w := world(t, nil, pt.Jobs(pt.Size(1, 1, 1)), sim.QueueSpec{Name: "root", Capability: pt.Size(8, 8, 0)})
	requireFor(t, parse(only("name: capacity")), w, "warning capability, set on the queue root, has no effect")
	requireFor(t, parse(only("{name: capacity, enableHierarchy: true}")), w, "warning leaves out nvidia.com/gpu")
}

func TestWhetherWorkDependsOnWhatIsNotModelled(t *testing.T) {
	shared := sim.Amounts{{Resource: "volcano.sh/vgpu-number", Value: 1000}}
	plain, sharing := world(t, pt.Fleet(shared), pt.Jobs(pt.Size(1, 1, 1))), world(t, nil, pt.Jobs(shared))
	jobs := pt.Jobs(nil, nil, nil)
	jobs[1].Priority, jobs[2].Queue = 1, "other"
	nodes := pt.Fleet(nil)
	nodes[0].Labels = map[string]string{"volcano.sh/revocable-zone": "night"}
	mixed := world(t, nodes, jobs)
	const vgpu = "{name: deviceshare, arguments: {deviceshare.VGPUEnable: true}}"
	topologyAware := func(on string) string {
		return "actions: allocate, preempt\nconfigurations: [{name: preempt, arguments: {enableTopologyAwarePreemption: " + on + "}}]"
	}
	for _, test := range []struct {
		text  string
		world *sim.World
		want  []string
	}{
		{only(vgpu), sharing, []string{"grave pods ask for volcano.sh/vgpu-number"}},
		{only(vgpu), plain, nil},
		{only("{name: deviceshare, arguments: {deviceshare.VGPUEnable: false}}"), sharing, nil},
		{only("name: numa-aware"), plain, nil},
		{only("name: xgpu"), plain, []string{"doubtful this work may depend on it"}},
		{tier("allocate, preempt", "name: pdb"), mixed, nil},
		{only("name: usage"), plain, nil},
		{only("name: usage") + "metrics: {type: prometheus}", plain, []string{"grave measured load"}},
		{only("name: rescheduling"), plain, nil},
		{tier("allocate, shuffle", "name: rescheduling"), plain, []string{"grave evicts running pods"}},
		{only("name: tdm"), mixed, []string{"grave revocable zones"}},
		{only("{name: extender, arguments: {extender.urlPrefix: x}}"), plain, []string{"grave an outside service"}},
		{only("{name: extender, arguments: {extender.urlPrefix: x, extender.managedResources: [a/b]}}"), plain, []string{"doubtful managed resources"}},
		{"actions: allocate, gangreclaim", plain, nil},
		{"actions: allocate, gangreclaim", mixed, []string{"grave several queues"}},
		{topologyAware("true"), mixed, []string{"grave differ in priority"}},
		{topologyAware("true"), plain, []string{"doubtful one priority"}},
		{topologyAware("false"), mixed, nil},
	} {
		requireFor(t, parse(test.text), test.world, test.want...)
	}
}

func TestAHookThatNoActionAsks(t *testing.T) {
	registry := withPlugin(func(*sim.Session) sim.Hooks {
		return sim.Hooks{
			Admit:      func(*sim.Job) sim.Verdict { return sim.Verdict{} },
			Admitted:   func(*sim.Job) {},
			QueueOrder: func(_, _ *sim.Queue) int { return 0 },
			JobOrder:   func(_, _ *sim.Job) int { return 0 },
		}
	})
	registry.Actions = append(registry.Actions, policies.Action{Name: "own", New: policies.Fixed(func(*sim.Session) func() { return func() {} })})
	const admit = "warning no action asks the Admit hook of mine; add the action enqueue"
	for text, want := range map[string][]string{
		tier("fcfs", "name: mine"):                              {"warning the QueueOrder hook", admit},
		tier("allocate", "name: mine"):                          {admit},
		tier("allocate", "{name: mine, enableJobEnqueued: no}"): nil,
		tier("enqueue, easy", "name: mine"):                     nil,
		tier("own", "name: mine"):                               nil,
	} {
		requireFor(t, builtin.Formats.Parse("f", []byte(text), registry), world(t, nil, nil), want...)
	}
	requireFindings(t, tier("easy", "name: overcommit"), "1 note not Volcano's", "4 warning without the action enqueue")
}

func TestRecipesHaveNothingToSayOfPlainWork(t *testing.T) {
	w := world(t, pt.Fleet(pt.Size(8, 8, 1), pt.Size(4, 4, 0)), pt.Jobs(pt.Size(1, 1, 1)))
	for _, recipe := range (config.Formats{volcano.Format}).Recipes() {
		requireFor(t, parse(recipe.Text), w)
	}
}
