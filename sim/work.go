package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// pacing follows the work of pods in a run where that is not just the time on a node: one with
// speeds, shared work or a cost of resuming. Any other run has none, and fixes each finish at binding.
//
// A change marks the jobs that it bears on, and their speeds and finishes are worked out again when
// the cycle ends. No time passes in between.
type pacing struct {
	hooks []hook.Named[func(*Pod, float64) float64]
	jobs  []*pacedJob // by index, from a job's first work to its end
	stale []*Job
	// working and nodes are scratch space.
	working []*Pod
	nodes   []*Node
}

type pacedJob struct {
	pods []pace
	// restoredAt is when a team can work again, after any of its pods has resumed.
	restoredAt Time
	// apart is set if no pod's pace bears on another's.
	apart, stale bool
}

// A pace is a pod's work in its present stay.
type pace struct {
	// It works at speed from since, which is still to come while it restores.
	speed, next float64
	since       Time
	// Before that it has worked for so long, and done so much, of which its checkpoints have kept a part.
	worked     Time
	done, kept float64
}

func (s *Session) openPacing() {
	hooks := hook.Collect(s.hooks.Plugins, func(h *Hooks) func(*Pod, float64) float64 { return h.Speed })
	if w := s.World(); w.Speeds != nil || w.HasSharedWork || s.options.Restore > 0 || hooks != nil {
		s.pacing = &pacing{hooks: hooks, jobs: make([]*pacedJob, len(w.Jobs))}
	}
}

func (p *pacing) of(pod *Pod) *pace { return &p.jobs[pod.Job.Index].pods[cluster.PlaceOf(pod)] }

func (p *pace) doneAt(t Time) float64 { return p.done + float64(p.speed*float64(max(t-p.since, 0))) }

// advance counts the work up to now, with a checkpoint after every so much time at work.
func (p *pace) advance(now, every Time) {
	if now <= p.since {
		return
	}
	worked := p.worked + now - p.since
	if every > 0 && worked/every > p.worked/every {
		p.kept = p.doneAt(now - worked%every)
	}
	p.done, p.worked, p.since = p.doneAt(now), worked, now
}

// beginPace is called when a pod's work begins.
func (s *Session) beginPace(pod *Pod) {
	job := pod.Job
	paced := s.pacing.jobs[job.Index]
	if paced == nil {
		alone := len(job.Pods) == 1 || !job.Together() && !job.Spec.SharesWork && s.Spreads(job) == nil
		paced = &pacedJob{pods: make([]pace, len(job.Pods)), apart: alone && s.pacing.hooks == nil}
		s.pacing.jobs[job.Index] = paced
	}
	p, progress := s.pacing.of(pod), cluster.ProgressOf(pod)
	*p, progress.Due = pace{since: s.Now()}, Never
	if progress.Saved > 0 {
		p.since = s.after(s.options.Restore)
		if job.Together() {
			paced.restoredAt = p.since
		}
	}
	if paced.apart {
		p.speed = s.SpeedOn(job, pod.Node())
		s.finishAlone(pod)
	} else {
		s.pacing.mark(job)
	}
}

func (p *pacing) mark(job *Job) {
	if paced := p.jobs[job.Index]; paced != nil && !paced.apart && !paced.stale {
		paced.stale, p.stale = true, append(p.stale, job)
	}
}

// markNode is called when a pod comes to a node, stops there or leaves it. Only a plugin heeds neighbours.
func (p *pacing) markNode(node *Node) {
	if p.hooks != nil {
		for _, pod := range node.UnsortedPods() {
			p.mark(pod.Job)
		}
	}
}

// repace gives the marked jobs their new speeds, and moves their finishes.
func (s *Session) repace() {
	p := s.pacing
	slices.SortFunc(p.stale, func(a, b *Job) int { return a.Index - b.Index })
	for _, job := range p.stale {
		if paced := p.jobs[job.Index]; paced != nil {
			paced.stale = false
			s.repaceJob(job, paced)
		}
	}
	p.stale, s.cluster.Deciding = p.stale[:0], nil
}

func (s *Session) repaceJob(job *Job, paced *pacedJob) {
	working, nodes := s.pacing.working[:0], s.pacing.nodes[:0]
	for i := range job.Pods {
		if pod := &job.Pods[i]; cluster.ProgressOf(pod).Works {
			working, nodes = append(working, pod), append(nodes, pod.Node())
		}
	}
	s.pacing.working, s.pacing.nodes = working, nodes
	slowest := s.askSpeeds(job, working, nodes)
	for _, pod := range working {
		p := s.pacing.of(pod)
		if job.Together() {
			p.next = slowest
		}
		if p.next == p.speed && paced.restoredAt <= p.since {
			continue
		}
		p.advance(s.Now(), s.options.Checkpoint)
		p.speed, p.since = p.next, max(p.since, paced.restoredAt)
		if !job.Spec.SharesWork {
			s.finishAlone(pod)
		}
	}
	if job.Spec.SharesWork && len(working) > 0 {
		s.finishJointly(job, working)
	}
}

// askSpeeds sets the next speed of each of a job's working pods, which are on those nodes, and returns the least.
func (s *Session) askSpeeds(job *Job, working []*Pod, nodes []*Node) (slowest float64) {
	gpus := job.Spec.GPUs()
	if gpu, found := s.World().Resource(GPU); found && job.Spec.SharesWork {
		gpus = 0
		for _, pod := range working {
			gpus += pod.Shape.Requests[gpu]
		}
	}
	slowest, model, listed := math.Inf(1), -1, 0.0
	for _, pod := range working {
		if own := s.World().Speeds.ModelOf(pod.Node().Index); own != model {
			model, listed = own, speedAcross(s.levels(job, gpus, own), nodes)
		}
		s.cluster.Deciding = pod
		if listed == 0 {
			panic(fmt.Errorf("the scheduler spread job %s wider than its speeds allow; give that spread a speed above 0", job.Spec.Name))
		}
		speed := listed
		for _, h := range s.pacing.hooks {
			if speed = h.Call(pod, speed); !world.ValidSpeed(speed) {
				panic(fmt.Errorf("plugin %s gave a speed of %g, which is not from %g to %g", h.Plugin, speed, world.MinSpeed, world.MaxSpeed))
			}
		}
		s.pacing.of(pod).next, slowest = speed, min(slowest, speed)
	}
	return slowest
}

func (s *Session) finishAlone(pod *Pod) {
	p := s.pacing.of(pod)
	left := float64(pod.Duration()-cluster.ProgressOf(pod).Saved) - p.done
	s.finishAt(pod, s.later(p.since, left/p.speed))
}

// finishJointly finds when the pods will have done all that is left of their job's shared work. The first has the event.
func (s *Session) finishJointly(job *Job, working []*Pod) {
	slices.SortStableFunc(working, func(a, b *Pod) int { return cmp.Compare(s.pacing.of(a).since, s.pacing.of(b).since) })
	left, from, rate := s.sharedLeft(job), s.Now(), 0.0
	for _, pod := range working {
		p := s.pacing.of(pod)
		if p.since > from { // it is restoring
			meanwhile := float64(rate * float64(p.since-from))
			if rate > 0 && meanwhile >= left {
				break
			}
			left, from = left-meanwhile, p.since
		}
		rate += p.speed
	}
	for _, pod := range working[1:] {
		cluster.ProgressOf(pod).Due = Never
	}
	s.finishAt(working[0], s.later(from, left/rate))
}

func (s *Session) sharedLeft(job *Job) (left float64) {
	for i := range job.Pods {
		left += float64(job.Pods[i].Duration() - s.Attained(&job.Pods[i]))
	}
	return max(left, 0)
}

func (s *Session) later(from Time, wait float64) Time {
	return s.after(from - s.Now() + Time(math.Round(min(max(wait, 0), float64(2*world.MaxInstant+1)))))
}

// stopPace returns for how long the pod did the work that it keeps, and how much that is.
func (s *Session) stopPace(pod *Pod, keepsAll bool) (kept, work Time) {
	p, every := s.pacing.of(pod), s.options.Checkpoint
	p.advance(s.Now(), every)
	s.pacing.mark(pod.Job)
	s.pacing.markNode(s.Nodes()[s.stayOf(pod).Node])
	if keepsAll {
		return p.worked, Time(math.Round(p.done))
	}
	return checkpointed(p.worked, every), Time(math.Round(p.kept))
}

// finishShared ends a job whose shared work is done. It needs its other pods no more.
func (s *Session) finishShared(job *Job) {
	s.Admit(job) // so that the hooks are told of its end as of any other job's
	waited := job.Waiting() > 0
	for i := range job.Pods {
		pod := &job.Pods[i]
		if cluster.ProgressOf(pod).Works {
			s.stopWork(pod, true)
		}
		if pod.Node() != nil {
			s.endStay(pod)
		}
		if status := pod.Status(); status != PodRunning && status != PodLate {
			s.record.Withdrawals = append(s.record.Withdrawals, s.arrivalOf(pod))
		}
		s.cluster.Move(pod, PodSucceeded)
		s.cluster.Nominate(pod, nil)
	}
	for i := 0; waited && i < len(s.onRevised); i++ {
		s.onRevised[i](job)
	}
	s.loops.headway()
	s.complete(job) // but its memory is not reused, since its late pods may still have events
}
