package swf

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// Write writes jobs, in order of submit time, with the spans in which they ran.
func Write(w io.Writer, nodes []sim.NodeSpec, jobs []sim.JobSpec, ran []sim.Span) error {
	out := writer{
		Writer: bufio.NewWriter(w), processor: "cpu",
		jobs:   numberNames(jobs, func(job *sim.JobSpec) string { return job.Name }),
		users:  numberNames(jobs, func(job *sim.JobSpec) string { return job.User }),
		queues: numberNames(jobs, func(job *sim.JobSpec) string { return cmp.Or(job.Queue, "default") }),
	}
	if !slices.ContainsFunc(jobs, func(job sim.JobSpec) bool { return requested(&job, "cpu") > 0 }) {
		out.processor = sim.GPU
	}
	if len(jobs) > 0 && jobs[0].Submit >= build.EarliestUnixTime {
		out.origin = jobs[0].Submit / sim.Second * sim.Second
	}
	out.writeHeader(nodes, len(jobs))
	for i := range jobs {
		out.writeRecord(&jobs[i], ran[i])
	}
	return out.Flush()
}

// A writer keeps its first error until it is flushed.
type writer struct {
	*bufio.Writer
	processor           string // the resource that stands for processors
	origin              sim.Time
	jobs, users, queues numbering
}

// A numbering gives names the numbers that SWF has in their place.
type numbering struct {
	names   []string
	numbers map[string]int
}

// numberNames keeps names that are distinct numbers already, and otherwise counts from 1.
func numberNames(jobs []sim.JobSpec, nameOf func(*sim.JobSpec) string) numbering {
	n, taken, keep := numbering{numbers: map[string]int{"": unknown}}, map[int]bool{}, true
	for i := range jobs {
		name := nameOf(&jobs[i])
		if _, known := n.numbers[name]; !known {
			number, err := strconv.ParseUint(name, 10, 31)
			keep = keep && err == nil && !taken[int(number)]
			n.names, n.numbers[name], taken[int(number)] = append(n.names, name), int(number), true
		}
	}
	for i := 0; !keep && i < len(n.names); i++ {
		n.numbers[n.names[i]] = i + 1
	}
	return n
}

func requested(job *sim.JobSpec, resource string) (total int64) {
	for _, role := range job.Roles {
		each, _ := role.Template.Requests.Of(resource)
		total += each * int64(role.AtOnce())
	}
	return total
}

func (w writer) writeHeader(nodes []sim.NodeSpec, jobs int) {
	capacity := build.Capacity(nodes, w.processor)
	fmt.Fprintf(w, "; Version: 2.2\n; Computer: simulated by Scoria\n; MaxJobs: %d\n; MaxRecords: %[1]d\n", jobs)
	if w.origin > 0 {
		fmt.Fprintf(w, "; UnixStartTime: %d\n", w.origin/sim.Second)
	}
	fmt.Fprintf(w, "; MaxNodes: %d\n; MaxProcs: %d\n; MaxQueues: %d\n", len(nodes), capacity/sim.Unit(w.processor), len(w.queues.names))
	for _, name := range w.queues.names {
		fmt.Fprintf(w, "; Queue: %d %s\n", w.queues.numbers[name], strings.Join(strings.Fields(name), "_"))
	}
	fmt.Fprintf(w, "; Note: processors are a job's %s, rounded up\n", w.processor)
}

func (w writer) writeRecord(job *sim.JobSpec, ran sim.Span) {
	fields := slices.Repeat([]string{"-1"}, fieldCount)
	unit := sim.Unit(w.processor)
	width := (requested(job, w.processor) + unit - 1) / unit
	fields[jobNumber], fields[submitTime] = strconv.Itoa(w.jobs.numbers[job.Name]), cell.FormatSeconds(job.Submit-w.origin)
	fields[userID], fields[queueNumber] = strconv.Itoa(w.users.numbers[job.User]), strconv.Itoa(w.queues.numbers[cmp.Or(job.Queue, "default")])
	fields[requestedProcessors], fields[status] = strconv.FormatInt(width, 10), strconv.Itoa(cancelled)
	if ran.Start != sim.Never {
		fields[waitTime], fields[allocatedProcessors] = cell.FormatSeconds(ran.Start-job.Submit), fields[requestedProcessors]
		fields[status] = strconv.Itoa(failed)
	}
	if ran.Start != sim.Never && ran.End != sim.Never {
		fields[runTime], fields[status] = cell.FormatSeconds(ran.End-ran.Start), strconv.Itoa(completed)
	}
	if after := job.After(); len(after) == 1 { // the format has room for no more
		fields[precedingJob], fields[thinkTime] = strconv.Itoa(w.jobs.numbers[after[0]]), cell.FormatSeconds(job.Traits.Pause)
	}
	if job.Estimate > 0 {
		fields[requestedTime] = cell.FormatSeconds(job.Estimate)
	}
	if memory := requested(job, "memory"); memory > 0 && width > 0 {
		fields[requestedMemory] = strconv.FormatInt(memory/width/1024, 10)
	}
	fmt.Fprintln(w, strings.Join(fields, " "))
}
