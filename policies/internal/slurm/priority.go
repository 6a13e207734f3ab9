package slurm

import (
	"math"

	"github.com/scoria-sim/scoria/sim"
)

// factors has what the factors of a priority are measured against.
type factors struct {
	cpus, nodes, association, partition, qos float64
	tres                                     []tresWeight
	// decay is what is left of usage after a second, and lastLeft after lastSpan.
	decay, lastLeft float64
	lastSpan        sim.Time
}

func (c *controller) newFactors() factors {
	p := &c.Priority
	f := factors{nodes: float64(len(c.nodes)), association: 1, partition: 1, qos: 1, tres: c.tres.weights(p.TRES), decay: 1, lastLeft: 1}
	for _, n := range c.nodes {
		f.cpus += c.tres.inUnits(n.size, int(sim.CPU))
	}
	if !p.RawAssoc {
		f.association = max(1, float64(c.accounts.highestPriority()))
	}
	for i := 0; i < len(c.Partitions) && !p.RawPartition; i++ {
		f.partition = max(f.partition, float64(c.Partitions[i].JobFactor))
	}
	for _, qos := range c.accounts.qos {
		if !p.RawQOS {
			f.qos = max(f.qos, float64(qos.Priority))
		}
	}
	if p.HalfLife > 0 {
		f.decay = 1 - 0.693/p.HalfLife.Seconds() // as Slurm rounds ln 2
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
	add("Assoc", p.Assoc, float64(j.policy.association.Priority)/f.association)
	if p.FairShare != 0 {
		add("FairShare", p.FairShare, c.accounts.fairShare(j.policy.association))
	}
}

func (c *controller) steadyTerms(j *job, add func(name string, weight, value float64)) {
	p, f := &c.Priority, &c.factors
	add("JobSize", p.JobSize, c.sizeFactor(j))
	add("Partition", p.Partition, float64(j.partition.JobFactor)/f.partition)
	add("QOS", p.QOS, float64(j.policy.qosPriority)/f.qos)
	for _, w := range f.tres {
		if p.RawTRES {
			add(c.tres.names[w.tres], w.value, c.tres.inUnits(j.asked, w.tres))
		} else {
			add(c.tres.names[w.tres], w.value, float64(j.asked[w.tres])/float64(max(j.partition.total[w.tres], 1)))
		}
	}
}

func (c *controller) sizeFactor(j *job) (size float64) {
	p, f := &c.Priority, &c.factors
	cpus, nodes := c.tres.inUnits(j.counted, int(sim.CPU)), float64(j.width)
	switch {
	case f.cpus == 0:
	case p.RelativeToTime:
		if size = max(nodes*f.cpus/f.nodes, cpus) / float64(j.limit/sim.Minute) / f.cpus; p.FavorSmall {
			size = 1 - size
		}
	case p.FavorSmall:
		size = ((f.nodes-nodes)/f.nodes + (f.cpus-cpus)/f.cpus) / 2
	default:
		size = (nodes/f.nodes + cpus/f.cpus) / 2
	}
	return min(max(size, 0), 1)
}
