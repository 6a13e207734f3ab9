package volcano

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// A queueField is a part of a queue's spec that only some plugins read.
type queueField struct {
	name  string
	isSet func(*sim.QueueSpec) bool
	// readers are the plugins that read it, if they have the switch on.
	readers []string
	needs   string
	// ofRoot is set for a field of the queue root, which is apart from the others.
	ofRoot bool
}

var quotaPlugins = []string{"proportion", "capacity"}

// Unreclaimable is not here: with no action that reclaims, it gets what it asks for.
var queueFields = []queueField{
	{name: "weight", isSet: func(q *sim.QueueSpec) bool { return q.Weight > 1 }, readers: []string{"proportion"}},
	{name: "deserved", isSet: func(q *sim.QueueSpec) bool { return len(q.Deserved) > 0 }, readers: []string{"capacity"}},
	{name: "capability", isSet: hasCapability, readers: quotaPlugins},
	{name: "capability", isSet: hasCapability, readers: []string{"capacity"}, needs: hierarchySwitch, ofRoot: true},
	{name: "guarantee", isSet: func(q *sim.QueueSpec) bool { return len(q.Guarantee) > 0 }, readers: quotaPlugins},
	{name: "priority", isSet: func(q *sim.QueueSpec) bool { return q.Priority != 0 }, readers: quotaPlugins, needs: "enableQueueOrder"},
	{name: "the state Closed", isSet: func(q *sim.QueueSpec) bool { return q.Closed }, readers: quotaPlugins},
	{name: "parent", isSet: func(q *sim.QueueSpec) bool { return q.Parent != "root" }, readers: []string{"capacity", "nodegroup"}, needs: hierarchySwitch},
	{name: "volcano.sh/hierarchy", isSet: func(q *sim.QueueSpec) bool { return strings.Contains(q.Hierarchy, "/") }, readers: []string{"drf"}, needs: hierarchySwitch},
	{name: "affinity", isSet: func(q *sim.QueueSpec) bool { return q.NodeGroups != nil }, readers: []string{"nodegroup"}},
}

func hasCapability(q *sim.QueueSpec) bool { return len(q.Capability) > 0 }

// checkQueueFields finds the fields that queues set and no plugin reads.
func (c *document) checkQueueFields(w *sim.World) {
	for _, field := range queueFields {
		var names []string
		for i := range w.Queues {
			if queue := &w.Queues[i]; field.ofRoot == (queue.Name == "root") && field.isSet(queue) {
				names = append(names, queue.Name)
			}
		}
		if len(names) > 0 && !slices.ContainsFunc(c.plugins(), func(p *plugin) bool { return c.reads(p, field) }) {
			c.reportIgnored(field, names)
		}
	}
}

func (c *document) reads(p *plugin, field queueField) bool {
	switch {
	case !slices.Contains(field.readers, p.name):
		return false
	case field.needs == hierarchySwitch:
		return c.plugin(p.name).switches[hierarchySwitch]
	}
	return slices.ContainsFunc(p.liveHooks(), func(s hookSwitch) bool {
		return (field.needs == "" || s.name == field.needs) && c.asks(s)
	})
}

func (c *document) reportIgnored(field queueField, queues []string) {
	const shown = 3
	where := "the queues "
	if len(queues) == 1 {
		where = "the queue "
	}
	if len(queues) > shown+1 {
		queues = append(queues[:shown], fmt.Sprintf("%d more", len(queues)-shown))
	}
	readers := strings.Join(field.readers, " or ")
	switch field.needs {
	case "":
	case hierarchySwitch:
		readers += " with " + hierarchySwitch
	default:
		readers += " with " + field.needs + ", under an action that orders queues"
	}
	severity, line, doubt := config.Warning, 1, ""
	for _, p := range c.plugins() {
		if slices.Contains(quotaPlugins, p.name) {
			line = p.at.Line
		}
		// An expression may name a queue's fields, and another's plugin may read any.
		if _, inVolcano := volcanoPlugins[p.name]; !inVolcano && (!p.Trusted || p.name == "expr") {
			severity, doubt = config.Note, fmt.Sprintf(" unless %s reads it", p.label)
		}
	}
	c.Report(severity, line, "%s, set on %s, has no effect%s: it needs the plugin %s", field.name, where+text.List(queues), doubt, readers)
	if field.name == "capability" && !field.ofRoot && severity == config.Warning {
		c.MarkUnlimited()
	}
}

// checkRootCapability finds a resource that pods ask for and the root's capability
// leaves out. On any other queue, that would mean no limit.
func (c *document) checkRootCapability(w *sim.World) {
	p := c.running("capacity")
	if p == nil || !p.arguments.Switches[hierarchySwitch] {
		return
	}
	root := w.Queues[slices.IndexFunc(w.Queues, func(q sim.QueueSpec) bool { return q.Name == "root" })].Capability
	if !slices.ContainsFunc(root, func(a sim.Amount) bool { return a.Value > 0 && a.Resource != "pods" }) {
		return
	}
	missing := requested(w, func(resource string) bool {
		_, listed := root.Of(resource)
		return !listed && resource != "pods"
	})
	if missing != "" {
		c.Report(config.Warning, p.at.Line, "the capability of the queue root leaves out %s, which capacity takes as 0, so no pod that asks for it runs; add it there", missing)
	}
}
