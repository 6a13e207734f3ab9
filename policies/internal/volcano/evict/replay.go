package evict

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// Shortcut PreemptReplay. Under preempt, the same few jobs try and fail in cycle after cycle: say
// a gang of eight that finds victims for five. The attempts cannot be skipped, since they hold room
// and leave proposals and marks. So each queue's turn is recorded, with all that it read. While
// none of that has changed, its effects are repeated without the work. Nothing invalidates a
// recording: holds compares what it read with the present.

// A recording is what one queue's turn read and did.
type recording struct {
	valid      bool
	waiting    []hopeful
	fleetEpoch int64

	jobs  []reading[*sim.Job]
	nodes []reading[*sim.Node]
	// The candidates may change, if they gain no node that was not read.
	candidates []*candidates
	// If limited is set, Allocatable answers the same while the queue's room is within these.
	least, most sim.Vector
	limited     bool

	tried   []*sim.Pod
	effects []effect
}

// A hopeful is a job that may act in a turn, with whether its cohort has hope.
type hopeful struct {
	job  *sim.Job
	hope bool
}

// A reading is a thing with the fingerprint that it had.
type reading[T any] struct {
	of          T
	fingerprint uint64
}

// An effect is a pod that the turn pipelined, with the proposal that it left. The node is nil if that
// was undone. Their order decides which shared GPU each pod gets.
type effect struct {
	pod            *sim.Pod
	node, proposed *sim.Node
}

// A recorder makes and replays recordings. Its methods that read and note do nothing unless one
// is being made. Only the first read of a thing counts, as the turn itself may change it.
type recorder struct {
	sim.Parts
	candidates *candidateIndex
	current    *recording
	// serial numbers the recordings, and jobRead has the last that read each job.
	serial  int64
	jobRead []int64
	read    bitset.Set // the nodes that the recording in hand has
	// allocated and room are the queue's when the turn began.
	allocated, room sim.Vector
	waiting         []hopeful // scratch space
}

func (r *recorder) init(parts sim.Parts, candidates *candidateIndex) {
	w := parts.Cluster.World
	*r = recorder{
		Parts: parts, candidates: candidates, room: w.Vector(nil),
		jobRead: make([]int64, len(w.Jobs)), read: bitset.New(len(w.Nodes))}
}

// on reports whether all that a turn reads can be recorded, which a sample of the nodes cannot.
func (r *recorder) on() bool {
	a, shortcuts := &r.Hooks.Assume, r.Cluster.Shortcuts
	return a.Local && a.LocalQueueOrder && !a.Watched && !r.Search.SamplesNow() && shortcuts.On(shortcut.PreemptReplay) && shortcuts.On(shortcut.Candidates)
}

// replayOrPreempt repeats the queue's last turn if it would come out the same, and otherwise takes one.
func (e *evictor) replayOrPreempt(q *starvingQueue) {
	r, c, last := &e.recorder, e.Cluster, &q.last
	if !r.on() {
		e.preempt(q)
		return
	}
	r.waiting = r.waiting[:0]
	for _, m := range e.roster.Lines[q.queue.Index] {
		if e.mayAct(m) {
			r.waiting = append(r.waiting, hopeful{m.Job, e.hopeful(&m.Value)})
		}
	}
	if last.valid && slices.Equal(last.waiting, r.waiting) && r.holds(last, q.queue) {
		c.Shortcuts.Hit(shortcut.PreemptReplay)
		r.repeat(last)
		return
	}
	*last = recording{
		valid: true, waiting: append(last.waiting[:0], r.waiting...), fleetEpoch: c.FleetEpoch,
		jobs: last.jobs[:0], nodes: last.nodes[:0], candidates: last.candidates[:0],
		least: last.least, most: last.most, tried: last.tried[:0], effects: last.effects[:0],
	}
	r.current, r.allocated = last, append(r.allocated[:0], q.queue.Allocated()...)
	r.candidates.recordings++
	r.serial = r.candidates.recordings
	clear(r.read)
	for _, h := range r.waiting {
		r.readJob(h.job)
	}
	e.preempt(q)
	for i := range last.effects {
		last.effects[i].proposed = last.effects[i].pod.Proposed()
	}
	r.current = nil
}

func (r *recorder) repeat(last *recording) {
	for _, e := range last.effects {
		if e.node != nil {
			r.Cluster.Pipeline(e.pod, e.node)
		}
		r.Cluster.Propose(e.pod, e.proposed)
	}
	for _, pod := range last.tried {
		r.Cluster.MarkTried(pod)
	}
}

// holds reports whether all that the turn read is as it was.
func (r *recorder) holds(last *recording, queue *sim.Queue) bool {
	for _, read := range last.nodes {
		if read.of.Fingerprint() != read.fingerprint {
			return false
		}
	}
	for _, read := range last.jobs {
		if r.Cluster.JobFingerprint(read.of) != read.fingerprint {
			return false
		}
	}
	if last.fleetEpoch != r.Cluster.FleetEpoch {
		return false
	}
	if last.limited {
		r.Hooks.Assume.RoomToAllocate(queue, r.room)
		for i, room := range r.room {
			if room < last.least[i] || room > last.most[i] {
				return false
			}
		}
	}
	return r.offersNoMore(last)
}

// offersNoMore reports whether every candidate was read.
func (r *recorder) offersNoMore(last *recording) bool {
	clear(r.read)
	for _, read := range last.nodes {
		r.read.Add(read.of.Index)
	}
	for _, c := range last.candidates {
		if !c.kept() {
			return false
		}
		r.candidates.catchUp(c)
		for i := 0; c.count > 0 && i < len(c.nodes); i++ {
			if c.nodes[i]&^r.read[i] != 0 {
				return false
			}
		}
	}
	return true
}

// abandon gives up on a turn that has read something which holds cannot check.
func (r *recorder) abandon() {
	if r.current != nil {
		r.current.valid, r.current = false, nil
	}
}

func (r *recorder) noteTried(pod *sim.Pod) {
	if r.current != nil && pod.Nominated() != nil {
		r.current.tried = append(r.current.tried, pod)
	}
}

func (r *recorder) notePipelined(pod *sim.Pod) {
	if r.current != nil {
		r.current.effects = append(r.current.effects, effect{pod: pod, node: pod.Node()})
	}
}

// noteDiscarded follows the job's one attempt on other jobs' pods.
func (r *recorder) noteDiscarded(job *sim.Job) {
	if r.current != nil {
		for i := len(r.current.effects) - 1; i >= 0 && r.current.effects[i].pod.Job == job; i-- {
			r.current.effects[i].node = nil
		}
	}
}

func (r *recorder) readJob(job *sim.Job) {
	if r.current != nil && r.jobRead[job.Index] != r.serial {
		r.jobRead[job.Index] = r.serial
		r.current.jobs = append(r.current.jobs, reading[*sim.Job]{job, r.Cluster.JobFingerprint(job)})
	}
}

func (r *recorder) readNode(node *sim.Node) {
	if r.current != nil && !r.read.Has(node.Index) {
		r.read.Add(node.Index)
		r.current.nodes = append(r.current.nodes, reading[*sim.Node]{node, node.Fingerprint()})
	}
}

func (r *recorder) readCandidates(c *candidates) {
	if r.current != nil && c.readIn != r.serial {
		c.readIn, r.current.candidates = r.serial, append(r.current.candidates, c)
	}
}

// readMembers is readCandidates with each of their nodes.
func (r *recorder) readMembers(c *candidates) {
	if r.current != nil && c.count > mostRead {
		r.abandon()
	}
	if r.current != nil {
		r.readCandidates(c)
		for i := range c.nodes.All() {
			r.readNode(r.Cluster.Nodes[i])
		}
	}
}

// mostRead is the most candidates that are likely to stay as they are until the next turn.
const mostRead = 512

// readAllocatable narrows the room, at the start of the turn, that gives this answer.
func (r *recorder) readAllocatable(pod *sim.Pod, answer bool) {
	c, allocated := r.current, pod.Job.Queue.Allocated()
	if c == nil {
		return
	}
	if !c.limited {
		r.Hooks.Assume.RoomToAllocate(pod.Job.Queue, r.room)
		r.room.Add(allocated, 1)
		r.room.Add(r.allocated, -1)
		c.limited, c.least, c.most = true, append(c.least[:0], r.room...), append(c.most[:0], r.room...)
		c.least.Fill(math.MinInt64)
		c.most.Fill(math.MaxInt64)
	}
	for i, request := range pod.Shape.Requests {
		switch asked := request + allocated[i] - r.allocated[i]; {
		case request == 0 || sim.Resource(i) == sim.Pods:
		case answer:
			c.least[i] = max(c.least[i], asked)
		case asked > r.room[i]:
			c.most[i] = min(c.most[i], asked-1)
			return
		}
	}
	if !answer {
		r.abandon() // it was refused for something else than room
	}
}
