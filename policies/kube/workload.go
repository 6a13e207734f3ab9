package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/policies/internal/kube/schedule"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/policies/internal/term"
	"github.com/scoria-sim/scoria/sim"
)

func (c *document) Advise(s *config.Source, w *sim.World) {
	c.adviseOnNames(s, w)
	if slices.ContainsFunc(w.Queues, func(q sim.QueueSpec) bool { return len(q.Capability)+len(q.Deserved)+len(q.Guarantee) > 0 }) {
		s.Report(config.Warning, 1, "the queues' quotas have no effect: kube-scheduler has no queues")
		s.MarkUnlimited()
	}
	for _, p := range c.profiles {
		c.adviseOnGPUs(s, p, w)
		for _, e := range p.points[score] {
			t, _ := findInTree(e.name)
			if why := p.idle(e.name, w); why != "" && or(e.scoring.weight, 0) > c.defaultWeight(t) {
				s.Report(config.Warning, e.scoring.at.Get("weight").Line, "the weight of %s has no effect here: %s", e.name, why)
			}
		}
		if p.packs() && p.spreadsByDefault() && 2*p.weight(plugin.Spread) > p.weight(plugin.Fit) && anyPod(w, spreadByDefault) {
			s.Report(config.Warning, p.argsAt(plugin.Fit).Line, "this work has pods that the default spread keeps apart, which undoes their packing; %s", spreadCure)
		}
	}
}

// adviseOnNames gives only a note for Volcano's pods, whose replay here is a fair question.
func (c *document) adviseOnNames(s *config.Source, w *sim.World) {
	profiles, known := c.schedulerProfiles(), []string(nil)
	for _, p := range profiles {
		known = append(known, p.Name)
	}
	strangers, severity := config.OtherSchedulers(w, known...), config.Warning
	if slices.Equal(strangers, []string{"volcano"}) {
		severity = config.Note
	}
	if strangers != nil && profiles != nil {
		s.Report(severity, c.root.Get("profiles").Line, "no profile is named %s, so its pods get the profile %s; a cluster would leave them to another scheduler",
			text.Some(strangers, 3), profiles[schedule.ProfileOf(profiles, &sim.Constraints{})].Name)
	}
}

func anyPod(w *sim.World, test func(*sim.Constraints) bool) bool {
	return slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return test(shape.Constraints) })
}

func spreadByDefault(pod *sim.Constraints) bool { return pod.Owner != nil && len(pod.Spread) == 0 }

// adviseOnGPUs gives only a note if the profile scores as the stock one does.
func (c *document) adviseOnGPUs(s *config.Source, p *profile, w *sim.World) {
	strategy, severity := p.strategy(), config.Note
	resources := plugin.Resources(strategy.Resources)
	if p.packs() {
		severity = config.Warning
	}
	for r, name := range w.Resources {
		isGPU := name == sim.GPU || name == "amd.com/gpu"
		listed := slices.ContainsFunc(resources, func(listed term.Weighted) bool { return listed.Resource == name })
		offered := slices.ContainsFunc(w.Nodes, func(n sim.NodeSpec) bool { amount, _ := n.Capacity.Of(name); return amount > 0 })
		asked := len(w.Jobs) == 0 || slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return shape.Requests[r] > 0 })
		if isGPU && offered && asked && !listed && p.weight(plugin.Fit) > 0 {
			s.Report(severity, p.argsAt(plugin.Fit).Get("scoringStrategy").Get("resources").Line,
				"the fleet has GPUs, but %s does not score them; add %s to the resources of its scoringStrategy", plugin.Fit, name)
		}
	}
}

// idle returns why a plugin gives every node the same score on this work, or "".
func (p *profile) idle(name string, w *sim.World) string {
	noNode := func(test func(sim.NodeSpec) bool) bool {
		return len(w.Nodes) > 0 && !slices.ContainsFunc(w.Nodes, test)
	}
	noPod := func(test func(*sim.Constraints) bool) bool { return len(w.Jobs) > 0 && !anyPod(w, test) }
	added := &sim.Constraints{Affinity: &corev1.Affinity{NodeAffinity: argsOf[configv1.NodeAffinityArgs](p, plugin.NodeAffinity).AddedAffinity}}
	switch {
	case name == plugin.Taints && noNode(func(n sim.NodeSpec) bool {
		return slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectPreferNoSchedule })
	}):
		return "no node has a PreferNoSchedule taint"
	case name == plugin.Images && noNode(func(n sim.NodeSpec) bool { return len(n.Images) > 0 }):
		return "no node lists its images"
	case name == plugin.NodeAffinity && !match.HasPreferred(added) && noPod(match.HasPreferred):
		return "no pod has preferred node affinity"
	case name == plugin.PodAffinity && noPod(func(pod *sim.Constraints) bool {
		return pod.Affinity != nil && (pod.Affinity.PodAffinity != nil || pod.Affinity.PodAntiAffinity != nil)
	}):
		return "no pod has affinity to other pods"
	case name == plugin.Spread && noPod(func(pod *sim.Constraints) bool { return pod.Owner != nil || len(pod.Spread) > 0 }):
		return "no pod has a spread constraint, or an owner that gives it one"
	}
	return ""
}

// asksFor is the test of whether some pod asks for one of some resources.
func asksFor(concerns func(resource string) bool) config.RelianceTest {
	return func(w *sim.World) config.Reliance {
		for r, name := range w.Resources {
			if concerns(name) && slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return shape.Requests[r] > 0 }) {
				return config.Reliance{Reason: "pods of this work ask for " + name, Certain: true}
			}
		}
		return config.Reliance{}
	}
}

// An extender that lists its resources is asked only about the pods that want one.
func extenderReliance(e configv1.Extender) config.RelianceTest {
	if len(e.ManagedResources) == 0 {
		return config.Perhaps("it is asked about every pod")
	}
	return asksFor(func(resource string) bool {
		return slices.ContainsFunc(e.ManagedResources, func(r configv1.ExtenderManagedResource) bool { return r.Name == resource })
	})
}
