package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/slurm"
	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A workload is what a world has that bears on the configuration.
type workload struct {
	// accounts and qos are those that files define.
	accounts, qos                         map[string]bool
	limits                                map[string]bool
	qosDiffer, associationsDiffer         bool
	associations, unlimited               int
	longest                               sim.Time
	partitions, jobQOS, jobAccounts, asks map[string]bool
}

func survey(w *sim.World) workload {
	set := func() map[string]bool { return map[string]bool{} }
	work := workload{accounts: set(), qos: set(), limits: set(), partitions: set(), jobQOS: set(), jobAccounts: set(), asks: set()}
	for _, queue := range w.Queues {
		if queue.Account != nil {
			work.addAccount(queue)
		}
	}
	users := map[[2]string]bool{}
	for i := range w.Jobs {
		job := &w.Jobs[i]
		users[[2]string{accounting.AccountOf(job), job.User}], work.longest = true, max(work.longest, job.Estimate)
		if job.Estimate == 0 {
			work.unlimited++
		}
		if b := job.Batch; b != nil {
			work.partitions[b.Partition], work.jobQOS[b.QOS], work.asks[b.Features] = true, true, true
		}
	}
	for user := range users {
		work.jobAccounts[user[0]] = true
	}
	work.associations = len(users)
	return work
}

func (work *workload) addAccount(queue sim.QueueSpec) {
	note := func(limits sim.Limits) {
		for key := range limits {
			column, _, _ := strings.Cut(key, ".")
			work.limits[column] = true
		}
	}
	a := queue.Account
	if queue.Name != "root" || a.Users != nil {
		work.accounts[queue.Name] = true
	}
	if queue.Capability != nil {
		work.limits["GrpTRES"] = true
	}
	for _, association := range append([]sim.Association{a.Association}, a.Users...) {
		note(association.Limits)
		work.associationsDiffer = work.associationsDiffer || association.Priority > 0
	}
	for _, qos := range a.QOS {
		note(qos.Limits)
		work.qos[qos.Name], work.qosDiffer = true, work.qosDiffer || qos.Priority != a.QOS[0].Priority
	}
}

// lacking lists the names that are not defined.
func lacking(named map[string]bool, defined func(string) bool) string {
	return text.Some(slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool { return name == "" || defined(name) }), 3)
}

func (d *document) Advise(s *config.Source, w *sim.World) {
	work := survey(w)
	d.adviseOnAccounts(s, &work)
	if slices.ContainsFunc(w.Queues, func(q sim.QueueSpec) bool { return len(q.Deserved)+len(q.Guarantee) > 0 }) {
		s.Report(config.Warning, 1, "what the queues deserve or are guaranteed has no effect: Slurm has only shares and limits")
	}
	if len(w.Jobs) == 0 {
		return
	}
	d.adviseOnJobs(s, &work)
	known := map[string]bool{}
	for i := range w.Nodes {
		for label := range w.Nodes[i].Labels {
			if feature, is := strings.CutPrefix(label, world.FeatureLabel); is {
				known[feature] = true
			}
		}
		for _, feature := range d.Config.Nodes[w.Nodes[i].Name].Features {
			known[feature] = true
		}
	}
	features := map[string]bool{}
	for constraint := range work.asks {
		slurm.Satisfies(constraint, func(feature string) bool { features[feature] = true; return true })
	}
	if names := lacking(features, func(name string) bool { return known[name] }); names != "" {
		s.Report(config.Note, 1, "no node has the features that some jobs ask for (%s), so every node is taken to", names)
	}
	if slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool {
		return shape.Constraints.Affinity != nil || shape.Constraints.Spread != nil
	}) ||
		slices.ContainsFunc(w.Nodes, func(node sim.NodeSpec) bool { return node.Taints != nil }) {
		s.Report(config.Note, 1, "Slurm knows nothing of the inputs' taints, affinities and spread; only node selectors hold")
	}
}

func (d *document) adviseOnAccounts(s *config.Source, work *workload) {
	p, fairShare, qos := &d.Priority, d.pair("PriorityWeightFairshare"), d.pair("PriorityWeightQOS")
	names := lacking(work.jobAccounts, func(name string) bool { return work.accounts[name] })
	switch {
	case p.FairShare == 0 || names == "":
	case len(work.accounts) == 0:
		say(s, config.Note, fairShare.Place, "accounts and users come from the trace, with equal shares; for the site's own, give --queues the output of sacctmgr")
	default:
		say(s, config.Note, fairShare.Place, "no file defines some of the trace's accounts (%s), so each has one share under root", names)
	}
	for _, part := range d.Config.Partitions {
		work.jobQOS[part.QOS] = work.jobQOS[part.QOS] || work.partitions[part.Name]
	}
	maps.DeleteFunc(work.jobQOS, func(_ string, used bool) bool { return !used })
	if names := lacking(work.jobQOS, func(name string) bool { return work.qos[name] || name == "normal" }); names != "" && (d.Accounting.Limits || p.QOS > 0) {
		say(s, config.Note, qos.Place, "no file defines some QOS (%s), so they have no priority and no limits; give --queues the output of sacctmgr -P show qos", names)
	}
	if p.Multifactor && p.QOS > 0 && len(work.qos) > 0 && !work.qosDiffer {
		say(s, config.Warning, qos.Place, "%s has no effect: every QOS has the same priority", qos.Key)
	}
	if assoc := d.pair("PriorityWeightAssoc"); p.Multifactor && p.Assoc > 0 && len(work.accounts) > 0 && !work.associationsDiffer {
		say(s, config.Warning, assoc.Place, "%s has no effect: no association has a priority", assoc.Key)
	}
	enforce := d.pair("AccountingStorageEnforce")
	if len(work.limits) > 0 && !d.Accounting.Limits {
		say(s, config.Warning, enforce.Place, "the accounts or QOS have limits, which do not hold unless AccountingStorageEnforce has limits")
		s.MarkUnlimited()
	}
	modelled := func(column string) bool {
		return !strings.Contains(column, "Submit") && !strings.Contains(column, "Accrue")
	}
	if names := lacking(work.limits, modelled); names != "" && d.Accounting.Limits {
		say(s, config.Note, enforce.Place, "Scoria does not model %s: every job of the trace is accepted, and ages", names)
	}
}

func (d *document) adviseOnJobs(s *config.Source, work *workload) {
	defined := func(name string) bool {
		return slices.ContainsFunc(d.Config.Partitions, func(p slurm.Partition) bool { return p.Name == name })
	}
	if names := lacking(work.partitions, defined); names != "" && (len(d.Config.Partitions) > 0 || d.Shown) {
		s.Report(config.Note, 1, "some of the trace's partitions (%s) are not defined, so they have default settings%s", names,
			when(d.Shown, "; add the output of scontrol show partition to the file"))
	}
	if !d.Backfill.On {
		return
	}
	longest := d.longestLimit().MaxTime
	if work.unlimited > 0 && cmp.Or(longest, d.Undefined.MaxTime, d.Undefined.DefaultTime) == 0 {
		say(s, config.Note, d.pair("SchedulerType").Place, "with no time limit for %s, backfill cannot plan past them; --exact-estimates gives each its run time",
			text.Plural(work.unlimited, "job"))
	}
	if longest <= d.Backfill.Window && min(work.longest, longestWindow) > d.Backfill.Window {
		d.sayWindowIsShort(s, config.Note, "the trace's longest time limit", work.longest)
	}
}
