package slurm

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

var unmodelledParameters = []string{"assoc_limit_stop", "bf_busy_nodes", "pack_serial_at_end"}

func (d *document) leaveOut(p slurmconf.Pair, test config.RelianceTest, what string) {
	d.Unmodelled(p.Top, test, "%sScoria does not model %s", p.Prefix(), what)
}

// isOn reports whether a value asks for anything.
func isOn(value string) bool {
	value = strings.ToLower(value)
	return !slices.Contains([]string{"", "off", "no", "none", "default", "flat", "unlimited", "infinite"}, value[strings.LastIndex(value, "/")+1:])
}

func (d *document) noteUnmodelled() {
	for _, key := range []struct {
		name, what string
		test       config.RelianceTest
	}{
		{"PreemptType", "preemption", d.mayPreempt},
		{"TopologyPlugin", "the network's topology", hasWideJobs},
		{"PrioritySiteFactorPlugin", "the site factor", config.Unknown},
		{"SuspendProgram", "the time that nodes take to power up", config.Unknown},
		{"MCSPlugin", "keeping groups of users to nodes of their own", config.Unknown},
	} {
		if p := d.pair(key.name); isOn(p.Value) {
			d.keep(key.name, "")
			d.leaveOut(p, key.test, key.what+" ("+key.name+")")
		}
	}
	for _, flag := range [][3]string{
		{"PreemptMode", "gang", "time slicing"}, {"SelectType", "linear", "how select/linear chooses among idle nodes"},
		{"SelectTypeParameters", "cr_socket", "sockets"}, {"PriorityFlags", "incr_only", "INCR_ONLY"},
		{"PriorityFlags", "depth_oblivious", "DEPTH_OBLIVIOUS, and takes the classic algorithm"}, {"PriorityFlags", "max_tres_gres", "MAX_TRES_GRES"},
	} {
		if p := d.pair(flag[0]); strings.Contains(strings.ToLower(p.Value), flag[1]) {
			d.leaveOut(p, config.Unknown, flag[2])
		}
	}
	d.keep("PreemptMode", "")
	for _, key := range []string{"OverSubscribe", "Shared", "ExclusiveUser", "MaxCPUsPerNode", "MaxCPUsPerSocket"} {
		var names []string
		var first slurmconf.Pair
		for _, g := range d.File.Partitions {
			p, _ := g.Get(key)
			value := strings.ToLower(p.Value)
			// With FORCE:1 jobs share only to preempt, and with YES only if they ask to.
			if g.Name != "" && isOn(value) && !slices.Contains([]string{"exclusive", "force:1"}, value) && (!strings.HasPrefix(value, "yes") || key == "ExclusiveUser") {
				if names = append(names, g.Name); len(names) == 1 {
					first = p
				}
			}
		}
		if names != nil {
			d.leaveOut(first, usesPartitions(names), key+"="+first.Value)
		}
	}
}

func anyJob(w *sim.World, reason string, holds func(*sim.JobSpec) bool) config.Reliance {
	for i := range w.Jobs {
		if holds(&w.Jobs[i]) {
			return config.Reliance{Reason: reason}
		}
	}
	return config.Reliance{}
}

func hasWideJobs(w *sim.World) config.Reliance {
	return anyJob(w, "some jobs have several nodes", func(job *sim.JobSpec) bool { return job.MinAvailable > 1 })
}

func (d *document) mayPreempt(w *sim.World) config.Reliance {
	if strings.EqualFold(d.pair("PreemptMode").Value, "off") && !slices.ContainsFunc(d.File.Partitions, func(g slurmconf.Group) bool { return isOn(g.Value("PreemptMode")) }) {
		return config.Reliance{}
	}
	return anyJob(w, "the jobs are in several partitions or QOS, so some may preempt others", func(job *sim.JobSpec) bool {
		first := w.Jobs[0].Batch
		return job.Batch != nil && first != nil && (job.Batch.Partition != first.Partition || job.Batch.QOS != first.QOS)
	})
}

func usesPartitions(names []string) config.RelianceTest {
	return func(w *sim.World) config.Reliance {
		r := anyJob(w, "jobs are in such a partition", func(job *sim.JobSpec) bool { return job.Batch != nil && slices.Contains(names, job.Batch.Partition) })
		r.Certain = r.Reason != ""
		return r
	}
}
