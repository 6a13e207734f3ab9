package slurm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// A measure is what a limit is on.
type measure uint8

// The measures. Those up to wallPerJob are tested before nodes are looked for.
const (
	jobsRunning measure = iota
	wallUsed
	wallPerJob
	minutesUsed
	tresRunning
	minutesToRun
	minutesPerJob
	tresPerJob
	tresPerNode
	leastPerJob
)

// A scope is whose jobs a limit counts.
type scope uint8

const (
	group scope = iota
	perAccount
	perUser
)

// A limitKind is one of sacctmgr's columns.
type limitKind struct {
	// ofQOS and ofAssociation name the column. A QOS that has it overrides the associations.
	ofQOS, ofAssociation string
	measure              measure
	scope                scope
	// reason is what squeue shows, after QOS or Assoc. For a TRES, it has a verb for its name.
	reason string
}

// limitKinds are in the order in which Slurm tests them.
var limitKinds = []limitKind{
	{"GrpJobs", "GrpJobs", jobsRunning, group, "GrpJobsLimit"},
	{"GrpWall", "GrpWall", wallUsed, group, "GrpWallLimit"},
	{"MaxJobsPA", "", jobsRunning, perAccount, "MaxJobsPerAccount"},
	{"MaxJobsPU", "MaxJobs", jobsRunning, perUser, "MaxJobsPerUserLimit"},
	{"MaxWall", "MaxWall", wallPerJob, perUser, "MaxWallDurationPerJobLimit"},
	{"GrpTRESMins", "GrpTRESMins", minutesUsed, group, "Grp%sMinutes"},
	{"GrpTRES", "GrpTRES", tresRunning, group, "Grp%s"},
	{"GrpTRESRunMins", "GrpTRESRunMins", minutesToRun, group, "Grp%sRunMinutes"},
	{"MaxTRESMins", "MaxTRESMins", minutesPerJob, perUser, "Max%sMinutesPerJob"},
	{"MaxTRES", "MaxTRES", tresPerJob, perUser, "Max%sPerJob"},
	{"MaxTRESPerNode", "MaxTRESPerNode", tresPerNode, perUser, "Max%sPerNode"},
	{"MinTRES", "", leastPerJob, perUser, "Min%s"},
	{"MaxTRESPA", "", tresRunning, perAccount, "Max%sPerAccount"},
	{"MaxTRESPU", "", tresRunning, perUser, "Max%sPerUser"},
}

// irregularReasons has the reasons that Slurm spells otherwise than the pattern would.
var irregularReasons = map[string]string{
	"AssocMaxJobsPerUserLimit": "AssocMaxJobsLimit", "QOSMinCpu": "QOSMinCpuNotSatisfied",
	"QOSGrpCpu": "QOSGrpCpuLimit", "QOSGrpMemory": "QOSGrpMemLimit", "QOSGrpNode": "QOSGrpNodeLimit",
	"AssocGrpCpu": "AssocGrpCpuLimit", "AssocGrpMem": "AssocGrpMemLimit", "AssocGrpNode": "AssocGrpNodeLimit",
	"QOSGrpCpuMinutes": "QOSGrpCPUMinutesLimit", "QOSGrpCpuRunMinutes": "QOSGrpCPURunMinutesLimit",
	"AssocGrpCpuMinutes": "AssocGrpCPUMinutesLimit", "AssocGrpCpuRunMinutes": "AssocGrpCPURunMinutesLimit",
	"QOSMaxCpuMinutesPerJob": "QOSMaxCpuMinutesPerJobLimit", "AssocMaxCpuMinutesPerJob": "AssocMaxCpuMinutesPerJobLimit",
	"QOSMaxCpuPerJob": "QOSMaxCpuPerJobLimit", "QOSMaxNodePerJob": "QOSMaxNodePerJobLimit",
	"AssocMaxCpuPerJob": "AssocMaxCpuPerJobLimit", "AssocMaxNodePerJob": "AssocMaxNodePerJobLimit",
	"QOSMaxCpuPerUser": "QOSMaxCpuPerUserLimit", "QOSMaxNodePerUser": "QOSMaxNodePerUserLimit",
}

func (k limitKind) reasonFor(ofQOS bool, tres string) string {
	prefix, memory := "Assoc", "Mem"
	if ofQOS {
		prefix, memory = "QOS", "Memory"
	}
	if k.scope == perAccount {
		prefix = ""
	}
	reason := prefix + k.reason
	if tres != "" {
		reason = fmt.Sprintf(reason, cmp.Or(map[string]string{"cpu": "Cpu", "mem": memory, "node": "Node", "billing": "Billing"}[tres], "GRES"))
	}
	return cmp.Or(irregularReasons[reason], reason)
}

// A rule is one limit as it bears on a job.
type rule struct {
	measure measure
	tres    int
	// limit is in the engine's units, and in minutes.
	limit   float64
	tally   *tally
	blocker sim.Blocker
}

// A policy is what holds for the jobs of one association, QOS and partition.
type policy struct {
	association *association
	// The first jobRules of the rules are on jobs and time alone.
	rules    []rule
	jobRules int
	// tallies count its jobs, and nodeTallies are those whose nodes are limited.
	tallies, nodeTallies []*tally
	maxWall              sim.Time
	usageFactor          float64
	qosPriority          int64
	flags                []string
	noReserve            bool
}

type policyKey struct {
	association *association
	qos         string
	partition   *partition
}

func (c *controller) policyOf(a *association, qosName string, part *partition) *policy {
	key := policyKey{a, qosName, part}
	if p := c.policies[key]; p != nil {
		return p
	}
	p, qos := &policy{association: a, usageFactor: 1}, c.accounts.qos[cmp.Or(qosName, a.DefaultQOS, "normal")]
	order := []*sim.QOS{c.accounts.qos[part.QOS], qos}
	if qos != nil {
		p.usageFactor, p.qosPriority, p.flags, p.noReserve = qos.UsageFactor, qos.Priority, qos.Flags, slices.Contains(qos.Flags, "noreserve")
		if slices.Contains(qos.Flags, "overpartqos") {
			slices.Reverse(order)
		}
	}
	if c.Limits {
		c.addRules(p, slices.Compact(slices.DeleteFunc(order, func(q *sim.QOS) bool { return q == nil })))
	}
	c.policies[key] = p
	return p
}

// addRules gives a policy the limits of its QOS, the first of which wins, and then those of its
// association and the accounts above that. Its jobs count against the limits that lose, too.
func (c *controller) addRules(p *policy, order []*sim.QOS) {
	type limitKey struct {
		kind limitKind
		tres int
	}
	overridden := map[limitKey]bool{}
	add := func(limits sim.Limits, owner tallyKey) {
		for _, kind := range limitKinds {
			column, key := kind.ofAssociation, owner
			if owner.qos != nil {
				column, key.scope = kind.ofQOS, kind.scope
				key.name = [...]string{group: "", perAccount: p.association.account, perUser: p.association.User}[kind.scope]
			} else if kind.scope == perUser { // a user inherits these from its accounts
				key.association = p.association
			}
			for tres, limit := range c.limitsOf(limits, column, kind.measure) {
				r := c.newRule(p, kind, key, tres, limit)
				if !overridden[limitKey{kind, tres}] {
					p.add(r)
				}
				overridden[limitKey{kind, tres}] = overridden[limitKey{kind, tres}] || owner.qos != nil || kind.scope == perUser
			}
		}
	}
	for _, qos := range order {
		add(qos.Limits, tallyKey{qos: qos})
	}
	for a := p.association; a != nil; a = a.parent {
		add(c.withCapability(a), tallyKey{association: a})
	}
	slices.SortStableFunc(p.rules, func(a, b rule) int { return int(min(a.measure/minutesUsed, 1)) - int(min(b.measure/minutesUsed, 1)) })
}

// limitsOf yields a column's limits by TRES, in the engine's units.
func (c *controller) limitsOf(limits sim.Limits, column string, m measure) func(func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		if limit, set := limits[column]; set && m <= wallPerJob && !yield(0, float64(limit)) {
			return
		}
		for tres := 0; len(limits) > 0 && m > wallPerJob && tres < len(c.tres.names); tres++ {
			if limit, set := limits[column+"."+c.tres.names[tres]]; set && !yield(tres, float64(limit)*float64(c.tres.units[tres])) {
				return
			}
		}
	}
}

// withCapability returns an association's limits, with its queue's capability as GrpTRES.
func (c *controller) withCapability(a *association) sim.Limits {
	limits := sim.Limits{}
	maps.Copy(limits, a.Limits)
	for _, amount := range a.capability {
		if r, known := c.s.World().Resource(amount.Resource); known && r != sim.Pods {
			limits["GrpTRES."+c.tres.names[r]] = amount.Value / c.tres.units[r]
		}
	}
	return limits
}

func (c *controller) newRule(p *policy, kind limitKind, key tallyKey, tres int, limit float64) rule {
	name := ""
	if strings.Contains(kind.reason, "%s") {
		name = c.tres.names[tres]
	}
	r := rule{measure: kind.measure, tres: tres, limit: limit, tally: c.tallyOf(key)}
	r.blocker = sim.Blocker{Cause: sim.QueueLimit, Plugin: Name, Detail: kind.reasonFor(key.qos != nil, name)}
	if key.qos != nil {
		r.blocker.Detail += " of QOS " + key.qos.Name
	} else if !key.association.isUser {
		r.blocker.Queue = key.association.account
	}
	if !slices.Contains(p.tallies, r.tally) {
		p.tallies = append(p.tallies, r.tally)
	}
	if t := r.tally; r.measure == tresRunning && tres == nodeTRES && t.nodes == nil {
		t.nodes = map[int]int{}
	} else if t.used == nil && (r.measure == wallUsed || r.measure == minutesUsed || r.measure == minutesToRun) {
		t.used, t.toRun, c.metered = make([]float64, len(t.tres)+1), make([]float64, len(t.tres)+1), append(c.metered, t)
	}
	return r
}

func (p *policy) add(r rule) {
	p.rules = append(p.rules, r)
	switch {
	case r.measure == wallPerJob:
		p.maxWall = sim.Time(min(r.limit*float64(sim.Minute), float64(unlimited)))
		fallthrough
	case r.measure < wallPerJob:
		p.jobRules++
	case r.measure == tresRunning && r.tres == nodeTRES:
		p.nodeTallies = append(p.nodeTallies, r.tally)
	}
}
