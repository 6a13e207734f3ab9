package results

import (
	"math"

	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// Options are the settings of the metrics and tables.
type Options struct {
	// Warmup is the time after the first submit that the metrics leave out,
	// with the jobs that arrive in it.
	Warmup sim.Time
	// Interval is the length of the tables' intervals, or 0 for a round length
	// that suits the run.
	Interval sim.Time
	// Unrecorded names the resources whose use the trace cannot show. Their
	// figures are not defined, where they would otherwise be 0.
	Unrecorded []string
	// Priced asks for costs even if the fleet has no node with a price.
	Priced bool
	// Own are a program's further metrics.
	Own []OwnMetric
}

// A Summary is a run in figures. It keeps no reference to the record.
type Summary struct {
	// Attributes has a group, such as "team=vision", for each value of each attribute and of the profile.
	Attributes []Group
	// Group covers all jobs.
	Group
	// Queues and Users are ordered by name, and Sizes from small to large. They
	// list only those that have jobs in the trace.
	Queues, Users, Sizes []Group
	// Span runs from the first submit after the services to the last end, and
	// Window is the part of it after the warm-up.
	Span, Window sim.Span
	// Services is how many of the world's first jobs were already running, for a
	// day or more, when the trace began. They hold their room, and are counted as
	// jobs, but have no part in JCT.
	Services int
	// Busy is Span less a long start or tail with under 1% of the jobs.
	Busy sim.Span
	// WarmupJobs arrived in the warm-up, and are counted nowhere else.
	WarmupJobs int
	// Resources has an entry for each resource of the world.
	Resources []ResourceUse
	// LateWait is the wait of the pods that arrived after their job, or nil if the trace has none.
	LateWait *Waits
	// HeldHours is, for each resource, what pods held while they waited for the rest of their job.
	// It is nil unless some job has pods that work together.
	HeldHours []float64
	// Bill is nil unless nodes have prices.
	Bill *Cost
	// Pools are those that the autoscaler ran.
	Pools []PoolUse
	// NodesInUse is the mean number of nodes with a pod.
	NodesInUse float64
	// Fairness and UserFairness are Jain's index among queues and among users.
	Fairness, UserFairness float64
	// AccountFairness is the same among Slurm's accounts, or nil if the trace has none.
	AccountFairness *float64
	// Blockers counts the jobs that did not finish by reason, commonest first.
	Blockers []BlockerCount
	// Loops are the eviction loops that ended the run, if any did.
	Loops []sim.Loop
	// Repeats are the pods outside those that were evicted many times, most first.
	Repeats []Repeat
	// Own has the values of [Options.Own].
	Own []Metric
}

// A Group is the figures of some of the jobs.
type Group struct {
	Name string
	// Jobs is the sum of Completed, Unfinished and NeverRan.
	Jobs, Completed, Unfinished, NeverRan int
	// Deadlocked jobs are among those that did not complete.
	Deadlocked int
	// CutOff jobs were still running when the trace's record ended.
	CutOff int
	// Wait covers the jobs that started, and RecordedWait those whose real wait
	// the trace gives.
	Wait, RecordedWait Waits
	// ReplayedWait is Wait for only the jobs of RecordedWait.
	ReplayedWait Waits
	// JCT is the time from submit to end of the jobs that completed.
	JCT Waits
	// Suspended jobs had no pod on a node for some time after their first start,
	// and SuspendedTime is the sum of those times.
	Suspended     int
	SuspendedTime float64
	// RanShort counts the gangs that lost a pod, by an eviction or with its node,
	// and ran on for some time with fewer than their minimum.
	RanShort int
	// Slowdown is the mean bounded slowdown of the jobs that completed.
	Slowdown float64
	// Evictions counts pods preempted or reclaimed, and NodeLost those whose node left.
	Evictions, NodeLost int
	// Suspensions counts the times that a pod was suspended or moved.
	Suspensions int
	// Drained is the part of NodeLost whose node the autoscaler removed.
	Drained int
	// LostHours is the work that had to be run again, for each resource of the world.
	LostHours []float64
	// Cost is that of the nodes that its pods held, but for work that was lost, which is LostCost.
	Cost, LostCost float64
	// Share is set for queues and users.
	Share Share
}

// Waits describes a set of waits or completion times.
type Waits struct {
	Count                    int
	Mean, P50, P95, P99, Max float64
}

// A Share is what a queue or a user held and was due, on average over some time.
type Share struct {
	Dominant, Fair float64
	// Resource is the one that made up most of Dominant, or "" if that is 0.
	Resource string
}

// A ResourceUse is how one resource of the fleet was used.
type ResourceUse struct {
	Name string
	// Offered reports whether any node has the resource.
	Offered bool
	// Unrecorded is set if the trace cannot show its use. Only Capacity is then defined.
	Unrecorded bool
	// Capacity is the mean amount in the fleet. The others are shares of it.
	Capacity, Utilization, Peak, Stranded float64
	// Imbalance is the standard deviation of the allocated share among the nodes
	// in service, on average over time.
	Imbalance float64
}

// A BlockerCount is how many jobs never finished for one reason.
type BlockerCount struct {
	Blocker sim.Blocker
	Jobs    int
	// Example is the name of the first of them.
	Example string
}

// known returns a figure of a resource's use, or NaN if that use is not recorded.
func (r *run) known(resource int, figure float64) float64 {
	if r.unrecorded[resource] {
		return math.NaN()
	}
	return figure
}

// summarize counts the jobs while the sweep goes on.
func (r *run) summarize() *Summary {
	tallied := make(chan *Summary)
	go func() { tallied <- r.tallyJobs() }()
	swept := r.swept()
	sums := swept.Integrals[0]
	s := <-tallied
	s.Span, s.Window, s.Services = r.span, r.window, r.World.Services
	for _, own := range r.own {
		s.Own = append(s.Own, Metric{own.Name, own.Of(r.Record, r.window)})
	}
	length := float64(r.window.End - r.window.Start)
	s.NodesInUse = ratio(sums.NodesInUse, length)
	for i, name := range r.World.Resources {
		total, spread := sums.Total[i], sums.Spreads[i]
		use := ResourceUse{
			Name:        name,
			Unrecorded:  r.unrecorded[i],
			Capacity:    ratio(total.Capacity, length) / float64(sim.Unit(name)),
			Utilization: r.known(i, ratio(total.Allocated, total.Capacity)),
			Stranded:    r.known(i, ratio(total.Stranded, total.Capacity)),
			Peak:        math.NaN(),
			Imbalance:   r.known(i, ratio(spread.Area, spread.Time)),
		}
		if total.Capacity > 0 {
			use.Peak = r.known(i, swept.Peak[i])
		}
		for node := 0; node < len(r.World.Nodes) && !use.Offered; node++ {
			use.Offered = r.World.Capacity(node)[i] > 0
		}
		s.Resources = append(s.Resources, use)
	}
	fairness := func(kind int) float64 { return ratio(sums.Shares[kind].Jain.Area, sums.Shares[kind].Jain.Time) }
	s.Fairness, s.UserFairness = fairness(sweep.Queues), fairness(sweep.Users)
	if r.accounts.of != nil {
		s.AccountFairness = new(fairness(sweep.Accounts))
	}
	for i := range s.Queues {
		s.Queues[i].Share = r.meanShare(&sums.Shares[sweep.Queues].Total[i], length)
	}
	for i := range s.Users {
		s.Users[i].Share = r.meanShare(&sums.Shares[sweep.Users].Total[i], length)
	}
	return s
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return part / whole
}

// A Metric is one row of the summary table.
type Metric struct {
	Name  string
	Value float64
}

// Metrics lists the figures by name. Which there are depends on the inputs
// alone, never on the scheduler, so all runs of a world have the same list.
func (s *Summary) Metrics() []Metric {
	metrics := []Metric{
		{"jobs.total", float64(s.Jobs)},
		{"jobs.completed", float64(s.Completed)},
		{"jobs.unfinished", float64(s.Unfinished)},
		{"jobs.never_ran", float64(s.NeverRan)},
		{"jobs.cut_off", float64(s.CutOff)},
		{"jobs.warmup", float64(s.WarmupJobs)},
		{"jobs.suspended", float64(s.Suspended)},
		{"jobs.ran_short", float64(s.RanShort)},
		{"evictions", float64(s.Evictions)},
		{"loops", float64(len(s.Loops))},
		{"pods.node_lost", float64(s.NodeLost)},
		{"pods.suspended", float64(s.Suspensions)},
		{"makespan", (s.Span.End - s.Span.Start).Seconds()},
	}
	metrics = append(metrics, s.Wait.metrics("wait.")...)
	if s.RecordedWait.Count > 0 {
		metrics = append(metrics, s.RecordedWait.metrics("recorded_wait.")...)
	}
	if s.LateWait != nil {
		metrics = append(metrics, s.LateWait.metrics("late_wait.")...)
	}
	metrics = append(metrics, s.JCT.metrics("jct.")...)
	metrics = append(metrics, Metric{"slowdown.mean", s.Slowdown})
	forEachResource := func(prefix string, value func(r int) float64) {
		for r, use := range s.Resources {
			if use.Offered {
				metrics = append(metrics, Metric{prefix + use.Name, value(r)})
			}
		}
	}
	forEachResource("utilization.", func(r int) float64 { return s.Resources[r].Utilization })
	forEachResource("peak.", func(r int) float64 { return s.Resources[r].Peak })
	forEachResource("stranded.", func(r int) float64 { return s.Resources[r].Stranded })
	forEachResource("imbalance.", func(r int) float64 { return s.Resources[r].Imbalance })
	forEachResource("lost_hours.", func(r int) float64 { return s.LostHours[r] })
	if s.HeldHours != nil {
		forEachResource("held_hours.", func(r int) float64 { return s.HeldHours[r] })
		metrics = append(metrics, Metric{"jobs.deadlocked", float64(s.Deadlocked)})
	}
	metrics = append(metrics, Metric{"nodes.in_use.mean", s.NodesInUse}, Metric{"fairness.jain", s.Fairness})
	if len(s.Users) > 0 {
		metrics = append(metrics, Metric{"fairness.users.jain", s.UserFairness})
	}
	if s.AccountFairness != nil {
		metrics = append(metrics, Metric{"fairness.accounts.jain", *s.AccountFairness})
	}
	if b := s.Bill; b != nil {
		metrics = append(metrics, Metric{"cost.total", b.Total}, Metric{"cost.per_hour", b.PerHour}, Metric{"cost.idle", b.Idle}, Metric{"cost.lost", b.Lost})
	}
	if len(s.Pools) > 0 {
		metrics = append(metrics, Metric{"pods.drained", float64(s.Drained)})
	}
	for _, p := range s.Pools {
		metrics = append(metrics, Metric{"pool_mean." + p.Name, p.Mean}, Metric{"pool_peak." + p.Name, float64(p.Peak)}, Metric{"pool_added." + p.Name, float64(p.Added)})
	}
	return append(metrics, s.Own...)
}

func (w Waits) metrics(prefix string) []Metric {
	return []Metric{
		{prefix + "mean", w.Mean}, {prefix + "p50", w.P50}, {prefix + "p95", w.P95}, {prefix + "p99", w.P99}, {prefix + "max", w.Max},
	}
}
