package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces"
)

const (
	// None is the value of a limit that is not set.
	None = "none"
	// Unchanged is the value that leaves each of several queues as it is.
	Unchanged = "unchanged"
	// Every stands for the name of each queue, user or QOS.
	Every = "*"
)

// A Quota is a share or a limit of a queue, or of one of Slurm's users or QOS.
type Quota struct {
	// Of is "queue", "user" or "qos".
	Of, Name string
	// Field is "weight", one of amountFields or one of slurmLimits. Resource is "" unless that has one.
	Field, Resource string
}

var (
	amountFields = []string{"capability", "deserved", "guarantee"}
	// slurmLimits are sacctmgr's columns. Only a QOS has those from MinTRES on.
	slurmLimits = strings.Fields(`GrpJobs GrpWall GrpTRES GrpTRESMins GrpTRESRunMins MaxJobs MaxWall MaxTRES MaxTRESPerNode MaxTRESMins
		MinTRES MaxJobsPU MaxJobsPA MaxTRESPU MaxTRESPA`)
	// groupResources are the TRES whose GrpTRES is kept as an account's capability.
	groupResources = map[string]string{"cpu": "cpu", "mem": "memory", "gres/gpu": sim.GPU}
)

// ParseQuota takes such as queue.llm.capability.cpu, queue.llm.weight, user.ann.shares or qos.long.MaxJobsPU.
func ParseQuota(key string) (Quota, error) {
	parts := strings.Split(key, ".")
	fields := slices.Concat([]string{"weight", "shares", "fairshare"}, amountFields, slurmLimits)
	for at := 2; at < len(parts) && slices.Contains([]string{"queue", "user", "qos"}, parts[0]); at++ {
		field := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, parts[at]) })
		if field < 0 {
			continue
		}
		q := Quota{parts[0], strings.Join(parts[1:at], "."), fields[field], strings.Join(parts[at+1:], ".")}
		if field < 3 {
			q.Field = "weight"
		}
		if q.IsSlurmLimit() {
			q.Resource = strings.ToLower(q.Resource)
		}
		if needsResource := q.isAmount() || strings.Contains(q.Field, "TRES"); needsResource == (q.Resource != "") {
			return q, q.check()
		}
	}
	return Quota{}, errors.New("want queue.NAME.weight, or queue.NAME.capability.RESOURCE and likewise deserved and guarantee; " +
		"or for Slurm, queue, user or qos with shares or a limit, as in queue.NAME.GrpTRES.gres/gpu and qos.NAME.MaxJobsPU")
}

func (q Quota) check() error {
	switch ofQOS := slices.Index(slurmLimits, q.Field) >= slices.Index(slurmLimits, "MinTRES"); {
	case q.Of == "qos" && (q.Field == "weight" || q.Field == "MaxJobs"):
		return errors.New("a QOS has no shares, and its limit on a user's jobs is MaxJobsPU")
	case q.Of != "queue" && q.isAmount():
		return fmt.Errorf("only a queue has a %s", q.Field)
	case q.Of != "qos" && ofQOS:
		return fmt.Errorf("only a QOS has %s", q.Field)
	case q.IsSlurmLimit() && q.Resource != "" && !slices.Contains([]string{"cpu", "mem", "node", "billing"}, q.Resource) && !strings.HasPrefix(q.Resource, "gres/"):
		return fmt.Errorf("%q is no TRES: want cpu, mem, node, billing or such as gres/gpu", q.Resource)
	}
	return nil
}

func (q Quota) String() string {
	return strings.TrimSuffix(strings.Join([]string{q.Of, q.Name, q.Field, q.Resource}, "."), ".")
}

func (q Quota) isAmount() bool { return slices.Contains(amountFields, q.Field) }

// IsSlurmLimit reports whether it is one of sacctmgr's limits.
func (q Quota) IsSlurmLimit() bool { return slices.Contains(slurmLimits, q.Field) }

// InBytes reports whether its values are sizes, such as 64Gi.
func (q Quota) InBytes() bool { return q.isAmount() && sim.InBytes(q.Resource) || q.Resource == "mem" }

// asCapability returns the quota under which an account's GrpTRES is kept, or else the same.
func (q Quota) asCapability() Quota {
	if resource := groupResources[q.Resource]; q.Of == "queue" && q.Field == "GrpTRES" && resource != "" {
		q.Field, q.Resource = "capability", resource
	}
	return q
}

// unset is the number that stands for [None].
const unset = -1

// parse returns a value in the units in which it is kept.
func (q Quota) parse(value string) (int64, error) {
	switch q = q.asCapability(); {
	case value == None && q.Field != "weight":
		return unset, nil
	case q.isAmount():
		amount, err := traces.ParseQuantity(value, q.Resource)
		if err == nil && q.InBytes() && amount > 0 && amount < mebi {
			err = errors.New("a size needs its unit, as in 64Gi")
		}
		return amount, err
	case q.InBytes():
		bytes, err := Quota{Field: "capability", Resource: "memory"}.parse(value)
		return bytes / mebi, err
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if q.Field == "weight" && (err != nil || n < 1 || n > math.MaxInt32) {
		return 0, errors.New("want a whole weight of 1 or more")
	} else if err != nil || n < 0 {
		return 0, errors.New("want a whole number, in minutes for a time, or none")
	}
	return n, nil
}

const mebi = 1 << 20

func (q Quota) format(n int64) string {
	switch q = q.asCapability(); {
	case n == unset:
		return None
	case q.InBytes() && !q.isAmount():
		return traces.FormatQuantity(sim.Amount{Resource: "memory", Value: n * mebi})
	case q.InBytes():
		return traces.FormatQuantity(sim.Amount{Resource: q.Resource, Value: n})
	case q.isAmount():
		return strconv.FormatFloat(float64(n)/float64(sim.Unit(q.Resource)), 'f', -1, 64)
	}
	return strconv.FormatInt(n, 10)
}

// Sacctmgr returns the setting that gives the quota a holder's value, and whether Slurm has one.
func (q Quota) Sacctmgr(value int64) (setting string, known bool) {
	if kept := q.asCapability(); kept.Field == "capability" {
		q.Field, q.Resource = "GrpTRES", ""
		for tres, resource := range groupResources {
			if resource == kept.Resource {
				q.Resource = tres
			}
		}
		if value != unset {
			value /= cmp.Or(map[string]int64{"mem": mebi}[q.Resource], sim.Unit(kept.Resource))
		}
		if q.Resource == "" {
			return "", false
		}
	}
	// To sacctmgr too, -1 clears a limit.
	parts := slices.DeleteFunc([]string{strings.Replace(q.Field, "weight", "Fairshare", 1), q.Resource, strconv.FormatInt(value, 10)}, func(s string) bool { return s == "" })
	return strings.Join(parts, "="), !q.isAmount()
}

// Check refuses a value that the quota could not have.
func (q Quota) Check(value string) (err error) {
	if value != Unchanged {
		_, err = q.parse(value)
	}
	return err
}

// A Holder is a queue, an association or a QOS that has the quota.
type Holder struct {
	Queue *sim.QueueSpec
	// Name is the queue's, the user's or the QOS's, and Partition that of a user's association.
	Name, Partition string
	// Value is in the units in which it is kept, and below 0 if it is not set.
	Value int64
	set   func(int64)
}

// Holders finds the quota in the queues, which its holders can then change.
func (q Quota) Holders(queues []sim.QueueSpec) ([]Holder, error) {
	var all []Holder
	for i := range queues {
		all = append(all, q.asCapability().holdersIn(&queues[i])...)
	}
	named := list.Keep(all, func(h Holder) bool {
		return h.Name == q.Name || q.Name == Every && h.Name != "root" && h.Name != sim.NoQueue
	})
	if len(all) == 0 {
		return nil, fmt.Errorf("no --queues file has a %s: give it the output of sacctmgr", q.Of)
	} else if len(named) == 0 {
		names := map[string]bool{}
		for _, h := range all {
			names[h.Name] = true
		}
		return nil, fmt.Errorf("no job and no file has a %s %q; the names are %s", q.Of, q.Name, text.Some(sortedKeys(names), shownKinds))
	}
	return named, nil
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func (q Quota) holdersIn(queue *sim.QueueSpec) (all []Holder) {
	account := cmp.Or(queue.Account, &sim.Account{Association: sim.Association{Shares: int64(max(queue.Weight, 1))}})
	switch {
	case q.Of == "user":
		for i := range account.Users {
			user := &account.Users[i]
			h := Holder{Value: user.Shares, set: func(n int64) { user.Shares = n }}
			if q.Field != "weight" {
				h = q.limit(&user.Limits)
			}
			h.Name, h.Partition = user.User, user.Partition
			all = append(all, h)
		}
	case q.Of == "qos":
		for i := range account.QOS {
			all = append(all, q.limit(&account.QOS[i].Limits))
			all[i].Name = account.QOS[i].Name
		}
	case q.Field == "weight":
		all = append(all, Holder{Value: int64(max(queue.Weight, 1)), set: func(n int64) { queue.Weight, account.Shares = int32(n), n }})
	case q.isAmount():
		all = append(all, q.amount(queue))
	default:
		h := q.limit(&account.Limits)
		all = append(all, Holder{Value: h.Value, set: func(n int64) { queue.Account = account; h.set(n) }})
	}
	for i := range all {
		all[i].Queue, all[i].Name = queue, cmp.Or(all[i].Name, queue.Name)
	}
	return all
}

func (q Quota) limit(limits *world.Limits) Holder {
	key := strings.TrimSuffix(q.Field+"."+q.Resource, ".")
	value, found := (*limits)[key]
	if !found {
		value = unset
	}
	return Holder{Value: value, set: func(n int64) {
		*limits = maps.Collect(maps.All(*limits))
		(*limits)[key] = n
		if n == unset {
			delete(*limits, key)
		}
	}}
}

func (q Quota) amount(queue *sim.QueueSpec) Holder {
	amounts := map[string]*sim.Amounts{"capability": &queue.Capability, "deserved": &queue.Deserved, "guarantee": &queue.Guarantee}[q.Field]
	value, found := amounts.Of(q.Resource)
	if !found {
		value = unset
	}
	return Holder{Value: value, set: func(n int64) {
		*amounts = list.Keep(*amounts, func(a sim.Amount) bool { return a.Resource != q.Resource })
		if n != unset {
			*amounts = append(*amounts, sim.Amount{Resource: q.Resource, Value: n})
		}
	}}
}

// Current returns the quota's value in a world, or [Unchanged] if its holders differ.
func (q Quota) Current(w *sim.World) (string, error) {
	holders, err := q.Holders(w.Queues)
	switch _, known := w.Resource(q.Resource); {
	case err != nil:
		return "", err
	case q.isAmount() && !known:
		return "", unknownResource(q.Resource, w.Resources)
	case slices.ContainsFunc(holders, func(h Holder) bool { return h.Value != holders[0].Value }):
		return Unchanged, nil
	}
	return q.format(holders[0].Value), nil
}

func unknownResource(name string, known []string) error {
	return fmt.Errorf("no node has a resource %q; they have %s", name, text.List(known))
}

// setQuotas gives the queues copies of their accounts, and makes the changes in order.
func (c Changes) setQuotas(in *traces.Inputs, account *Account) error {
	if len(c.QueueWeights)+len(c.Quotas) == 0 {
		return nil
	}
	in.Queues = withImplied(in.Queues, in.Jobs)
	for _, change := range c.QueueWeights {
		name, value := cutLast(change)
		if err := (Quota{Of: "queue", Name: name, Field: "weight"}).apply(in, value); err != nil {
			return fmt.Errorf("--queue-weight %s: %w", change, err)
		}
		account.note("The queue %s has weight %s.", name, value)
	}
	var changed []Quota
	for _, change := range c.Quotas {
		key, value := cutLast(change)
		q, err := ParseQuota(key)
		if err == nil && value != Unchanged {
			changed, err = append(changed, q), q.apply(in, value)
		}
		if err != nil {
			return fmt.Errorf("--quota %s: %w", change, err)
		}
		account.note("%s is %s.", q, value)
	}
	for _, q := range changed {
		if err := q.admit(in.Queues); err != nil {
			return fmt.Errorf("Volcano would refuse %s: %w", q, err) //nolint:staticcheck // a name
		}
	}
	return nil
}

// withImplied returns copies of the queues, with those that only jobs name.
func withImplied(queues []sim.QueueSpec, jobs []sim.JobSpec) []sim.QueueSpec {
	queues, implied := slices.Clone(queues), map[string]bool{"default": true}
	for i := range jobs {
		implied[queueOf(&jobs[i])] = true
	}
	for i := range queues {
		queues[i].Account = queues[i].Account.Clone()
		delete(implied, queues[i].Name)
	}
	for _, name := range sortedKeys(implied) {
		queues = append(queues, sim.QueueSpec{Name: name})
	}
	return queues
}

func (q Quota) apply(in *traces.Inputs, value string) error {
	n, err := q.parse(value)
	if err != nil {
		return err
	}
	resource := q.Resource
	if tres, _, _ := strings.Cut(resource, ":"); q.IsSlurmLimit() {
		resource = cmp.Or(groupResources[tres], tres)
	}
	if (q.isAmount() || strings.Contains(resource, "/")) && traces.Capacity(in.Nodes, resource) == 0 {
		return fmt.Errorf("no node has a resource %q", q.Resource)
	}
	holders, err := q.Holders(in.Queues)
	for _, h := range holders {
		h.set(n)
	}
	return err
}

// admit applies the rules of Volcano's admission to a resource of the queues that have changed.
// Volcano wants a deserved amount beside a guarantee, so a queue that has none gets as much.
func (q Quota) admit(queues []sim.QueueSpec) error {
	if !q.isAmount() {
		return nil
	}
	of := func(field string, queue *sim.QueueSpec) Holder {
		return Quota{Field: field, Resource: q.Resource}.amount(queue)
	}
	holders, err := q.Holders(queues)
	for _, h := range holders {
		capability, deserved, guarantee := of("capability", h.Queue), of("deserved", h.Queue), of("guarantee", h.Queue)
		if deserved.Value == unset && q.Field == "guarantee" {
			deserved.set(guarantee.Value)
			deserved.Value = guarantee.Value
		}
		switch {
		case capability.Value != unset && max(deserved.Value, guarantee.Value) > capability.Value:
			return fmt.Errorf("the queue %s deserves more than its capability", h.Name)
		case deserved.Value != unset && guarantee.Value > deserved.Value:
			return fmt.Errorf("the queue %s is guaranteed more than it deserves", h.Name)
		}
	}
	if q.Field == "capability" {
		return err
	}
	left, touched := map[string]int64{}, map[string]bool{}
	for i := range queues {
		amount := max(of(q.Field, &queues[i]).Value, 0)
		left[queues[i].Name] += amount
		left[queues[i].Parent] -= amount
	}
	for _, h := range holders {
		touched[h.Name], touched[h.Queue.Parent] = true, true
	}
	for _, name := range sortedKeys(touched) {
		if left[name] < 0 && name != "" && name != "root" {
			return fmt.Errorf("the children of the queue %s have more than it has", name)
		}
	}
	return err
}
