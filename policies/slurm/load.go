package slurm

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/slurm"
	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// keep returns a key's value in lower case, or a default, and has Resolved write it.
func (d *document) keep(key, otherwise string) string {
	value := cmp.Or(d.pair(key).Value, otherwise)
	if value != "" {
		d.kept = append(d.kept, slurmconf.Line{{Key: key, Value: value}})
	}
	return strings.ToLower(value)
}

// choice reads a key that has one of some values, the first of which is its default.
func (d *document) choice(key string, values ...string) string {
	value, p := d.keep(key, values[0]), d.pair(key)
	// Newer versions take a plugin's name without its kind.
	if at := slices.IndexFunc(values, func(v string) bool { return v == value || strings.HasSuffix(v, "/"+value) }); at >= 0 {
		return values[at]
	}
	d.say(config.Error, p.Place, "%s is %.60q, not one of %s", key, p.Value, strings.Join(values, ", "))
	return values[0]
}

// flags reads a list, and refuses what is not among the known items.
func (d *document) flags(key, otherwise, known string) (has func(string) bool) {
	items := slurmconf.List(d.keep(key, otherwise))
	for _, item := range items {
		if !slices.Contains(strings.Fields(known), item) {
			d.say(config.Warning, d.pair(key).Place, "%s has %.60q, which Slurm does not know%s", key, item, didYouMean(item, strings.Fields(known)))
		}
	}
	return func(item string) bool { return slices.Contains(items, item) }
}

func (d *document) readPlugins() {
	p := &d.Priority
	d.Backfill.On = d.choice("SchedulerType", "sched/backfill", "sched/builtin") == "sched/backfill"
	// Where select/linear is the default, the trace shows that every job had whole nodes.
	d.WholeNodes = d.choice("SelectType", "select/cons_tres", "select/cons_res", "select/linear", "select/cray_aries") == "select/linear"
	has := d.flags("SelectTypeParameters", when(!d.WholeNodes, "CR_Core_Memory"), `cr_cpu cr_cpu_memory cr_core cr_core_memory cr_socket
		cr_socket_memory cr_memory cr_lln cr_one_task_per_core cr_core_default_dist_block cr_pack_nodes cr_no_dist_socket_block other_cons_res
		other_cons_tres ll_shared_gres multiple_sharing_gres_pj enforce_binding_gres one_task_per_sharing_gres nhc_no nhc_no_steps nhc_absolutely_no none`)
	d.CountsMemory, d.LeastLoaded = slices.ContainsFunc([]string{"cr_memory", "cr_cpu_memory", "cr_core_memory", "cr_socket_memory"}, has), has("cr_lln")

	d.keep("AccountingStorageType", "")
	d.keep("AccountingStorageTRES", "")
	has = d.flags("AccountingStorageEnforce", "", "associations limits nojobs nosteps qos safe wckeys tres all none 0 1 2")
	d.Accounting.SafeLimits = has("safe") || has("all")
	d.Accounting.Limits = d.Accounting.SafeLimits || has("limits") || has("2")

	p.Multifactor = d.choice("PriorityType", "priority/basic", "priority/multifactor") == "priority/multifactor"
	p.FavorSmall = isYes(d.keep("PriorityFavorSmall", "NO"))
	d.Accounting.Reset = d.choice("PriorityUsageResetPeriod", "none", "now", "daily", "weekly", "monthly", "quarterly", "yearly")
	has = d.flags("PriorityFlags", "", `accrue_always calculate_running depth_oblivious fair_tree no_fair_tree incr_only max_tres max_tres_gres
		no_normal_all no_normal_assoc no_normal_part no_normal_qos no_normal_tres small_relative_to_time`)
	p.AccrueHeld, d.Accounting.Classic, d.Accounting.MaxTRES, p.RelativeToTime = has("accrue_always"), has("no_fair_tree") || has("depth_oblivious"), has("max_tres"), has("small_relative_to_time")
	raw := func(factor string) bool { return has("no_normal_all") || has("no_normal_"+factor) }
	p.RawAssoc, p.RawPartition, p.RawQOS, p.RawTRES = raw("assoc"), raw("part"), raw("qos"), raw("tres")
}

func isYes(value string) bool {
	return slices.Contains([]string{"yes", "true", "up", "1"}, strings.ToLower(value))
}

// number reads a whole number, for which UNLIMITED stands as 0.
func (d *document) number(line slurmconf.Line, otherwise int, keys ...string) int {
	p, _ := line.Get(keys...)
	if p.Value == "" {
		return otherwise
	}
	if seconds, _ := slurmconf.Seconds(p.Value); seconds == slurmconf.Unlimited {
		return 0
	}
	digits, thousands := strings.CutSuffix(strings.ToLower(p.Value), "k")
	value, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		d.say(config.Error, p.Place, "%s is %.60q, not a whole number", p.Key, p.Value)
	}
	if thousands {
		value *= 1024
	}
	return int(value)
}

// timeLimit reads a time in whole minutes, or 0 for none.
func (d *document) timeLimit(line slurmconf.Line, key string) sim.Time {
	p, _ := line.Get(key)
	if p.Value == "" || strings.EqualFold(p.Value, "none") {
		return 0
	}
	seconds, err := slurmconf.Seconds(p.Value)
	if err != nil {
		d.say(config.Error, p.Place, "%s is %.60q: %v", p.Key, p.Value, err)
	}
	return sim.Time(max(seconds, 0)+59) / 60 * sim.Minute
}

// weights reads a list such as CPU=1.0,Mem=0.25G, where a unit says for how much the weight is.
func (d *document) weights(p slurmconf.Pair) (weights []accounting.Weight) {
	for _, item := range slurmconf.List(p.Value) {
		name, text, _ := strings.Cut(strings.ToLower(item), "=")
		digits := strings.TrimRight(text, "kmgtp")
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil || len(text) > len(digits)+1 || !(math.Abs(value) < 1e15) {
			d.say(config.Error, p.Place, "%s has %.60q, not such as CPU=1 or Mem=0.25G", p.Key, item)
			continue
		}
		if unit := text[len(digits):]; unit != "" {
			power := strings.Index("kmgtp", unit) + 1
			if name == "mem" {
				power -= 2
			}
			value = math.Ldexp(value, -10*power)
		}
		weights = append(weights, accounting.Weight{Name: name, Value: value})
	}
	return weights
}

func (d *document) readLayout() {
	d.Config.Nodes = map[string]slurm.NodeConfig{}
	for _, g := range d.File.Nodes {
		for _, key := range []string{"CPUs", "Procs", "Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore", "RealMemory"} {
			d.number(g.Line, 0, key)
		}
		node := slurm.NodeConfig{Weight: int64(d.number(g.Line, 1, "Weight")), Features: g.Features()}
		for _, host := range g.Hosts {
			d.Config.Nodes[host] = node
		}
	}
	d.Undefined = d.partition(slurmconf.Group{})
	for _, g := range d.File.Partitions {
		switch {
		case g.Name == "":
			d.Undefined = d.partition(g)
		case slices.ContainsFunc(d.Config.Partitions, func(p slurm.Partition) bool { return p.Name == g.Name }):
			d.say(config.Error, g.Place, "the partition %s is defined twice", g.Name)
			fallthrough
		default:
			d.Config.Partitions = append(d.Config.Partitions, d.partition(g))
		}
	}
}

func (d *document) partition(g slurmconf.Group) slurm.Partition {
	billing, _ := g.Get("TRESBillingWeights")
	return slurm.Partition{
		Name: g.Name, QOS: strings.ToLower(g.Value("QOS")), Nodes: g.Hosts, AllNodes: g.All, Default: isYes(g.Value("Default")), LeastLoaded: isYes(g.Value("LLN")),
		Exclusive: strings.EqualFold(g.Value("OverSubscribe", "Shared"), "exclusive") || strings.EqualFold(g.Value("Exclusive"), "node"),
		Tier:      d.number(g.Line, d.number(g.Line, 1, "Priority"), "PriorityTier"), JobFactor: d.number(g.Line, d.number(g.Line, 1, "Priority"), "PriorityJobFactor"),
		MinNodes: d.number(g.Line, 0, "MinNodes"), MaxNodes: d.number(g.Line, 0, "MaxNodes"),
		MaxTime: d.timeLimit(g.Line, "MaxTime"), DefaultTime: d.timeLimit(g.Line, "DefaultTime"), Billing: d.weights(billing),
	}
}
