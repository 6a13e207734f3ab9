package accounting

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

// A Rule is one limit as it bears on a job.
type Rule struct {
	measure measure
	tres    int
	// limit is in the engine's units, and in minutes.
	limit float64
	tally *tally
	// Blocker names no plugin.
	Blocker sim.Blocker
}

// A Policy is what holds for the jobs of one association and QOS, under one partition's QOS.
type Policy struct {
	Association *Association
	MaxWall     sim.Time
	QOSPriority int64
	Flags       []string
	NoReserve   bool

	ledger *Ledger
	// The first jobRules of the rules are on jobs and time alone.
	rules    []Rule
	jobRules int
	// tallies count its jobs, and nodeTallies are those whose nodes are limited.
	tallies, nodeTallies []*tally
	usageFactor          float64
}

type policyKey struct {
	association       *Association
	qos, partitionQOS string
}

// PolicyOf returns the policy for the world's job of an index.
func (l *Ledger) PolicyOf(job int, qosName, partitionQOS string) *Policy {
	a := l.of[job]
	key := policyKey{a, qosName, partitionQOS}
	if p := l.policies[key]; p != nil {
		return p
	}
	p, qos := &Policy{Association: a, ledger: l, usageFactor: 1}, l.qos[cmp.Or(qosName, a.DefaultQOS, "normal")]
	order := []*sim.QOS{l.qos[partitionQOS], qos}
	if qos != nil {
		p.usageFactor, p.QOSPriority, p.Flags, p.NoReserve = qos.UsageFactor, qos.Priority, qos.Flags, slices.Contains(qos.Flags, "noreserve")
		if slices.Contains(qos.Flags, "overpartqos") {
			slices.Reverse(order)
		}
	}
	if l.Limits {
		l.addRules(p, slices.Compact(slices.DeleteFunc(order, func(q *sim.QOS) bool { return q == nil })))
	}
	l.policies[key] = p
	return p
}

// addRules gives a policy the limits of its QOS, the first of which wins, and then those of its
// association and the accounts above that. Its jobs count against the limits that lose, too.
func (l *Ledger) addRules(p *Policy, order []*sim.QOS) {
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
				key.name = [...]string{group: "", perAccount: p.Association.account, perUser: p.Association.User}[kind.scope]
			} else if kind.scope == perUser { // a user inherits these from its accounts
				key.association = p.Association
			}
			for tres, limit := range l.limitsOf(limits, column, kind.measure) {
				r := l.newRule(p, kind, key, tres, limit)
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
	for a := p.Association; a != nil; a = a.parent {
		add(l.withCapability(a), tallyKey{association: a})
	}
	slices.SortStableFunc(p.rules, func(a, b Rule) int { return int(min(a.measure/minutesUsed, 1)) - int(min(b.measure/minutesUsed, 1)) })
}

// limitsOf yields a column's limits by TRES, in the engine's units.
func (l *Ledger) limitsOf(limits sim.Limits, column string, m measure) func(func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		if limit, set := limits[column]; set && m <= wallPerJob && !yield(0, float64(limit)) {
			return
		}
		for tres := 0; len(limits) > 0 && m > wallPerJob && tres < len(l.TRES.Names); tres++ {
			if limit, set := limits[column+"."+l.TRES.Names[tres]]; set && !yield(tres, float64(limit)*float64(l.TRES.Units[tres])) {
				return
			}
		}
	}
}

// withCapability returns an association's limits, with its queue's capability as GrpTRES.
func (l *Ledger) withCapability(a *Association) sim.Limits {
	limits := sim.Limits{}
	maps.Copy(limits, a.Limits)
	for _, amount := range a.capability {
		if r, known := l.world.Resource(amount.Resource); known && r != sim.Pods {
			limits["GrpTRES."+l.TRES.Names[r]] = amount.Value / l.TRES.Units[r]
		}
	}
	return limits
}

func (l *Ledger) newRule(p *Policy, kind limitKind, key tallyKey, tres int, limit float64) Rule {
	name := ""
	if strings.Contains(kind.reason, "%s") {
		name = l.TRES.Names[tres]
	}
	r := Rule{measure: kind.measure, tres: tres, limit: limit, tally: l.tallyOf(key)}
	r.Blocker = sim.Blocker{Cause: sim.QueueLimit, Detail: kind.reasonFor(key.qos != nil, name)}
	if key.qos != nil {
		r.Blocker.Detail += " of QOS " + key.qos.Name
	} else if !key.association.isUser {
		r.Blocker.Queue = key.association.account
	}
	if !slices.Contains(p.tallies, r.tally) {
		p.tallies = append(p.tallies, r.tally)
	}
	if t := r.tally; r.measure == tresRunning && tres == NodeTRES && t.nodes == nil {
		t.nodes = map[int]int{}
	} else if t.used == nil && (r.measure == wallUsed || r.measure == minutesUsed || r.measure == minutesToRun) {
		t.used, t.toRun, l.metered = make([]float64, len(t.tres)+1), make([]float64, len(t.tres)+1), append(l.metered, t)
	}
	return r
}

// Limited reports whether any limit bears on the policy's jobs.
func (p *Policy) Limited() bool { return len(p.rules) > 0 }

// LimitsNodes reports whether the nodes of its running jobs are limited together.
func (p *Policy) LimitsNodes() bool { return len(p.nodeTallies) > 0 }

// CountedNodes yields, in any order and perhaps twice, the nodes that count against such a limit already.
func (p *Policy) CountedNodes(yield func(int) bool) {
	for _, t := range p.nodeTallies {
		for n := range t.nodes {
			if !yield(n) {
				return
			}
		}
	}
}

func (p *Policy) add(r Rule) {
	p.rules = append(p.rules, r)
	switch {
	case r.measure == wallPerJob:
		p.MaxWall = sim.Time(min(r.limit*float64(sim.Minute), float64(Unlimited)))
		fallthrough
	case r.measure < wallPerJob:
		p.jobRules++
	case r.measure == tresRunning && r.tres == NodeTRES:
		p.nodeTallies = append(p.nodeTallies, r.tally)
	}
}
