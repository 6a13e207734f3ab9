package validate

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
)

// stretches is how finely a history divides its time.
const stretches = 200

// A history is what the recorded waits imply of the cluster's use. It goes by the
// fleet's totals, since most traces do not say where a job ran.
type history struct {
	world       *sim.World
	start, step sim.Time
	stretches   [stretches]stretch
	// fullest is the highest share of each resource that was ever in use.
	fullest []float64
	// queuePeaks has the most that each queue ever held.
	queuePeaks []sim.Vector
	// held marks the jobs for which there was room well before they started.
	held []bool
}

// A stretch has the areas under the use and the capacity, and the highest use.
type stretch struct {
	used, capacity []float64
	peak           sim.Vector
	// eased is set if at some moment no job waited.
	eased bool
}

// A change is one step of the history. At one instant, they come in this order.
type change struct {
	at   sim.Time
	kind uint8
	// index is a job's or a node's. For a job, count pods of a role come or go.
	index, role, count int32
}

const (
	podsEnd = iota
	nodeJoins
	nodeLeaves
	jobWaits
	jobChecked
	jobStarts
	podsStart
)

// recordedStays visits the times for which a job's pods really ran.
func recordedStays(job *sim.JobSpec, visit func(role int, count int32, node string, span sim.Span)) {
	start := job.Submit + job.RecordedWait
	for r := range job.Roles {
		role := &job.Roles[r]
		if role.Pods == nil {
			visit(r, role.Replicas, "", sim.Span{Start: start, End: start + role.Duration})
		}
		for _, pod := range role.Pods {
			own := max(cmp.Or(pod.RecordedStart, start), job.Submit)
			visit(r, 1, pod.Node, sim.Span{Start: own, End: own + pod.Duration})
		}
	}
}

func changesOf(w *sim.World, pad sim.Time) (changes []change, end sim.Time) {
	for j := range w.Jobs {
		job, index := &w.Jobs[j], int32(j)
		recordedStays(job, func(role int, count int32, _ string, span sim.Span) {
			end = max(end, span.End)
			if span.End > span.Start {
				changes = append(changes, change{span.Start, podsStart, index, int32(role), count}, change{span.End, podsEnd, index, int32(role), -count})
			}
		})
		if start := job.Submit + job.RecordedWait; job.RecordedWait > pad {
			changes = append(changes, change{at: job.Submit, kind: jobWaits}, change{at: start - pad, kind: jobChecked, index: index}, change{at: start, kind: jobStarts})
		}
	}
	for n := range w.Nodes {
		for _, span := range w.Nodes[n].Presence() {
			changes = append(changes, change{at: span.Start, kind: nodeJoins, index: int32(n), count: 1}, change{at: span.End, kind: nodeLeaves, index: int32(n), count: -1})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind)) })
	return changes, end
}

// newHistory takes a wait of no more than the pad for none.
func newHistory(w *sim.World, pad sim.Time) *history {
	changes, end := changesOf(w, pad)
	h := &history{world: w, start: w.Jobs[0].Submit, fullest: make([]float64, len(w.Resources)), held: make([]bool, len(w.Jobs))}
	h.step = (end-h.start)/stretches + 1
	for i := range h.stretches {
		h.stretches[i] = stretch{used: make([]float64, len(w.Resources)), capacity: make([]float64, len(w.Resources)), peak: w.Vector(nil)}
	}
	var queues []sim.Vector
	for range w.Queues {
		queues, h.queuePeaks = append(queues, w.Vector(nil)), append(h.queuePeaks, w.Vector(nil))
	}
	used, capacity, waiting, now := w.Vector(nil), w.Vector(nil), 0, h.start
	for _, c := range changes {
		if until := min(c.at, end); until > now {
			h.note(sim.Span{Start: now, End: until}, used, capacity, waiting)
			now = until
		}
		switch index := int(c.index); c.kind {
		case podsStart, podsEnd:
			requests, queue := w.ShapeOf(index, int(c.role)).Requests, w.QueueOf(index)
			used.Add(requests, int64(c.count))
			queues[queue].Add(requests, int64(c.count))
			raise(h.queuePeaks[queue], queues[queue])
		case nodeJoins, nodeLeaves:
			capacity.Add(w.Capacity(index), int64(c.count))
			used.Add(w.Vector(w.Nodes[index].Reserved), int64(c.count))
		case jobWaits:
			waiting++
		case jobStarts:
			waiting--
		case jobChecked:
			with := slices.Clone(used)
			for role, spec := range w.Jobs[index].Roles {
				with.Add(w.ShapeOf(index, role).Requests, int64(spec.Replicas))
			}
			h.held[index] = with.Fits(capacity)
		}
	}
	return h
}

func raise(peak, level sim.Vector) {
	for r := range peak {
		peak[r] = max(peak[r], level[r])
	}
}

// over visits the stretches that a span touches, each with the length of its part.
func (h *history) over(span sim.Span, visit func(index int, length float64)) {
	for i := max(0, int((span.Start-h.start)/h.step)); i < stretches; i++ {
		whole := h.span(i)
		length := min(span.End, whole.End) - max(span.Start, whole.Start)
		if length <= 0 {
			return
		}
		visit(i, float64(length))
	}
}

func (h *history) span(stretch int) sim.Span {
	start := h.start + sim.Time(stretch)*h.step
	return sim.Span{Start: start, End: start + h.step}
}

func (h *history) note(span sim.Span, used, capacity sim.Vector, waiting int) {
	for r := range used {
		if capacity[r] > 0 {
			h.fullest[r] = max(h.fullest[r], float64(used[r])/float64(capacity[r]))
		}
	}
	h.over(span, func(i int, length float64) {
		s := &h.stretches[i]
		s.eased = s.eased || waiting == 0
		raise(s.peak, used)
		for r := range used {
			s.used[r] += float64(float64(used[r]) * length)
			s.capacity[r] += float64(float64(capacity[r]) * length)
		}
	})
}

// use sets a replay's use of the busiest resource beside the recorded one.
func (h *history) use(record *sim.Record, dated bool) evidence.Use {
	w, busiest, most := h.world, 0, 0.0
	for r := range w.Resources {
		var used, capacity float64
		for _, s := range h.stretches {
			used, capacity = used+s.used[r], capacity+s.capacity[r]
		}
		if capacity > 0 && used/capacity > most {
			busiest, most = r, used/capacity
		}
	}
	replayed := make([]float64, stretches)
	add := func(span sim.Span, amount int64) {
		h.over(span, func(i int, length float64) { replayed[i] += float64(float64(amount) * length) })
	}
	for _, stay := range record.Stays {
		add(sim.Span{Start: stay.Start, End: stay.End}, record.World.ShapeOf(int(stay.Job), int(stay.Role)).Requests[busiest])
	}
	for n := range w.Nodes {
		for _, span := range record.Presence(n) {
			add(span, w.Vector(w.Nodes[n].Reserved)[busiest])
		}
	}
	use := evidence.Use{Resource: w.Resources[busiest], Step: h.step.Seconds(), Dated: dated}
	if dated {
		use.Start = h.start.Seconds()
	}
	for i, s := range h.stretches {
		capacity := max(s.capacity[busiest], 1)
		use.Recorded, use.Replayed = append(use.Recorded, s.used[busiest]/capacity), append(use.Replayed, replayed[i]/capacity)
	}
	return use
}
