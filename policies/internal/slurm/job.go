package slurm

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// A job is a request to start pods together: all of a job's, or those that lost their node.
type job struct {
	// gone is set once it has left the queue.
	gone, exclusive, heterogeneous bool
	// partial is set if other pods of the job are running, or were.
	partial bool
	parts   []part
	// firstPart is the memory of parts, since most jobs have one.
	firstPart [1]part
	partition *partition
	array     *array
	accounting.Job

	rank
	// eligible is when it began to age.
	eligible sim.Time
	// steady has the terms of its priority that change only with its size, or is nil.
	steady      []float64
	firstSteady [3]float64
	// asked is its TRES as requested. Once nodes have been found for an exclusive job,
	// Counted has their CPUs instead, and sized is set.
	asked []int64
	sized bool
	// refusal is why it can never start, if it cannot.
	refusal sim.Blocker
	of      *sim.Job

	// The rest is for when it runs.
	release release
	pods    int
	// position is its place among the running jobs.
	position int
}

// A part is those of a job's nodes that are alike.
type part struct {
	class *class
	nodes int
	pods  []*sim.Pod
}

type array struct {
	throttle, running int
	// planned counts its tasks' reservations in a pass.
	planned int
}

func (a *array) throttled() bool { return a != nil && a.throttle > 0 && a.running >= a.throttle }

// count adds a running job to its limits and its array, or with a sign of −1 takes it off.
func (j *job) count(sign int) {
	if j.Count(sign); j.array != nil {
		j.array.running += sign
	}
}

// A rank is what gives a job its place in the queue.
type rank struct {
	tier      int
	priority  int64
	submitted sim.Time
	index     int
}

// inOrder is the order of the queue.
func inOrder(a, b *job) int { return a.compare(&b.rank) }

func (a *rank) compare(b *rank) int {
	switch {
	case a.tier != b.tier:
		return b.tier - a.tier
	case a.priority != b.priority:
		return cmp.Compare(b.priority, a.priority)
	case a.submitted != b.submitted:
		return cmp.Compare(a.submitted, b.submitted)
	}
	return a.index - b.index
}

var noBatch sim.Batch

// newJob returns the request for a job's pending pods.
func (c *controller) newJob(of *sim.Job) *job {
	spec, batch := of.Spec, cmp.Or(of.Spec.Batch, &noBatch)
	p := c.partitionOf(spec)
	j := &job{
		of: of, rank: rank{tier: p.Tier, submitted: spec.Submit - batch.Held, index: of.Index}, partition: p, eligible: c.s.Released(of),
		heterogeneous: batch.Heterogeneous, partial: of.Count(sim.PodPending) < len(of.Pods), asked: c.tres.Vector(),
	}
	j.Policy = c.ledger.PolicyOf(of.Index, batch.QOS, p.QOS)
	if c.Priority.AccrueHeld {
		j.eligible = j.submitted
	}
	// A job that states no limit gets its partition's, within what its QOS and association allow.
	j.Limit = cmp.Or(spec.Estimate, p.DefaultTime, min(cmp.Or(p.MaxTime, accounting.Unlimited), cmp.Or(j.Policy.MaxWall, accounting.Unlimited)))
	j.Limit = min(ceilDiv(j.Limit, sim.Minute)*sim.Minute, accounting.Unlimited)
	if batch.Array != "" {
		if c.arrays[batch.Array] == nil {
			c.arrays[batch.Array] = &array{throttle: int(batch.Throttle)}
		}
		j.array = c.arrays[batch.Array]
	}

	key := classKey{filter: filter{partition: p, features: batch.Features}}
	if j.heterogeneous {
		key.partition = c.partitionNamed("")
	}
	key.asked, j.exclusive = c.exclusiveRequest(of, p)
	j.exclusive = j.exclusive || c.WholeNodes || p.Exclusive
	key.exclusive = j.exclusive
	j.parts = j.firstPart[:0]
	c.divide(j, key)
	c.ledger.Bill(j.asked, p.billing)
	j.Counted = j.asked
	j.refusal = c.refusalOf(j)
	return j
}

// exclusiveRequest reports whether a job was given whole nodes though it asked for less, and what
// it asked of each. A job is also given more when its CPUs are rounded up to whole cores.
func (c *controller) exclusiveRequest(of *sim.Job, p *partition) (asked [3]int64, exclusive bool) {
	if of.Spec.Batch == nil || of.Spec.Batch.Asked == nil {
		return asked, false
	}
	nodes := int64(len(of.Pods))
	for i, resource := range []string{"cpu", "memory", sim.GPU} {
		total, _ := of.Spec.Batch.Asked.Of(resource)
		asked[i] = total / nodes
	}
	if given := of.MinResources()[sim.CPU] / nodes; asked[0] == 0 || asked[0] >= given || given < p.fewestCPUs {
		return [3]int64{}, false
	}
	return asked, true
}

// divide gives each pod a node of its own. Pods that may share a node do so, evenly, only if the
// job has more of them than there are nodes that suit it.
func (c *controller) divide(j *job, key classKey) {
	for r := range j.of.Roles {
		role := &j.of.Roles[r]
		pods := make([]*sim.Pod, 0, role.Count(sim.PodPending))
		for i := 0; len(pods) < cap(pods); i++ {
			if pod := &j.of.Pods[i]; pod.Role == role && pod.Status() == sim.PodPending {
				pods = append(pods, pod)
			}
		}
		if len(pods) == 0 {
			continue
		}
		key.shape, key.constraints, key.pods = role.Shape, role.Shape.Constraints, 1
		if suited := c.classOf(key).count; !j.of.Spec.DistinctNodes && suited > 0 {
			key.pods = ceilDiv(j.of.Count(sim.PodPending), suited)
		}
		for len(pods) > 0 {
			key.pods = min(key.pods, len(pods))
			k, nodes := c.classOf(key), len(pods)/key.pods
			k.waiting++
			j.parts, j.Width = append(j.parts, part{k, nodes, pods[:nodes*key.pods]}), j.Width+nodes
			pods = pods[nodes*key.pods:]
			c.addRequest(j.asked, k, nodes, key.constraints)
		}
	}
	j.asked[accounting.NodeTRES] = int64(j.Width)
	// The parts with the fewest nodes to choose from go first, so that no other takes those.
	slices.SortStableFunc(j.parts, func(a, b part) int { return a.class.count - b.class.count })
}

func (c *controller) addRequest(total []int64, k *class, nodes int, constraints *sim.Constraints) {
	sim.Vector(total[:len(k.need)]).Add(k.need, int64(nodes))
	for i, label := range c.tres.TypeLabels {
		if _, typed := cmp.Or(constraints.NodeSelector, labels.Everything()).RequiresExactMatch(label); typed {
			total[len(k.need)+i] += k.need[c.tres.GPU] * int64(nodes)
		}
	}
}

// tresOn sets total to what the job would hold on the nodes that were last chosen.
func (c *controller) tresOn(j *job, total []int64) (cost float64) {
	clear(total)
	chosen := c.chosen
	for _, part := range j.parts {
		for _, n := range chosen[:part.nodes] {
			c.tres.Add(total, c.heldOn(n, part.class), c.s.Nodes()[n].Spec.Labels)
		}
		chosen = chosen[part.nodes:]
	}
	total[accounting.NodeTRES] = int64(j.Width)
	return c.ledger.Bill(total, j.partition.billing)
}

// heldOn is what accounting counts. An exclusive job has all of a node but the memory that it did not ask for.
func (c *controller) heldOn(n int, k *class) sim.Vector {
	if !k.exclusive {
		return k.need
	}
	c.scratch = append(c.scratch[:0], c.nodes[n].size...)
	c.scratch[sim.Memory] = k.need[sim.Memory]
	return c.scratch
}

// size makes an exclusive job count the CPUs of the nodes that were just found for it.
func (c *controller) size(j *job) {
	if !c.unsized(j) {
		return
	}
	j.Counted, j.sized, j.steady = slices.Clone(j.asked), true, nil
	j.Counted[sim.CPU] = 0
	for _, n := range c.chosen {
		j.Counted[sim.CPU] += c.nodes[n].size[sim.CPU]
	}
	c.ledger.Bill(j.Counted, j.partition.billing)
}

// unsized reports whether finding nodes for the job could change its priority or what limits count of it.
func (c *controller) unsized(j *job) bool {
	return j.exclusive && (c.Priority.JobSize > 0 || j.Policy.Limited()) && (!j.sized || len(j.parts) > 1 || j.parts[0].class.mixed)
}
