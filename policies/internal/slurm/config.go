// Package slurm decides as slurmctld 22.05 does: the main scheduler, sched/backfill,
// select/cons_tres and priority/multifactor. Package accounting keeps its usage and limits.
//
// It is one action, which keeps its own account of the nodes and asks no plugin. A pod stands for
// one of a job's nodes. It reads a job's run time only through the event that ends it.
package slurm

import (
	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// Name is the action's.
const Name = "slurm"

// A Config is what bears on decisions in slurm.conf. A limit of 0 is none.
type Config struct {
	// QueueDepth is default_queue_depth, and PartitionDepth partition_job_depth.
	QueueDepth, PartitionDepth int
	Backfill                   Backfill
	Priority                   Priority
	Accounting                 accounting.Config

	// WholeNodes is select/linear. Without CountsMemory, jobs may share more than a node has.
	WholeNodes, CountsMemory, LeastLoaded bool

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

// Priority has the keys that weigh the factors of a job's priority.
type Priority struct {
	Multifactor                                    bool
	Age, Assoc, FairShare, JobSize, Partition, QOS float64
	TRES                                           []accounting.Weight
	MaxAge                                         sim.Time
	FavorSmall, RelativeToTime, AccrueHeld         bool
	// The raw factors are not divided by the greatest: NO_NORMAL_ASSOC and the like.
	RawAssoc, RawPartition, RawQOS, RawTRES bool
}

// A Partition is one PartitionName line.
type Partition struct {
	Name, QOS string
	// Nodes is not read if AllNodes is set.
	Nodes                                     []string
	AllNodes, Default, Exclusive, LeastLoaded bool
	Tier, JobFactor, MinNodes, MaxNodes       int
	MaxTime, DefaultTime                      sim.Time
	Billing                                   []accounting.Weight
}

// Scheduler returns the scheduler. The configuration must not change afterwards.
func (config *Config) Scheduler() sim.Scheduler {
	return sim.Scheduler{Actions: []sim.Action{{Name: Name, Alone: true, Trusted: true, Open: func(s *sim.Session) func() {
		return newController(config, s).cycle
	}}}}
}
