package explain

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// An Eviction is one pod made to give way to another or, if For is empty, suspended.
type Eviction struct {
	Time     float64 `json:"time"`
	Victim   string  `json:"victim"`
	Node     string  `json:"node"`
	For      string  `json:"for"`
	ForJob   string  `json:"for_job"`
	ForQueue string  `json:"for_queue"`
	Action   string  `json:"action"`
	// Plugins are those that agreed to offer the victim.
	Plugins []string `json:"plugins"`
	// Why is the action's own account of its choice, if it gives one.
	Why string `json:"why,omitempty"`
	// Others are the other pods that the action put to the plugins.
	Others []Bystander `json:"others,omitempty"`
}

// A Bystander is a pod that might have been evicted in a victim's place.
type Bystander struct {
	Pod string `json:"pod"`
	// SparedBy are the plugins that did not offer it. If there are none, Order is
	// what ranked it against the victim, and Earlier whether it had already gone.
	SparedBy []string `json:"spared_by,omitempty"`
	Order    *Order   `json:"order,omitempty"`
	Earlier  bool     `json:"evicted_earlier"`
}

// An evictionLog tells the evictions that were carried out from those undone.
type evictionLog struct {
	*play
	// concerns picks the evictions to note, and done is told of those that stood.
	concerns func(*sim.Eviction) bool
	done     func(victim *sim.Pod, e *Eviction)

	victims   []*sim.Pod // of this instant
	tentative map[*sim.Pod]*Eviction

	// subject is the pod whose bystanders are noted, from the plugins' latest offers.
	subject    *sim.Pod
	candidates []*sim.Pod
	offers     map[string][]*sim.Pod
}

func (p *play) logEvictions(concerns func(*sim.Eviction) bool, done func(*sim.Pod, *Eviction)) *evictionLog {
	return &evictionLog{play: p, concerns: concerns, done: done, tentative: map[*sim.Pod]*Eviction{}, offers: map[string][]*sim.Pod{}}
}

func (l *evictionLog) observer() sim.Observer {
	return sim.Observer{Evicting: l.evicting, Settled: l.settled}
}

func (l *evictionLog) noteOffer(plugin string, candidates, victims []*sim.Pod) {
	if slices.Contains(candidates, l.subject) {
		l.candidates, l.offers[plugin] = slices.Clone(candidates), slices.Clone(victims)
	}
}

func (l *evictionLog) evicting(s *sim.Session, e *sim.Eviction) {
	if !l.concerns(e) {
		delete(l.tentative, e.Victim)
		return
	}
	noted := &Eviction{
		Time: s.Now().Seconds(), Victim: e.Victim.Name(), Node: e.Victim.Node().Spec.Name,
		Action: l.action, Plugins: append([]string{}, e.Plugins...),
	}
	if e.For != nil {
		noted.For, noted.ForJob, noted.ForQueue = e.For.Name(), e.For.Job.Spec.Name, e.For.Job.Queue.Spec.Name
	}
	if why := s.Reasons().Evicted; why != nil {
		noted.Why = why(e)
	}
	for i := 0; e.For != nil && e.Victim == l.subject && i < len(l.candidates); i++ {
		if l.candidates[i] != e.Victim {
			noted.Others = append(noted.Others, l.bystander(e, l.candidates[i]))
		}
	}
	l.victims, l.tentative[e.Victim] = append(l.victims, e.Victim), noted
}

func (l *evictionLog) bystander(e *sim.Eviction, other *sim.Pod) Bystander {
	b := Bystander{Pod: other.Name(), Earlier: other.Status() == sim.PodEvicted}
	for _, plugin := range e.Plugins {
		if !slices.Contains(l.offers[plugin], other) {
			b.SparedBy = append(b.SparedBy, plugin)
		}
	}
	// Evictions change ranks, so what put an earlier victim first may no longer show.
	if b.SparedBy == nil && !b.Earlier {
		b.Order = new(l.victimOrder(e.Victim, other, e.For.Job.Queue))
	}
	return b
}

func (l *evictionLog) settled(*sim.Session) bool {
	for _, victim := range l.victims {
		if noted := l.tentative[victim]; noted != nil && victim.Status() == sim.PodReleasing {
			l.done(victim, noted)
		}
		delete(l.tentative, victim)
	}
	l.victims = l.victims[:0]
	return true
}

// A Loop is a set of jobs whose pods were evicted and replaced without end.
type Loop struct {
	Start float64  `json:"start"`
	Jobs  []string `json:"jobs"`
	// Outcomes say how the victims went, and Plugins offered them.
	Outcomes []string `json:"outcomes"`
	Plugins  []string `json:"plugins"`
}

func (r *Replay) loopOf(loop sim.Loop) Loop {
	described := Loop{Start: loop.Start.Seconds(), Plugins: loop.Plugins}
	for _, job := range loop.Jobs {
		described.Jobs = append(described.Jobs, r.world.Jobs[job].Name)
	}
	for _, outcome := range loop.Outcomes {
		described.Outcomes = append(described.Outcomes, outcome.String())
	}
	return described
}

// A Fate is why a job was left unfinished when the run ended.
type Fate struct {
	Blocker *Blocker `json:"left_waiting,omitempty"`
	Loop    *Loop    `json:"loop,omitempty"`
	// Dropped is set if the job did not wait, since a fill drops what does not fit.
	Dropped bool `json:"dropped,omitempty"`
}

func (r *Replay) dropped(job int) bool {
	return r.run.Engine().DropWaiting && r.starts[job] == sim.Never
}

func (r *Replay) fateOf(record *sim.Record, job int) (fate Fate) {
	if blocker := record.Jobs[job].Blocker; blocker != nil {
		fate.Blocker, fate.Dropped = new(blockerOf(*blocker)), r.dropped(job)
	}
	for _, loop := range record.Loops {
		if slices.Contains(loop.Jobs, job) {
			fate.Loop = new(r.loopOf(loop))
		}
	}
	return fate
}
