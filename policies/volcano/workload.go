package volcano

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

func (c *document) Advise(s *config.Source, w *sim.World) {
	judged := *c
	judged.Source = s
	judged.checkHooks()
	judged.checkQueueFields(w)
	judged.checkRootCapability(w)
	judged.checkPodSlots(w)
	judged.checkSchedulerNames(w)
}

// checkSchedulerNames finds pods that neither Volcano nor the default scheduler would place.
func (c *document) checkSchedulerNames(w *sim.World) {
	if names := config.OtherSchedulers(w, "volcano", "default-scheduler"); names != nil {
		c.Report(config.Warning, 0, "pods of this work name the scheduler %s, and would never start on a cluster that has none of that name; here they are placed like the default scheduler's",
			text.Some(names, 3))
	}
}

// checkPodSlots finds a fleet on which a score by "pods" does not even out their number.
func (c *document) checkPodSlots(w *sim.World) {
	p := c.running(strategyPlugin)
	if p == nil || len(w.Nodes) == 0 || !isOn(p.switches, "enableNodeOrder") || p.arguments.Number(strategyWeight) == 0 {
		return
	}
	if !slices.ContainsFunc(strategies(p.arguments), func(s strategy) bool { return s.resource == "pods" && !s.packs() }) {
		return
	}
	fewest, most := w.Capacity(0)[sim.Pods], w.Capacity(0)[sim.Pods]
	for node := range w.Nodes {
		fewest, most = min(fewest, w.Capacity(node)[sim.Pods]), max(most, w.Capacity(node)[sim.Pods])
	}
	if fewest < most {
		c.Report(config.Note, p.arguments.At.Get("resources").Get("pods").Line,
			"the nodes hold from %d to %d pods, and Volcano scores the share of those slots that is free, so nodes with more slots get more pods; "+
				"for equal numbers, give the pods a DoNotSchedule topology spread over kubernetes.io/hostname", fewest, most)
	}
}

// requested returns the first resource that passes the test and that a pod asks for, or "".
func requested(w *sim.World, test func(resource string) bool) string {
	for r, name := range w.Resources {
		if test(name) && slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return shape.Requests[r] > 0 }) {
			return name
		}
	}
	return ""
}
