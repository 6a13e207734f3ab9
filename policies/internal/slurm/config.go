// Package slurm decides as slurmctld 22.05 does: the main scheduler, sched/backfill,
// select/cons_tres, priority/multifactor, and the limits of associations and QOS.
//
// It is one action, which keeps its own account of the nodes and asks no plugin. A pod stands for
// one of a job's nodes. It reads a job's run time only through the event that ends it.
package slurm

import "github.com/scoria-sim/scoria/sim"

// Name is the action's.
const Name = "slurm"

// A Config is what bears on decisions in slurm.conf. A limit of 0 is none.
type Config struct {
	// QueueDepth is default_queue_depth, and PartitionDepth partition_job_depth.
	QueueDepth, PartitionDepth int
	Backfill                   Backfill
	Priority                   Priority

	// WholeNodes is select/linear. Without CountsMemory, jobs may share more than a node has.
	WholeNodes, CountsMemory, LeastLoaded bool
	// Limits and SafeLimits are AccountingStorageEnforce's limits and safe.
	Limits, SafeLimits bool

	Partitions []Partition
	// Undefined has the values for a partition that only the trace names.
	Undefined Partition
	// Nodes has those that the file defines. Any other is in the partitions that its labels name.
	Nodes map[string]NodeConfig
}

// A NodeConfig is what the file says of a node, beyond its size.
type NodeConfig struct {
	Weight   int64
	Features []string
}

// Backfill has the parameters whose names start with bf_.
type Backfill struct {
	On                                                    bool
	Window, Resolution, Interval, WindowLinear, MinAge    sim.Time
	MaxTest, MaxStart, MaxUser, MaxAssoc, MaxPartition    int
	MaxUserPartition, MaxArray, MaxReservations, MaxSlots int
	MinPriority                                           int64
}

// Priority has the keys whose names start with Priority.
type Priority struct {
	Multifactor                                    bool
	Age, Assoc, FairShare, JobSize, Partition, QOS float64
	TRES                                           []Weight
	Period, HalfLife, MaxAge                       sim.Time
	// Reset is PriorityUsageResetPeriod, in lower case.
	Reset string
	// Dampening is FairShareDampeningFactor, which only the Classic algorithm has.
	Dampening                                                float64
	FavorSmall, RelativeToTime, Classic, MaxTRES, AccrueHeld bool
	// The raw factors are not divided by the greatest: NO_NORMAL_ASSOC and the like.
	RawAssoc, RawPartition, RawQOS, RawTRES bool
}

// A Weight is for one TRES, named in lower case. For memory it is per MiB.
type Weight struct {
	TRES  string
	Value float64
}

// A Partition is one PartitionName line.
type Partition struct {
	Name, QOS string
	// Nodes is not read if AllNodes is set.
	Nodes                                     []string
	AllNodes, Default, Exclusive, LeastLoaded bool
	Tier, JobFactor, MinNodes, MaxNodes       int
	MaxTime, DefaultTime                      sim.Time
	Billing                                   []Weight
}

// Scheduler returns the scheduler. The configuration must not change afterwards.
func (config *Config) Scheduler() sim.Scheduler {
	return sim.Scheduler{Actions: []sim.Action{{Name: Name, Alone: true, Trusted: true, Open: func(s *sim.Session) func() {
		return newController(config, s).cycle
	}}}}
}
