package sim

// A hook is one plugin's function for some question.
type hook[F any] struct {
	call   F
	plugin string
	tier   int
}

type victimsHook = func(pod *Pod, candidates, victims []*Pod) []*Pod

// plugins holds every hook of the configuration, by question and in order.
type plugins struct {
	beginCycle  []func()
	jobOrder    []func(a, b *Job) int
	queueOrder  []func(a, b *Queue) int
	podOrder    []func(a, b *Pod) int
	admit       []hook[func(*Job) Verdict]
	admitted    []func(*Job)
	dropped     []func(*Job) // the actions' Admitted, which has them look at a job again
	deadlines   []func(*JobSpec) Time
	overused    []hook[func(*Queue) bool]
	allocatable []hook[func(*Pod) Verdict]
	valid       []func(*Job) bool
	ready       []func(*Job) bool
	pipelined   []hook[func(*Job) Vote]
	filters     []*hook[Filter]
	terms       []*hook[Term]
	bestNode    []hook[func(*Pod, []Candidate) *Node]
	bestDevice  func(*Pod, []int64) int

	placed, removed []func(*Pod)
	// Those after these counts are the actions'.
	ownPlaced, ownRemoved int

	starving                 []hook[func(*Job) bool]
	preemptable, reclaimable []hook[victimsHook]
	preemptive               []func(*Pod) bool
	victimQueueOrder         []func(a, b, evictor *Queue) int

	holdsBack []hook[func(*Job) string]

	gangPhase bool
	foresight foresight
}

func openPlugins(s *Session, tiers [][]Plugin) plugins {
	var p plugins
	var opened []hook[Hooks]
	for tier, list := range tiers {
		for _, plugin := range list {
			h := hook[Hooks]{plugin.Open(s), plugin.Name, tier}
			p.add(h)
			opened = append(opened, h)
		}
	}
	p.ownPlaced, p.ownRemoved = len(p.placed), len(p.removed)
	if !s.options.Exhaustive {
		p.foresight = foresee(s, opened)
	}
	return p
}

func keep[F any](list *[]F, call F, set bool) {
	if set {
		*list = append(*list, call)
	}
}

func keepNamed[F any](list *[]hook[F], from hook[Hooks], call F, set bool) {
	keep(list, hook[F]{call, from.plugin, from.tier}, set)
}

func (p *plugins) add(from hook[Hooks]) {
	h := from.call
	keep(&p.beginCycle, h.BeginCycle, h.BeginCycle != nil)
	keep(&p.jobOrder, h.JobOrder, h.JobOrder != nil)
	keep(&p.queueOrder, h.QueueOrder, h.QueueOrder != nil)
	keep(&p.podOrder, h.PodOrder, h.PodOrder != nil)
	keepNamed(&p.admit, from, h.Admit, h.Admit != nil)
	keep(&p.admitted, h.Admitted, h.Admitted != nil)
	keep(&p.deadlines, h.Deadline, h.Deadline != nil)
	keepNamed(&p.overused, from, h.Overused, h.Overused != nil)
	keepNamed(&p.allocatable, from, h.Allocatable, h.Allocatable != nil)
	keep(&p.valid, h.Valid, h.Valid != nil)
	keep(&p.ready, h.Ready, h.Ready != nil)
	keepNamed(&p.pipelined, from, h.Pipelined, h.Pipelined != nil)
	keepNamed(&p.bestNode, from, h.BestNode, h.BestNode != nil)
	if p.bestDevice == nil {
		p.bestDevice = h.BestDevice
	}
	keep(&p.placed, h.Placed, h.Placed != nil)
	keep(&p.removed, h.Removed, h.Removed != nil)
	keepNamed(&p.starving, from, h.Starving, h.Starving != nil)
	keepNamed(&p.preemptable, from, h.Preemptable, h.Preemptable != nil)
	keepNamed(&p.reclaimable, from, h.Reclaimable, h.Reclaimable != nil)
	keep(&p.preemptive, h.Preemptive, h.Preemptive != nil)
	keep(&p.victimQueueOrder, h.VictimQueueOrder, h.VictimQueueOrder != nil)
	keepNamed(&p.holdsBack, from, h.HoldsBack, h.HoldsBack != nil)
	for _, filter := range h.Filters {
		p.filters = append(p.filters, &hook[Filter]{filter, from.plugin, from.tier})
	}
	for _, term := range h.Terms {
		keep(&p.terms, &hook[Term]{term, from.plugin, from.tier}, term.Weight != 0)
	}
	p.gangPhase = p.gangPhase || h.Promises.Gang
}
