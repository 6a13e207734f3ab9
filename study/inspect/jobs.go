package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/view"
)

// work is what a world's jobs ask for, in CPUs, devices, bytes and seconds.
type work struct {
	*sim.World
	dated                       bool
	arrivals                    sim.Span
	durations, estimates, waits []float64
	sizes                       [][]float64 // by resource, of the jobs that ask for it
	asked                       []float64   // by resource
	seconds                     [][]float64 // by queue and resource: amount × duration
	queueJobs                   []int
	users                       map[string]bool
	cutOff, untimed, tooLarge   int
}

func measureWork(world *sim.World, dated bool) *work {
	resources := len(world.Resources)
	w := &work{
		World: world, dated: dated, arrivals: sim.Span{Start: world.Jobs[0].Submit, End: world.Jobs[len(world.Jobs)-1].Submit},
		sizes: make([][]float64, resources), asked: make([]float64, resources),
		queueJobs: make([]int, len(world.Queues)), users: map[string]bool{},
	}
	for range world.Queues {
		w.seconds = append(w.seconds, make([]float64, resources))
	}
	size, fits := make([]float64, resources), map[*sim.Shape]bool{}
	for j := range world.Jobs {
		clear(size)
		w.addTimes(&world.Jobs[j], w.addRoles(j, size, fits))
		w.queueJobs[world.QueueOf(j)]++
		for r, amount := range size {
			w.asked[r] += amount
			if amount > 0 {
				w.sizes[r] = append(w.sizes[r], amount)
			}
		}
	}
	return w
}

// addRoles adds a job's pods to its size and to its queue's work, and returns the longest duration.
func (w *work) addRoles(j int, size []float64, fits map[*sim.Shape]bool) (longest sim.Time) {
	fitsAll := true
	for i := range w.Jobs[j].Roles {
		role, shape := &w.Jobs[j].Roles[i], w.ShapeOf(j, i)
		podSeconds := 0.0
		for pod := range int(role.Replicas) {
			podSeconds, longest = podSeconds+role.PodDuration(pod).Seconds(), max(longest, role.PodDuration(pod))
		}
		for r, value := range shape.Requests {
			amount := float64(value) / float64(sim.Unit(w.Resources[r]))
			size[r] += amount * float64(role.Replicas)
			w.seconds[w.QueueOf(j)][r] += amount * podSeconds
		}
		if _, known := fits[shape]; !known {
			fits[shape] = w.someNodeHolds(shape.Requests)
		}
		fitsAll = fitsAll && fits[shape]
	}
	if !fitsAll && len(w.Nodes) > 0 {
		w.tooLarge++
	}
	return longest
}

func (w *work) someNodeHolds(requests sim.Vector) bool {
nodes:
	for n := range w.Nodes {
		for r, capacity := range w.Capacity(n) {
			if requests[r] > capacity {
				continue nodes
			}
		}
		return true
	}
	return false
}

func (w *work) addTimes(job *sim.JobSpec, duration sim.Time) {
	if duration == Untimed {
		w.untimed++
	} else {
		w.durations = append(w.durations, duration.Seconds())
	}
	if job.Estimate > 0 {
		w.estimates = append(w.estimates, job.Estimate.Seconds())
	}
	if job.HasRecordedWait {
		w.waits = append(w.waits, job.RecordedWait.Seconds())
	}
	if job.User != "" {
		w.users[job.User] = true
	}
	if job.CutOff {
		w.cutOff++
	}
}

func (w *work) describeJobs() string {
	lines := text.Plural(len(w.Jobs), "job")
	if len(w.users) > 0 {
		lines += " of " + text.Plural(len(w.users), "user")
	}
	if span := w.arrivals.End - w.arrivals.Start; span > 0 {
		lines += fmt.Sprintf(", arriving over %s, from %s to %s", text.Time(span), w.instantText(w.arrivals.Start), w.instantText(w.arrivals.End))
	} else if w.untimed == 0 {
		lines += ", arriving at " + w.instantText(w.arrivals.Start)
	}
	lines += "\n"
	for _, note := range []struct {
		count int
		what  string
	}{
		{w.cutOff, "Cut off by the trace's end"},
		{w.untimed, "With no run time, so that a run needs --default-duration"},
		{w.tooLarge, "With a pod larger than any node"},
	} {
		if note.count > 0 {
			lines += note.what + ": " + text.Count(note.count) + "\n"
		}
	}
	return lines
}

func (w *work) instantText(t sim.Time) string {
	if !w.dated {
		return text.Time(t)
	}
	return time.UnixMicro(int64(t)).UTC().Format("2006-01-02 15:04")
}

func (w *work) describeSizes() string {
	grid := text.NewGrid("each job's", ">jobs", ">least", ">median", ">mean", ">p95", ">most")
	add := func(name string, values []float64, format func(float64) string) {
		if len(values) == 0 {
			return
		}
		slices.Sort(values)
		rank := func(p float64) string { return format(stat.Quantile(p, stat.Empirical, values, nil)) }
		grid.Add(name, text.Count(len(values)), rank(0), rank(0.5), format(stat.Mean(values, nil)), rank(0.95), rank(1))
	}
	add("duration", w.durations, text.Duration)
	add("estimate", w.estimates, text.Duration)
	add("recorded wait", w.waits, text.Duration)
	for r, name := range w.Resources {
		if sim.Resource(r) != sim.Pods || w.asked[r] > float64(len(w.Jobs)) {
			add(name, w.sizes[r], func(amount float64) string { return sim.Quantity(name, amount) })
		}
	}
	return grid.String()
}

func (w *work) totalSeconds(r int) (total float64) {
	for _, seconds := range w.seconds {
		total += seconds[r]
	}
	return total
}

// describeLoad compares the work with the fleet. Jobs without times are compared all at once.
func (w *work) describeLoad() string {
	if len(w.Nodes) == 0 {
		return ""
	}
	span := (w.arrivals.End - w.arrivals.Start).Seconds()
	atOnce := span == 0 || w.untimed > 0
	grid := text.NewGrid("resource", ">capacity", ">offered load")
	if atOnce {
		grid = text.NewGrid("resource", ">capacity", ">asked for by all jobs")
	}
	presence := w.presence()
	for r, name := range w.Resources {
		capacity := 0.0
		for n, share := range presence {
			capacity += float64(w.Capacity(n)[r]) / float64(sim.Unit(name)) * share
		}
		load := w.asked[r] / capacity
		if !atOnce {
			load = w.totalSeconds(r) / (capacity * span)
		}
		if capacity == 0 {
			load = math.NaN()
		}
		if sim.Resource(r) != sim.Pods && capacity+w.asked[r] > 0 {
			grid.Add(name, sim.Quantity(name, capacity), text.Percent(load))
		}
	}
	return grid.String()
}

// presence returns for each node the share of the arrivals' span that it is in the fleet.
func (w *work) presence() []float64 {
	from, until := w.arrivals.Start, max(w.arrivals.End, w.arrivals.Start+1)
	shares := make([]float64, len(w.Nodes))
	for n := range w.Nodes {
		for _, span := range w.Nodes[n].Presence() {
			shares[n] += float64(max(min(span.End, until)-max(span.Start, from), 0)) / float64(until-from)
		}
	}
	return shares
}

// describeQueues gives each queue's share of the work on each resource.
func (w *work) describeQueues() string {
	var queues, resources []int
	for q, jobs := range w.queueJobs {
		if jobs > 0 {
			queues = append(queues, q)
		}
	}
	slices.SortStableFunc(queues, func(a, b int) int { return cmp.Compare(w.queueJobs[b], w.queueJobs[a]) })
	t := view.NewTable("", "queue", "queue", ">jobs")
	t.Shown, t.Pick = view.ShownQueues, "largest"
	for r, name := range w.Resources {
		if sim.Resource(r) != sim.Pods && w.untimed == 0 && w.totalSeconds(r) > 0 {
			resources = append(resources, r)
			t.AddFigures(name + " time")
		}
	}
	for _, q := range queues {
		cells := []string{w.Queues[q].Name, text.Count(w.queueJobs[q])}
		for _, r := range resources {
			cells = append(cells, text.Percent(w.seconds[q][r]/w.totalSeconds(r)))
		}
		t.Add(cells...)
	}
	return t.Text()
}
