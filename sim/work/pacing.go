package work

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
	hooks []hook.Named[func(*cluster.Pod, float64) float64]
	jobs  []*pacedJob // by index, from a job's first work to its end
	stale []*cluster.Job
	// working and nodes are scratch space.
	working []*cluster.Pod
	nodes   []*cluster.Node
}

type pacedJob struct {
	pods []pace
	// restoredAt is when a team can work again, after any of its pods has resumed.
	restoredAt world.Time
	// apart is set if no pod's pace bears on another's.
	apart, stale bool
}

// A pace is a pod's work in its present stay.
type pace struct {
	// It works at speed from since, which is still to come while it restores.
	speed, next float64
	since       world.Time
	// Before that it has worked for so long, and done so much, of which its checkpoints have kept a part.
	worked     world.Time
	done, kept float64
}

func (p *pacing) of(pod *cluster.Pod) *pace { return &p.jobs[pod.Job.Index].pods[cluster.PlaceOf(pod)] }

func (p *pace) doneAt(t world.Time) float64 {
	return p.done + float64(p.speed*float64(max(t-p.since, 0)))
}

// advance counts the work up to now, with a checkpoint after every so much time at work.
func (p *pace) advance(now, every world.Time) {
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
func (t *Tracker) beginPace(pod *cluster.Pod) {
	job := pod.Job
	paced := t.pacing.jobs[job.Index]
	if paced == nil {
		alone := len(job.Pods) == 1 || !job.Together() && !job.Spec.SharesWork && t.Spreads(job) == nil
		paced = &pacedJob{pods: make([]pace, len(job.Pods)), apart: alone && t.pacing.hooks == nil}
		t.pacing.jobs[job.Index] = paced
	}
	p, progress := t.pacing.of(pod), cluster.ProgressOf(pod)
	*p, progress.Due = pace{since: t.c.Now}, world.Never
	if progress.Saved > 0 {
		p.since = t.After(t.options.Restore)
		if job.Together() {
			paced.restoredAt = p.since
		}
	}
	if paced.apart {
		p.speed = t.SpeedOn(job, pod.Node())
		t.finishAlone(pod)
	} else {
		t.pacing.mark(job)
	}
}

func (p *pacing) mark(job *cluster.Job) {
	if paced := p.jobs[job.Index]; paced != nil && !paced.apart && !paced.stale {
		paced.stale, p.stale = true, append(p.stale, job)
	}
}

// markNode is called when a pod comes to a node, stops there or leaves it. Only a plugin heeds neighbours.
func (p *pacing) markNode(node *cluster.Node) {
	if p.hooks != nil {
		for _, pod := range node.UnsortedPods() {
			p.mark(pod.Job)
		}
	}
}

// repace gives the marked jobs their new speeds, and moves their finishes.
func (t *Tracker) repace() {
	p := t.pacing
	slices.SortFunc(p.stale, func(a, b *cluster.Job) int { return a.Index - b.Index })
	for _, job := range p.stale {
		if paced := p.jobs[job.Index]; paced != nil {
			paced.stale = false
			t.repaceJob(job, paced)
		}
	}
	p.stale, t.c.Deciding = p.stale[:0], nil
}

func (t *Tracker) repaceJob(job *cluster.Job, paced *pacedJob) {
	working, nodes := t.pacing.working[:0], t.pacing.nodes[:0]
	for i := range job.Pods {
		if pod := &job.Pods[i]; cluster.ProgressOf(pod).Works {
			working, nodes = append(working, pod), append(nodes, pod.Node())
		}
	}
	t.pacing.working, t.pacing.nodes = working, nodes
	slowest := t.askSpeeds(job, working, nodes)
	for _, pod := range working {
		p := t.pacing.of(pod)
		if job.Together() {
			p.next = slowest
		}
		if p.next == p.speed && paced.restoredAt <= p.since {
			continue
		}
		p.advance(t.c.Now, t.options.Checkpoint)
		p.speed, p.since = p.next, max(p.since, paced.restoredAt)
		if !job.Spec.SharesWork {
			t.finishAlone(pod)
		}
	}
	if job.Spec.SharesWork && len(working) > 0 {
		t.finishJointly(job, working)
	}
}

// askSpeeds sets the next speed of each of a job's working pods, which are on those nodes, and returns the least.
func (t *Tracker) askSpeeds(job *cluster.Job, working []*cluster.Pod, nodes []*cluster.Node) (slowest float64) {
	gpus := job.Spec.GPUs()
	if gpu, found := t.c.World.Resource(world.GPU); found && job.Spec.SharesWork {
		held := int64(0)
		for _, pod := range working {
			held += pod.Shape.Requests[gpu]
		}
		// With none at work it is still a job with GPUs, as it was when its nodes were chosen.
		gpus = max(held, min(gpus, 1))
	}
	slowest, model, listed := math.Inf(1), -1, 0.0
	for _, pod := range working {
		if own := t.c.World.Speeds.ModelOf(pod.Node().Index); own != model {
			model, listed = own, speedAcross(t.levels(job, gpus, own), nodes)
		}
		t.c.Deciding = pod
		if listed == 0 {
			panic(fmt.Errorf("the scheduler spread job %s wider than its speeds allow; give that spread a speed above 0", job.Spec.Name))
		}
		speed := listed
		for _, h := range t.pacing.hooks {
			if speed = h.Call(pod, speed); !world.ValidSpeed(speed) {
				panic(fmt.Errorf("plugin %s gave a speed of %g, which is not from %g to %g", h.Plugin, speed, world.MinSpeed, world.MaxSpeed))
			}
		}
		t.pacing.of(pod).next, slowest = speed, min(slowest, speed)
	}
	return slowest
}

func (t *Tracker) finishAlone(pod *cluster.Pod) {
	p := t.pacing.of(pod)
	left := float64(pod.Duration()-cluster.ProgressOf(pod).Saved) - p.done
	t.finishAt(pod, t.later(p.since, left/p.speed))
}

// finishJointly finds when the pods will have done all that is left of their job's shared work. The first has the event.
func (t *Tracker) finishJointly(job *cluster.Job, working []*cluster.Pod) {
	slices.SortStableFunc(working, func(a, b *cluster.Pod) int { return cmp.Compare(t.pacing.of(a).since, t.pacing.of(b).since) })
	left, from, rate := t.sharedLeft(job), t.c.Now, 0.0
	for _, pod := range working {
		p := t.pacing.of(pod)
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
		cluster.ProgressOf(pod).Due = world.Never
	}
	t.finishAt(working[0], t.later(from, left/rate))
}

func (t *Tracker) sharedLeft(job *cluster.Job) (left float64) {
	for i := range job.Pods {
		left += float64(job.Pods[i].Duration() - t.Attained(&job.Pods[i]))
	}
	return max(left, 0)
}

func (t *Tracker) later(from world.Time, wait float64) world.Time {
	return t.After(from - t.c.Now + world.Time(math.Round(min(max(wait, 0), float64(2*world.MaxInstant+1)))))
}

// stopPace returns for how long the pod did the work that it keeps, and how much that is.
func (t *Tracker) stopPace(pod *cluster.Pod, keepsAll bool) (kept, work world.Time) {
	p, every := t.pacing.of(pod), t.options.Checkpoint
	p.advance(t.c.Now, every)
	t.pacing.mark(pod.Job)
	t.pacing.markNode(t.c.Nodes[t.StayOf(pod).Node])
	if keepsAll {
		return p.worked, world.Time(math.Round(p.done))
	}
	return checkpointed(p.worked, every), world.Time(math.Round(p.kept))
}

// FinishShared ends the pods of a job whose shared work is done, even those that still wait.
func (t *Tracker) FinishShared(job *cluster.Job) {
	for i := range job.Pods {
		pod := &job.Pods[i]
		if cluster.ProgressOf(pod).Works {
			t.stopWork(pod, true)
		}
		if pod.Node() != nil {
			t.endStay(pod)
		}
		if status := pod.Status(); status != cluster.PodRunning && status != cluster.PodLate {
			t.record.Withdrawals = append(t.record.Withdrawals, t.ArrivalOf(pod))
		}
		t.c.Move(pod, cluster.PodSucceeded)
		t.c.Nominate(pod, nil)
	}
	t.Loops.Headway()
	t.pacing.jobs[job.Index] = nil
}
