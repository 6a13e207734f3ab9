package whatif

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// maxGrown bounds the jobs of a grown trace.
const maxGrown = 20_000_000

// GrowthOf returns the factor that the changes give a queue, by its own name or as one of [All].
func (c Changes) GrowthOf(queue string) float64 {
	factor := 1.0
	for _, wanted := range []string{All, queue} {
		for _, change := range c.Grow {
			if name, value := cutLast(change); name == wanted {
				factor, _ = strconv.ParseFloat(value, 64) // grow refuses what is no number
			}
		}
	}
	return factor
}

// cutLast splits NAME=VALUE, where only the name may have an equals sign.
func cutLast(change string) (name, value string) {
	at := strings.LastIndex(change, "=")
	if at < 0 {
		return change, ""
	}
	return strings.TrimSpace(change[:at]), strings.TrimSpace(change[at+1:])
}

func queueOf(job *sim.JobSpec) string { return cmp.Or(job.Queue, "default") }

// growth returns the factor of each queue that has jobs: its own, its nearest ancestor's or that of all.
func (c Changes) growth(byQueue map[string][]int, queues []sim.QueueSpec) (map[string]float64, error) {
	given, parents := map[string]float64{}, map[string]string{}
	for _, q := range queues {
		parents[q.Name] = q.Parent
	}
	for _, change := range c.Grow {
		name, value := cutLast(change)
		factor, err := strconv.ParseFloat(value, 64)
		if err != nil || !(factor >= 0 && factor <= maxGrown) {
			return nil, fmt.Errorf("--grow %s: want QUEUE=FACTOR or all=FACTOR, such as all=1.5", change)
		}
		given[name] = factor
	}
	factors, reached := map[string]float64{}, map[string]bool{All: true}
	for queue := range byQueue {
		factors[queue] = 1
		line := []string{queue}
		for len(line) <= len(queues) && parents[line[len(line)-1]] != "" {
			line = append(line, parents[line[len(line)-1]])
		}
		for _, name := range slices.Backward(append(line, "root", All)) {
			if factor, found := given[name]; found {
				factors[queue], reached[name] = factor, true
			}
		}
	}
	for _, change := range c.Grow {
		if name, _ := cutLast(change); !reached[name] {
			return nil, fmt.Errorf("--grow %s: no job is in a queue %q; they are in %s", change, name, text.Some(sortedKeys(byQueue), shownKinds))
		}
	}
	return factors, nil
}

// grow has each queue's jobs so many times, and a sample of them for the fraction.
func (c Changes) grow(jobs []sim.JobSpec, queues []sim.QueueSpec, account *Account) ([]sim.JobSpec, error) {
	if len(c.Grow) == 0 {
		return jobs, nil
	}
	byQueue := map[string][]int{}
	for i := range jobs {
		byQueue[queueOf(&jobs[i])] = append(byQueue[queueOf(&jobs[i])], i)
	}
	factors, err := c.growth(byQueue, queues)
	if err != nil {
		return nil, err
	}
	times, total := make([]int, len(jobs)), 0
	for queue, members := range byQueue {
		count := int(math.Round(factors[queue] * float64(len(members))))
		for rank, i := range sampleOrder(jobs, members) {
			times[i] = (count + len(members) - 1 - rank) / len(members)
		}
		total += count
	}
	if total == 0 || total > maxGrown {
		return nil, fmt.Errorf("--grow makes %s, and there may be from 1 to %s", text.Plural(total, "job"), text.Count(maxGrown))
	}
	grown, days, chains := make([]sim.JobSpec, 0, total), newCalendar(jobs), dropped{}
	for i := range jobs {
		if times[i] == 0 && jobs[i].After() != nil {
			chains[jobs[i].Name] = jobs[i].After()
		}
	}
	for i, job := range jobs {
		job.SetAfter(chains.bypass(job.After()))
		for n := range times[i] {
			again := job
			if n > 0 {
				rename(&again, "+"+strconv.Itoa(n))
				again.Submit, again.HasRecordedWait = days.later(&job, n), false
			}
			grown = append(grown, again)
		}
	}
	slices.SortFunc(grown, func(a, b sim.JobSpec) int {
		return cmp.Or(cmp.Compare(a.Submit, b.Submit), strings.Compare(a.Name, b.Name))
	})
	account.note("--grow %s makes %s of %s.", strings.Join(c.Grow, ", "), text.Plural(total, "job"), text.Count(len(jobs)))
	return world.Detach(grown), nil
}

// dropped has what each job that is left out came after.
type dropped map[string][]string

// bypass keeps a chain whole: a job that came after one that is left out comes after what that did.
func (d dropped) bypass(after []string) (kept []string) {
	for _, name := range after {
		if earlier, gone := d[name]; gone {
			d[name] = d.bypass(earlier) // so that each is followed once
			kept = append(kept, d[name]...)
		} else {
			kept = append(kept, name)
		}
	}
	return list.Unique(kept)
}

// sampleOrder orders some of the jobs so that any number of the first are a fair sample: it ranks
// them by their work, and visits the ranks in the order of their reversed bits. A larger factor
// then only adds to the jobs of a smaller one.
func sampleOrder(jobs []sim.JobSpec, members []int) []int {
	type ranked struct {
		job      int
		gpu, cpu float64
		turn     uint32
	}
	all := make([]ranked, len(members))
	for m, i := range members {
		all[m].job = i
		for _, role := range jobs[i].Roles {
			gpu, _ := role.Template.Requests.Of(sim.GPU)
			cpu, _ := role.Template.Requests.Of("cpu")
			podTime := float64(float64(role.Replicas) * float64(jobs[i].Length()))
			all[m].gpu, all[m].cpu = all[m].gpu+float64(podTime*float64(gpu)), all[m].cpu+float64(podTime*float64(cpu))
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.gpu, a.gpu), cmp.Compare(b.cpu, a.cpu)) })
	for rank := range all {
		all[rank].turn = bits.Reverse32(uint32(rank)) ^ 0x55555555 // so that the largest job is not always the first
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(a.turn, b.turn) })
	for m := range all {
		members[m] = all[m].job
	}
	return members
}

// A calendar moves copies to other days. Were they to arrive with their originals, every burst
// would grow by the whole factor, where more people's bursts fall on different days.
type calendar struct {
	// arrivals is when the jobs after the services come, and end when the last would finish.
	arrivals sim.Span
	end      sim.Time
	// period is a week if the trace has two, and otherwise a day.
	period sim.Time
}

func newCalendar(jobs []sim.JobSpec) calendar {
	c := calendar{arrivals: sim.Span{Start: jobs[world.CountServices(jobs)].Submit, End: jobs[len(jobs)-1].Submit}, period: sim.Day}
	for i := range jobs {
		c.end = max(c.end, jobs[i].Submit+jobs[i].Length())
	}
	if c.arrivals.End-c.arrivals.Start >= 14*sim.Day {
		c.period = 7 * sim.Day
	}
	return c
}

// later returns a job's submit time so many periods on, where the trace's last is followed by its
// first. A job that runs throughout, waits for others or would outlast the trace stays where it is.
func (c calendar) later(job *sim.JobSpec, periods int) sim.Time {
	offset := job.Submit - c.arrivals.Start
	if offset < 0 || job.CutOff || job.Underway || job.After() != nil {
		return job.Submit
	}
	first := c.arrivals.Start + offset%c.period
	moved := first + (offset/c.period+sim.Time(periods))%((c.arrivals.End-first)/c.period+1)*c.period
	if moved+job.Length() > c.end {
		return job.Submit
	}
	return moved
}
