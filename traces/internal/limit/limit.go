// Package limit states how much input Scoria accepts. Each limit is well above
// real use, and docs/inputs.md lists them all.
package limit

import (
	"fmt"

	"github.com/scoria-sim/scoria/sim"
)

// These refuse too many nodes, queues and pods.
var (
	ErrNodes  = fmt.Errorf("a fleet may have at most %d nodes", Nodes)
	ErrQueues = fmt.Errorf("there may be at most %d queues", Queues)
	ErrPods   = fmt.Errorf("a trace may have at most %d pods", Pods)
)

const (
	// RowBytes bounds one row of a table.
	RowBytes = 1 << 20
	// Columns bounds the width of a table.
	Columns = 1000
	// ObjectBytes bounds one YAML or JSON object, with its aliases expanded. A
	// list or a stream may hold any number of objects.
	ObjectBytes = 3 << 20
	// BlockBytes bounds one batch of an Arrow file or one page of a Parquet file,
	// and the whole of either if it is gzipped or comes through a pipe.
	BlockBytes = 256 << 20
	// Nesting bounds the depth of a YAML object.
	Nesting = 100
	// NameBytes bounds the name of a node, job, role, queue or user.
	NameBytes = 1024

	// Nodes bounds the fleet.
	Nodes = 500_000
	// Queues bounds the queues that files define.
	Queues = 100_000
	// Roles bounds the roles of one job.
	Roles = 1000
	// Replicas bounds the pods of one job.
	Replicas = 1_000_000
	// Pods bounds the pods of the whole trace.
	Pods = 100_000_000
	// Resources bounds the distinct resources of the fleet and the trace.
	Resources = 128

	// Amount bounds one quantity, in the engine's units: 8 PiB of memory, or
	// nine million million CPUs.
	Amount = 1 << 53
	// Total bounds the sum of all the fleet's quantities, and of all the trace's.
	// It is within what the engine can add up.
	Total = 1 << 62
	// Time bounds instants and durations. As a date it is in the year 2969.
	Time = 1000 * 365 * sim.Day
)

const (
	// DescriptionBytes bounds the description of a generated workload.
	DescriptionBytes = 64 << 10
	// GeneratedJobs bounds a generated workload.
	GeneratedJobs = 10_000_000
)
