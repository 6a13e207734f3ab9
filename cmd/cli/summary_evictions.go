package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

const (
	shownLoops    = 5
	shownLoopJobs = 30
	shownRepeats  = 3
)

// describeLoops comes before the figures, since it says how far to trust them.
func describeLoops(world *sim.World, s *results.Summary) string {
	if len(s.Loops) == 0 {
		return ""
	}
	lines := text.Wrap("Eviction loop: this configuration evicts and replaces the same pods for ever. " +
		"The run was ended early, and the figures below cover only the time until then.")
	for _, loop := range s.Loops[:min(len(s.Loops), shownLoops)] {
		var jobs, actions []string
		for _, job := range loop.Jobs {
			jobs = append(jobs, world.Jobs[job].Name)
		}
		for _, outcome := range loop.Outcomes {
			actions = append(actions, map[sim.Outcome]string{sim.Preempted: "preempt", sim.Reclaimed: "reclaim"}[outcome])
		}
		lines += "\n" + text.Wrap("Jobs: "+firstFew(jobs, shownLoopJobs)) +
			text.Wrap("Actions that evict: "+strings.Join(actions, ", ")) +
			text.Wrap("Plugins that offer the victims: "+cmp.Or(strings.Join(loop.Plugins, ", "), "none")) +
			text.Wrap("No work was finished after "+timeText(loop.Start-s.Span.Start)+" of the run.")
	}
	if more := len(s.Loops) - shownLoops; more > 0 {
		lines += fmt.Sprintf("\nFor these and %s, save the run with --out and use scoria explain.\n", text.Plural(more, "more loop"))
	}
	return lines
}

func describeRepeats(s *results.Summary) string {
	if len(s.Repeats) == 0 {
		return ""
	}
	var pods []string
	for _, repeat := range s.Repeats {
		pods = append(pods, fmt.Sprintf("%s (%s)", repeat.Pod, text.Plural(repeat.Evictions, "time")))
	}
	return text.Wrap(fmt.Sprintf("Evicted again and again, though not in a loop: %s. "+
		"On a saved run, scoria explain --pod says by whom.", firstFew(pods, shownRepeats)))
}

// firstFew lists some names, and counts the rest.
func firstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), text.Count(len(names)-most))
}

// lostResources returns the resources whose lost hours are worth a place in the summary.
func lostResources(s *results.Summary) (lost []int) {
	for r, use := range s.Resources {
		if s.LostHours[r] > 0 && sim.Resource(r) != sim.Pods && !text.InBytes(use.Name) {
			lost = append(lost, r)
		}
	}
	return lost
}

func describeLoss(s *results.Summary) string {
	parts := []string{text.Plural(s.Evictions, "eviction")}
	if s.NodeLost > 0 {
		parts = append(parts, text.Plural(s.NodeLost, "pod")+" on nodes that left")
	}
	for _, r := range lostResources(s) {
		parts = append(parts, text.Number(s.LostHours[r])+" "+s.Resources[r].Name+" hours")
	}
	return strings.Join(parts, ", ")
}

// describeQueueLosses lists the queues that lost work, those that lost most pods first.
func describeQueueLosses(s *results.Summary) string {
	pods := func(g results.Group) int { return g.Evictions + g.NodeLost }
	queues := slices.DeleteFunc(slices.Clone(s.Queues), func(g results.Group) bool { return pods(g) == 0 })
	if len(s.Queues) < 2 || len(queues) == 0 {
		return ""
	}
	slices.SortStableFunc(queues, func(a, b results.Group) int { return pods(b) - pods(a) })
	headings, lost := []string{"queue", ">evictions", ">lost with nodes"}, lostResources(s)
	for _, r := range lost {
		headings = append(headings, ">lost "+s.Resources[r].Name+" hours")
	}
	shown := func(cells []string) []string {
		if s.NodeLost == 0 {
			return slices.Delete(cells, 2, 3)
		}
		return cells
	}
	grid := text.NewGrid(shown(headings)...)
	for _, g := range queues[:min(len(queues), shownQueues)] {
		cells := []string{g.Name, text.Count(g.Evictions), text.Count(g.NodeLost)}
		for _, r := range lost {
			cells = append(cells, text.Number(g.LostHours[r]))
		}
		grid.Add(shown(cells)...)
	}
	lines := grid.String()
	if more := len(queues) - shownQueues; more > 0 {
		lines += fmt.Sprintf("The table by_queue has these and %s.\n", text.Plural(more, "more queue"))
	}
	return lines
}
