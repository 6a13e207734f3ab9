package accounting

import (
	"cmp"
	"math"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// An Association is an account, or a user in one.
type Association struct {
	sim.Association
	account    string
	isUser     bool
	capability sim.Amounts
	parent     *Association
	// rivals share out what it is due: its children, and those of children that use its shares.
	// They are in order of level as of the last ranking.
	rivals []*Association
	index  int
	// share is its part of its rivals' shares, and level its LevelFS.
	share, level float64
	// factor is a user's fair-share factor.
	factor float64
}

// accounts is the tree of associations, with their usage.
type accounts struct {
	*Config
	// all starts with the root, and has parents before children.
	all []*Association
	// usage is each one's as of the last period, and unbooked what jobs that ended since have added.
	usage, unbooked []float64
	// of has each job's association.
	of    []*Association
	users int
	// ranked is set if the factors are up to date.
	ranked bool
	qos    map[string]*sim.QOS
}

// AccountOf returns a job's account. In a trace that has none, the queues stand for them.
func AccountOf(job *sim.JobSpec) string {
	if job.Batch != nil {
		return cmp.Or(job.Batch.Account, "default")
	}
	return cmp.Or(job.Queue, "default")
}

// newAccounts gives an account or a user that only the trace names one share.
func newAccounts(w *sim.World, config *Config) *accounts {
	t := &accounts{Config: config, of: make([]*Association, len(w.Jobs)), qos: map[string]*sim.QOS{}}
	b := treeBuilder{t, map[string]*sim.QueueSpec{}, map[string]*Association{}, map[[3]string]*Association{}}
	for i := range w.Queues {
		b.queues[w.Queues[i].Name] = &w.Queues[i]
	}
	b.account("root")
	for i := range w.Queues {
		if w.Queues[i].Account != nil {
			b.account(w.Queues[i].Name)
		}
	}
	b.user("root", "root", "") // every site has it, and Fair Tree ranks it
	for i := range w.Jobs {
		job := &w.Jobs[i]
		t.of[i] = b.user(AccountOf(job), job.User, cmp.Or(job.Batch, &sim.Batch{}).Partition)
	}
	for _, a := range t.all {
		var shares int64
		for _, rival := range a.rivals {
			shares += max(rival.Shares, 0)
		}
		for _, rival := range a.rivals {
			rival.share = float64(max(rival.Shares, 0)) / float64(max(shares, 1))
		}
	}
	return t
}

type treeBuilder struct {
	*accounts
	queues map[string]*sim.QueueSpec
	byName map[string]*Association
	byUser map[[3]string]*Association
}

func (b treeBuilder) add(a *Association) *Association {
	a.index, b.all = len(b.all), append(b.all, a)
	b.usage, b.unbooked = append(b.usage, a.Usage), append(b.unbooked, 0)
	if a.parent != nil {
		a.Priority, a.DefaultQOS = cmp.Or(a.Priority, a.parent.Priority), cmp.Or(a.DefaultQOS, a.parent.DefaultQOS)
		if a.isUser || a.Shares != world.ParentShares {
			a.sharer().rivals = append(a.sharer().rivals, a)
		}
	}
	return a
}

// sharer returns the nearest ancestor that has shares of its own.
func (a *Association) sharer() *Association {
	for a = a.parent; a.Shares == world.ParentShares && a.parent != nil; {
		a = a.parent
	}
	return a
}

func (b treeBuilder) account(name string) *Association {
	if a := b.byName[name]; a != nil {
		return a
	}
	queue := cmp.Or(b.queues[name], &sim.QueueSpec{Parent: "root", Weight: 1})
	stated := cmp.Or(queue.Account, &sim.Account{Association: sim.Association{Shares: 1}})
	a := &Association{Association: stated.Association, account: name, capability: queue.Capability}
	if a.Shares > 0 || queue.Weight > 1 {
		a.Shares = int64(queue.Weight)
	}
	if name != "root" {
		a.parent = b.account(queue.Parent)
	}
	b.byName[name] = b.add(a)
	for _, user := range stated.Users {
		b.addUser(a, user)
	}
	for i := range stated.QOS {
		b.qos[stated.QOS[i].Name] = &stated.QOS[i]
	}
	return a
}

func (b treeBuilder) addUser(account *Association, user sim.Association) *Association {
	a := b.add(&Association{Association: user, account: account.account, isUser: true, parent: account})
	b.byUser[[3]string{a.account, a.User, a.Partition}] = a
	b.users++
	return a
}

func (b treeBuilder) user(account, user, partition string) *Association {
	parent := b.account(account)
	if a := cmp.Or(b.byUser[[3]string{account, user, partition}], b.byUser[[3]string{account, user}]); a != nil {
		return a
	}
	return b.addUser(parent, sim.Association{User: user, Shares: 1})
}

// FairShare returns a user's factor as of the last period.
func (t *accounts) FairShare(a *Association) float64 {
	if t.Classic {
		usage, share := t.effectiveUsage(a)
		if share == 0 {
			return 0
		}
		return math.Exp2(-usage / share / t.Dampening)
	}
	if !t.ranked {
		t.rank(t.all[0], &ranking{t.users, t.users}, false)
		t.ranked = true
	}
	return a.factor
}

// effectiveUsage is the classic algorithm's: its own part of all usage, and its share of its
// rivals'. It also returns its part of all shares.
func (t *accounts) effectiveUsage(a *Association) (usage, share float64) {
	if a.parent == nil {
		return 1, 1
	}
	above, aboveShare := t.effectiveUsage(a.sharer())
	if a.Shares == world.ParentShares {
		return above, aboveShare
	}
	if t.usage[0] > 0 {
		usage = t.usage[a.index] / t.usage[0]
	}
	if a.sharer().parent != nil {
		usage += float64((above - usage) * a.share)
	}
	return usage, aboveShare * a.share
}

// A ranking counts users down. Those that tie get the rank of the first.
type ranking struct{ rank, next int }

// rank is Fair Tree: it visits the tree depth first, in order of shares ÷ usage among rivals.
func (t *accounts) rank(parent *Association, r *ranking, tied bool) {
	rivals, total := parent.rivals, t.usage[parent.index]
	for i, a := range rivals {
		switch usage := t.usage[a.index]; {
		case a.Shares == 0:
			a.level = 0
		case a.Shares == world.ParentShares || usage == 0 || total == 0:
			a.level = math.Inf(1)
		default:
			a.level = a.share / (usage / total)
		}
		// Few change places from one period to the next.
		for ; i > 0 && a.outranks(rivals[i-1]); i-- {
			rivals[i], rivals[i-1] = rivals[i-1], a
		}
	}
	for i, a := range rivals {
		if i > 0 {
			tied = a.level == rivals[i-1].level
		}
		if !a.isUser {
			t.rank(a, r, tied)
			continue
		}
		if !tied {
			r.rank = r.next
		}
		a.factor = float64(r.rank) / float64(t.users)
		r.next--
	}
}

func (a *Association) outranks(b *Association) bool {
	if a.level != b.level {
		return a.level > b.level
	}
	return a.isUser && !b.isUser || a.isUser == b.isUser && a.index < b.index
}

// HighestPriorities returns the greatest priority of any association, and of any QOS.
func (t *accounts) HighestPriorities() (association, qos int64) {
	for _, a := range t.all {
		association = max(association, a.Priority)
	}
	for _, q := range t.qos {
		qos = max(qos, q.Priority)
	}
	return association, qos
}

// Shares gives what sshare would show of each association.
func (t *accounts) Shares(show func(account, user string, rawUsage, fairShare float64)) {
	for _, a := range t.all {
		show(a.account, a.User, t.usage[a.index], t.FairShare(a))
	}
}
