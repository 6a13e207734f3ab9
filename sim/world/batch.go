package world

import (
	"maps"
	"slices"
)

// A Batch is what a batch system records of a job beyond its pods.
type Batch struct {
	Partition, Account, QOS string
	// Features is an expression over the nodes' features, such as "ib&(rome|milan)".
	Features string
	// Asked is the request in total, where the job was given more. Its pods hold what it was given.
	Asked Amounts
	// Held is how long before [JobSpec.Submit] it was submitted, but could not start.
	Held Time
	// Array names the job's array, of which at most Throttle tasks may run, unless that is 0.
	Array    string
	Throttle int32
	// Heterogeneous jobs have components, which may be in different partitions.
	Heterogeneous bool
}

// An Account is what Slurm's accounting adds to a queue. The queue's Weight is the account's
// shares, and its Capability is GrpTRES for the resources that nodes have.
type Account struct {
	// Association is the account's own. Its Shares count only if they are under 1.
	Association
	Users []Association
	// QOS belong to no account, so the root has them all.
	QOS []QOS
}

// ParentShares stands for Fairshare=parent.
const ParentShares = -1

// An Association is an account, or a user in one.
type Association struct {
	// Partition is "" if it holds in all.
	User, Partition, DefaultQOS string
	Shares, Priority            int64
	// Usage is what it has used when the trace begins, in billing seconds.
	Usage  float64
	Limits Limits
}

// A QOS is a quality of service.
type QOS struct {
	Name        string
	Priority    int64
	UsageFactor float64
	// Flags are in lower case.
	Flags  []string
	Limits Limits
}

// Limits are keyed by sacctmgr's column and, after a dot, the TRES: "MaxJobsPU" or
// "GrpTRES.gres/gpu". Memory is in MiB and times are in minutes.
type Limits map[string]int64

// Clone returns a copy that shares no memory with the account, or nil for nil.
func (a *Account) Clone() *Account {
	if a == nil {
		return nil
	}
	own := func(a Association) Association {
		a.Limits = maps.Clone(a.Limits)
		return a
	}
	return &Account{own(a.Association), cloneEach(a.Users, own), cloneEach(a.QOS, func(q QOS) QOS {
		q.Flags, q.Limits = slices.Clone(q.Flags), maps.Clone(q.Limits)
		return q
	})}
}

func cloneBatch(b Batch) Batch {
	b.Asked = slices.Clone(b.Asked)
	return b
}

// The labels by which a node tells Slurm what it is. All but the weight are prefixes of a name.
const (
	PartitionLabel = "slurm/partition."
	GPUTypeLabel   = "slurm/gpu."
	FeatureLabel   = "slurm/feature."
	WeightLabel    = "slurm/weight"
)
