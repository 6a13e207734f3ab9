package sim

import "cmp"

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

	jobOrderers []string
	gangPhase   bool
	foresight   foresight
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
	keep(&p.jobOrderers, from.plugin, h.JobOrder != nil)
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

// firstOpinion returns the first answer that is not 0, and whose it is.
func firstOpinion[T any](orders []func(a, b T) int, a, b T) (opinion, from int) {
	for i, order := range orders {
		if opinion := order(a, b); opinion != 0 {
			return opinion, i
		}
	}
	return 0, -1
}

// CompareJobs returns a negative number if a goes before b: by the plugins, then
// by submit time and name.
func (s *Session) CompareJobs(a, b *Job) int {
	for _, order := range s.plugins.jobOrder {
		if opinion := order(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

// CompareQueues returns a negative number if a goes before b: by the plugins,
// then by name.
func (s *Session) CompareQueues(a, b *Queue) int {
	for _, order := range s.plugins.queueOrder {
		if opinion := order(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

// ComparePods returns a negative number if a goes before b: by the plugins, then
// by index, creation time and name.
func (s *Session) ComparePods(a, b *Pod) int {
	if opinion, _ := firstOpinion(s.plugins.podOrder, a, b); opinion != 0 {
		return opinion
	}
	return byAge(a, b)
}

// A refusal is a verdict against, with the plugin that gave it.
type refusal struct {
	Verdict
	plugin string
}

func (s *Session) refusesAdmission(job *Job) (refusal, bool) {
	permitted := -1
	for i := range s.plugins.admit {
		h := &s.plugins.admit[i]
		if permitted >= 0 && h.tier > permitted {
			break
		}
		switch verdict := h.call(job); {
		case verdict.Vote < Abstain:
			return refusal{verdict, h.plugin}, true
		case verdict.Vote > Abstain:
			permitted = h.tier
		}
	}
	return refusal{}, false
}

// Admissible holds the vote on admitting a Pending job.
func (s *Session) Admissible(job *Job) bool {
	_, refused := s.refusesAdmission(job)
	return !refused
}

// Pipelined holds the vote on letting a job that is not ready keep its placements.
func (s *Session) Pipelined(job *Job) bool {
	permitted := -1
	for _, h := range s.plugins.pipelined {
		if permitted >= 0 && h.tier > permitted {
			break
		}
		switch vote := h.call(job); {
		case vote < Abstain:
			return false
		case vote > Abstain:
			permitted = h.tier
		}
	}
	return true
}

func (s *Session) refusesAllocation(pod *Pod) (refusal, bool) {
	s.current = pod
	for i := range s.plugins.allocatable {
		h := &s.plugins.allocatable[i]
		if verdict := h.call(pod); verdict.Vote < Abstain {
			return refusal{verdict, h.plugin}, true
		}
	}
	return refusal{}, false
}

// Allocatable reports whether the pod's queue may have it.
func (s *Session) Allocatable(pod *Pod) bool {
	_, refused := s.refusesAllocation(pod)
	s.readAllocatable(pod, !refused)
	return !refused
}

func (s *Session) findsOverused(queue *Queue) (plugin string, overused bool) {
	for _, h := range s.plugins.overused {
		if h.call(queue) {
			return h.plugin, true
		}
	}
	return "", false
}

// Overused reports whether the queue is to get nothing more in this cycle.
func (s *Session) Overused(queue *Queue) bool {
	_, overused := s.findsOverused(queue)
	return overused
}

func all[T any](hooks []func(T) bool, subject T) bool {
	for _, hook := range hooks {
		if !hook(subject) {
			return false
		}
	}
	return true
}

// Valid reports whether the job may be scheduled at all.
func (s *Session) Valid(job *Job) bool {
	if !s.plugins.foresight.recalls {
		return all(s.plugins.valid, job)
	}
	return s.standingOf(job).valid
}

// Ready reports whether the job's placements may be bound.
func (s *Session) Ready(job *Job) bool {
	if known := &job.standing; s.plugins.foresight.recalls && known.holdsFor(s, job) {
		return known.ready
	}
	return all(s.plugins.ready, job)
}

// A standing is what plugins that promise to be local last said of a job.
type standing struct {
	print                  uint64
	fleet                  int64
	valid, ready, starving bool
}

func (st *standing) holdsFor(s *Session, job *Job) bool {
	return st.print == job.print && st.fleet == s.fleetChanges+1
}

func (s *Session) standingOf(job *Job) *standing {
	if !job.standing.holdsFor(s, job) {
		job.standing = standing{job.print, s.fleetChanges + 1, all(s.plugins.valid, job), all(s.plugins.ready, job), s.starving(job)}
	}
	return &job.standing
}
