package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

// LoopNotes describes the eviction loops or the deadlock that ended the run, if any did.
func (r Run) LoopNotes() []string {
	const shownLoops, shownJobs = 5, 30
	if r.Deadlocked > 0 && len(r.Loops) == 0 {
		return []string{fmt.Sprintf("Deadlock: %s got too few pods onto nodes to begin, and others like them hold the room for the rest. "+
			"The run ended there. A scheduler that starts whole gangs avoids this.", text.Plural(r.Deadlocked, "job"))}
	}
	if len(r.Loops) == 0 {
		return nil
	}
	notes := []string{"Eviction loop: this configuration evicts and replaces the same pods for ever. " +
		"The run was ended early, and the figures below cover only the time until then."}
	for _, loop := range list.First(r.Loops, shownLoops) {
		var jobs, actions []string
		for _, job := range loop.Jobs {
			jobs = append(jobs, r.Workload.World.Jobs[job].Name)
		}
		for _, outcome := range loop.Outcomes {
			actions = append(actions, map[sim.Outcome]string{sim.Preempted: "preempt", sim.Reclaimed: "reclaim", sim.Drained: "the autoscaler"}[outcome])
		}
		notes = append(notes, "Jobs: "+text.Some(jobs, shownJobs), "Actions that evict: "+strings.Join(actions, ", "),
			"Plugins that offer the victims: "+cmp.Or(strings.Join(loop.Plugins, ", "), "none"),
			"No work was finished after "+text.Time(max(0, loop.Start-r.Span.Start))+" of the run.")
	}
	if more := len(r.Loops) - shownLoops; more > 0 {
		notes = append(notes, fmt.Sprintf("On a saved run, scoria explain has these and %s.", text.Plural(more, "more loop")))
	}
	return notes
}

// RepeatNote names the pods that were evicted many times, if any were.
func (r Run) RepeatNote() string {
	if len(r.Repeats) == 0 {
		return ""
	}
	var pods []string
	for _, repeat := range r.Repeats {
		pods = append(pods, fmt.Sprintf("%s (%s)", repeat.Pod, text.Plural(repeat.Evictions, "time")))
	}
	return "Evicted again and again, though not in a loop: " + text.Some(pods, 3) + ". On a saved run, scoria explain --pod says by whom."
}

// noteworthy returns the resources whose hours are worth a place.
func (r Run) noteworthy(hours []float64) (resources []int) {
	for i := range hours {
		if name := r.Resources[i].Name; hours[i] > 0 && name != "pods" && !sim.InBytes(name) {
			resources = append(resources, i)
		}
	}
	return resources
}

func (r Run) hours(hours []float64) (parts []string) {
	for _, i := range r.noteworthy(hours) {
		parts = append(parts, text.Number(hours[i])+" "+r.Resources[i].Name+" hours")
	}
	return parts
}

// Held says what pods held while they waited for the rest of their job, if anything.
func (r Run) Held() string { return strings.Join(r.hours(r.HeldHours), ", ") }

// Loss counts the pods that were taken off their nodes, and the work that had to be run again.
func (r Run) Loss() string {
	parts := []string{text.Plural(r.Evictions, "eviction")}
	if r.NodeLost > r.Drained {
		parts = append(parts, text.Plural(r.NodeLost-r.Drained, "pod")+" on nodes that left")
	}
	if r.Drained > 0 {
		parts = append(parts, text.Plural(r.Drained, "pod")+" drained by the autoscaler")
	}
	if r.Suspensions > 0 {
		parts = append(parts, text.Plural(r.Suspensions, "suspension"))
	}
	return strings.Join(append(parts, r.hours(r.LostHours)...), ", ")
}

// LossTable has the queues that lost work, if there are several queues.
func (r Run) LossTable() *Table {
	t := NewTable("Work lost by each queue", "queue", "queue", ">evictions", ">lost with nodes")
	t.Shown, t.Pick, t.Source = ShownQueues, "hardest hit", "by_queue"
	for _, i := range r.noteworthy(r.LostHours) {
		t.AddColumns(">lost " + r.Resources[i].Name + " hours")
	}
	pods := func(g results.Group) int { return g.Evictions + g.NodeLost }
	for _, g := range slices.SortedStableFunc(slices.Values(r.Queues), func(a, b results.Group) int { return pods(b) - pods(a) }) {
		cells := []string{g.Name, text.Count(g.Evictions), ""}
		if r.NodeLost > 0 {
			cells[2] = text.Count(g.NodeLost)
		}
		for _, i := range r.noteworthy(r.LostHours) {
			cells = append(cells, text.Number(g.LostHours[i]))
		}
		if len(r.Queues) > 1 && pods(g) > 0 {
			t.Add(cells...)
		}
	}
	return t
}
