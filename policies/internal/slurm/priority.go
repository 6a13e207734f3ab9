package slurm

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// factors has what the factors of a priority are measured against.
type factors struct {
	cpus, nodes, association, partition, qos float64
	tres                                     []accounting.TRESWeight
}

func (c *controller) newFactors() factors {
	p := &c.Priority
	f := factors{nodes: float64(len(c.nodes)), association: 1, partition: 1, qos: 1, tres: c.tres.Weights(p.TRES)}
	for _, n := range c.nodes {
		f.cpus += c.tres.InUnits(n.size, int(sim.CPU))
	}
	association, qos := c.ledger.HighestPriorities()
	if !p.RawAssoc {
		f.association = max(1, float64(association))
	}
	for i := 0; i < len(c.Partitions) && !p.RawPartition; i++ {
		f.partition = max(f.partition, float64(c.Partitions[i].JobFactor))
	}
	if !p.RawQOS {
		f.qos = max(1, float64(qos))
	}
	return f
}

// priorityAt returns a job's priority. Under priority/basic all are equal, so the first to come goes first.
func (c *controller) priorityAt(j *job, now sim.Time) int64 {
	p := &c.Priority
	if !p.Multifactor {
		return 1
	}
	if j.steady == nil {
		j.steady = j.firstSteady[:0]
		c.steadyTerms(j, func(_ string, weight, value float64) { j.steady = append(j.steady, float64(weight*value)) })
	}
	var sum float64
	c.changingTerms(j, now, func(_ string, weight, value float64) { sum += float64(weight * value) })
	for _, term := range j.steady {
		sum += term
	}
	return int64(min(max(sum, 1), math.MaxUint32))
}

// termsAt returns the factors that have a weight, by sprio's names.
func (c *controller) termsAt(j *job, now sim.Time) (terms []sim.Factor) {
	add := func(name string, weight, value float64) {
		if weight != 0 && c.Priority.Multifactor {
			terms = append(terms, sim.Factor{Name: name, Weight: weight, Value: value})
		}
	}
	c.changingTerms(j, now, add)
	c.steadyTerms(j, add)
	return terms
}

// changingTerms gives the factors up to the last that changes with time, and steadyTerms the rest.
func (c *controller) changingTerms(j *job, now sim.Time, add func(name string, weight, value float64)) {
	p, f, age := &c.Priority, &c.factors, 1.0
	if waited := max(now-j.eligible, 0); waited < p.MaxAge {
		age = float64(waited) / float64(p.MaxAge)
	}
	add("Age", p.Age, age)
	add("Assoc", p.Assoc, float64(j.Policy.Association.Priority)/f.association)
	if p.FairShare != 0 {
		add("FairShare", p.FairShare, c.ledger.FairShare(j.Policy.Association))
	}
}

func (c *controller) steadyTerms(j *job, add func(name string, weight, value float64)) {
	p, f := &c.Priority, &c.factors
	add("JobSize", p.JobSize, c.sizeFactor(j))
	add("Partition", p.Partition, float64(j.partition.JobFactor)/f.partition)
	add("QOS", p.QOS, float64(j.Policy.QOSPriority)/f.qos)
	for _, w := range f.tres {
		if p.RawTRES {
			add(c.tres.Names[w.TRES], w.Value, c.tres.InUnits(j.asked, w.TRES))
		} else {
			add(c.tres.Names[w.TRES], w.Value, float64(j.asked[w.TRES])/float64(max(j.partition.total[w.TRES], 1)))
		}
	}
}

func (c *controller) sizeFactor(j *job) (size float64) {
	p, f := &c.Priority, &c.factors
	cpus, nodes := c.tres.InUnits(j.Counted, int(sim.CPU)), float64(j.Width)
	switch {
	case f.cpus == 0:
	case p.RelativeToTime:
		if size = max(nodes*f.cpus/f.nodes, cpus) / float64(j.Limit/sim.Minute) / f.cpus; p.FavorSmall {
			size = 1 - size
		}
	case p.FavorSmall:
		size = ((f.nodes-nodes)/f.nodes + (f.cpus-cpus)/f.cpus) / 2
	default:
		size = (nodes/f.nodes + cpus/f.cpus) / 2
	}
	return min(max(size, 0), 1)
}

// passPeriods does what is due every PriorityCalcPeriod, up to a time: usage decays, the running
// jobs are charged, and the waiting ones get new priorities. While none waits, nothing wakes the
// controller, so it may have many periods to catch up on.
func (c *controller) passPeriods(until sim.Time) {
	p, period := &c.Priority, c.Accounting.Period
	for ; c.nextPeriod <= until; c.nextPeriod += period {
		now := c.nextPeriod
		if p.FairShare == 0 && !c.ledger.Metered() {
			now = until - (until-now)%period // nothing reads the usage
			c.nextPeriod = now
		} else if now > c.s.World().Jobs[0].Submit {
			c.s.StopIfCanceled()
			c.ledger.Decay(now)
		}
		c.backfill.soonest = sim.Never
		for _, j := range c.running {
			c.ledger.Charge(&j.Job, now, true)
			c.backfill.soonest = min(c.backfill.soonest, j.release.end)
		}
		if p.Multifactor {
			c.reprioritize(now)
		}
	}
}

// reprioritize gives the waiting jobs their priorities at a time, and sorts them. A long queue's jobs
// do not fit in the processor's cache, so it sorts copies of their ranks.
func (c *controller) reprioritize(now sim.Time) {
	c.ranked = c.ranked[:0]
	for _, j := range c.queue {
		j.priority = c.priorityAt(j, now)
		c.ranked = append(c.ranked, rankedJob{j.rank, j})
	}
	slices.SortFunc(c.ranked, func(a, b rankedJob) int { return a.compare(&b.rank) })
	for i := range c.ranked {
		c.queue[i] = c.ranked[i].job
	}
}

type rankedJob struct {
	rank
	job *job
}
