package results

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// shares has what Slurm's accounts and users are due, as parts of the whole. Only those that
// have jobs are in it. Whoever has no shares of their own counts as having one.
type shares struct{ accounts, users map[string]float64 }

func accountOf(job *sim.JobSpec) string {
	if job.Batch == nil {
		return ""
	}
	return job.Batch.Account
}

// newShares is empty unless files define the accounts.
func newShares(w *sim.World) (s shares) {
	if !slices.ContainsFunc(w.Queues, func(q sim.QueueSpec) bool { return q.Account != nil && q.Name != "root" }) {
		return s
	}
	// own has each association's shares, and level the sum of those right under each account.
	queues, own, level := map[string]*sim.QueueSpec{}, map[[2]string]float64{}, map[string]float64{}
	for i, q := range w.Queues {
		if q.Account == nil {
			continue
		}
		queues[q.Name] = &w.Queues[i]
		level[q.Parent] += float64(q.Weight)
		for _, user := range q.Account.Users {
			own[[2]string{q.Name, user.User}] += float64(max(user.Shares, 1))
			level[q.Name] += float64(max(user.Shares, 1))
		}
	}
	s.accounts, s.users = map[string]float64{}, map[string]float64{}
	seen := map[[2]string]bool{}
	for i := range w.Jobs {
		job := &w.Jobs[i]
		key := [2]string{cmp.Or(accountOf(job), job.Queue), job.User}
		if seen[key] {
			continue
		}
		part := 1.0
		for name := key[0]; name != "root"; {
			q := cmp.Or(queues[name], &sim.QueueSpec{Parent: "root", Weight: 1})
			part, name = part*float64(q.Weight)/max(level[q.Parent], 1), q.Parent
		}
		seen[key], s.accounts[key[0]] = true, part
		s.users[job.User] += float64(part * max(own[key], 1) / max(level[key[0]], 1))
	}
	return s
}

// byAccount has no groups unless the trace names an account.
func byAccount(w *sim.World, due shares) partition {
	if !w.HasBatch || !slices.ContainsFunc(w.Jobs, func(job sim.JobSpec) bool { return accountOf(&job) != "" }) {
		return partition{}
	}
	return byName(w, accountOf, due.accounts)
}

// byUser has no groups unless the trace names a user.
func byUser(w *sim.World, due shares) partition {
	if !w.HasUsers {
		return partition{}
	}
	return byName(w, func(job *sim.JobSpec) string { return job.User }, due.users)
}

// byName gives the jobs without a name one group. A name that has no weight weighs 1.
func byName(w *sim.World, nameOf func(*sim.JobSpec) string, weights map[string]float64) partition {
	index := map[string]int32{}
	for job := range w.Jobs {
		index[nameOf(&w.Jobs[job])] = 0
	}
	names := slices.Sorted(maps.Keys(index))
	for i, name := range names {
		index[name] = int32(i)
	}
	of := make([]int32, len(w.Jobs))
	for job := range of {
		of[job] = index[nameOf(&w.Jobs[job])]
	}
	return newPartition(of, len(names), func(i int) (string, float64) { return cmp.Or(names[i], "(none)"), cmp.Or(weights[names[i]], 1) })
}
