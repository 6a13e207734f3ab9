package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/slurm"
	"github.com/scoria-sim/scoria/sim"
)

// didYouMean ends a message if a name is a slip for a known one, in any letter case.
func didYouMean(name string, known []string) string {
	lower := strings.Fields(strings.ToLower(strings.Join(known, " ")))
	if !text.IsTypo(strings.ToLower(name), lower) {
		return ""
	}
	if at := slices.Index(lower, text.Nearest(strings.ToLower(name), lower)); at >= 0 {
		return "; did you mean " + known[at] + "?"
	}
	return ""
}

func (d *document) checkKeys() {
	if d.Shown {
		return
	}
	left := 100
	check := func(pairs slurmconf.Line, known []string, of string) {
		for _, p := range pairs {
			if left == 0 || slices.ContainsFunc(known, p.Is) {
				continue
			}
			left--
			if hint := didYouMean(p.Key, known); hint != "" {
				d.say(config.Error, p.Place, "%.60s is not a key%s%s", p.Key, of, hint)
			} else {
				d.say(config.Warning, p.Place, "%.60s is not a key%s that Scoria knows; slurmctld does not start with one that it does not know", p.Key, of)
			}
		}
	}
	check(d.File.Settings, clusterKeys, "")
	for _, line := range d.Layout {
		if line[0].Is("NodeName") {
			check(line[1:], nodeKeys, " of a node")
		} else if line[0].Is("PartitionName") {
			check(line[1:], partitionKeys, " of a partition")
		}
	}
	earlier := map[string]slurmconf.Pair{}
	for _, p := range d.File.Settings {
		key := strings.ToLower(p.Key)
		steers := strings.HasPrefix(key, "priority") || strings.HasPrefix(key, "scheduler") || strings.HasPrefix(key, "select")
		if first, twice := earlier[key]; twice && steers && first.File == p.File && first.Value != p.Value {
			d.say(config.Warning, first.Place, "%s is set again on line %d, and only the last counts", p.Key, p.Line)
		}
		earlier[key] = p
	}
}

// checkParameters finds what Slurm passes over in silence.
func (d *document) checkParameters() {
	var valued []string
	for _, s := range d.settings {
		if locate(s).key == parameters {
			valued = append(valued, s.Argument)
		}
	}
	p, known := d.pair(parameters), slices.Concat(valued, idleParameters, unmodelledParameters)
	for _, item := range slurmconf.List(strings.ToLower(p.Value)) {
		switch name, _, hasValue := strings.Cut(item, "="); {
		case slices.Contains(unmodelledParameters, name):
			d.leaveOut(p, config.Unknown, name)
		case !slices.Contains(known, name):
			d.say(config.Warning, p.Place, "Slurm ignores the parameter %.60s%s", name, didYouMean(name, known))
		case !hasValue && slices.Contains(valued, name):
			d.say(config.Warning, p.Place, "Slurm ignores the parameter %s, which has no value", name)
		}
	}
}

// A weighed is a factor with a weight.
type weighed struct {
	slurmconf.Pair
	weight float64
}

func (d *document) weighedFactors() (factors []weighed) {
	p := &d.Priority
	var tres float64
	for _, w := range p.TRES {
		tres += max(w.Value, -w.Value)
	}
	for i, weight := range []float64{p.Age, p.Assoc, p.FairShare, p.JobSize, p.Partition, p.QOS, tres} {
		if weight > 0 {
			factors = append(factors, weighed{d.pair("PriorityWeight" + []string{"Age", "Assoc", "Fairshare", "JobSize", "Partition", "QOS", "TRES"}[i]), weight})
		}
	}
	return factors
}

func (d *document) partitionsDiffer() bool {
	all := d.Config.Partitions
	return slices.ContainsFunc(all, func(p slurm.Partition) bool { return p.JobFactor != all[0].JobFactor })
}

func (d *document) checkWeights() {
	d.checkParameters()
	p, factors := &d.Priority, d.weighedFactors()
	if len(factors) == 0 {
		return
	}
	if !p.Multifactor {
		why := when(d.pair("PriorityType").Value == "", ", the default up to Slurm 23.02, which runs take")
		d.say(config.Warning, factors[0].Place, "no weight has any effect under priority/basic%s; set PriorityType=priority/multifactor", why)
		p.FairShare, p.JobSize = 0, 0
		return
	}
	storage := strings.ToLower(d.pair("AccountingStorageType").Value)
	factors = slices.DeleteFunc(factors, func(f weighed) bool {
		why := ""
		switch {
		case f.Is("PriorityWeightAge") && p.MaxAge == 0:
			why = "PriorityMaxAge is 0"
		case f.Is("PriorityWeightPartition") && len(d.Config.Partitions) > 0 && !d.partitionsDiffer():
			why = "every partition has the same PriorityJobFactor"
		case f.Is("PriorityWeightFairshare") && storage != "" && !strings.HasSuffix(storage, "slurmdbd"):
			why, p.FairShare = "fair share needs AccountingStorageType=accounting_storage/slurmdbd", 0
		case f.Is("PriorityWeightFairshare") && storage == "":
			d.say(config.Note, f.Place, "fair share needs AccountingStorageType=accounting_storage/slurmdbd, which runs take to be set")
		}
		if why != "" {
			d.say(config.Warning, f.Place, "%s has no effect: %s", f.Key, why)
		}
		return why != ""
	})
	if p.FairShare > 0 && d.Accounting.HalfLife == 0 && d.pair("PriorityUsageResetPeriod").Value == "" {
		d.say(config.Error, d.pair("PriorityDecayHalfLife").Place, "with a PriorityDecayHalfLife of 0, Slurm needs a PriorityUsageResetPeriod")
	}
	d.checkSwamping(factors)
}

// checkSwamping leaves out factors that are not normalized, whose weights cannot be compared.
func (d *document) checkSwamping(factors []weighed) {
	p := &d.Priority
	if len(factors) < 2 || p.RawAssoc && p.Assoc > 0 || p.RawPartition && p.Partition > 0 || p.RawQOS && p.QOS > 0 || p.RawTRES && p.TRES != nil {
		return
	}
	top := slices.MaxFunc(factors, func(a, b weighed) int { return cmp.Compare(a.weight, b.weight) })
	rest := -top.weight
	for _, f := range factors {
		rest += f.weight
	}
	// Sites do rank by QOS or partition first, on purpose, and by the rest within each.
	severity := config.Warning
	if top.Is("PriorityWeightQOS") || top.Is("PriorityWeightPartition") || top.Is("PriorityWeightAssoc") {
		severity = config.Note
	}
	if top.weight >= 100*rest {
		d.say(severity, top.Place, "%s swamps the other factors: it is %s times their sum, so they do little but break its ties", top.Key, text.Number(top.weight/rest))
	}
}

func (d *document) longestLimit() (longest slurm.Partition) {
	for _, p := range d.Config.Partitions {
		if p.MaxTime > longest.MaxTime {
			longest = p
		}
	}
	return longest
}

// longestWindow is the most that Slurm takes for bf_window.
const longestWindow = 30 * sim.Day

func (d *document) checkWindow() {
	if p := d.longestLimit(); d.Backfill.On && min(p.MaxTime, longestWindow) > d.Backfill.Window {
		d.sayWindowIsShort(d.Source, config.Warning, "MaxTime of the partition "+p.Name, p.MaxTime)
	}
}

func (d *document) sayWindowIsShort(s *config.Source, severity config.Severity, what string, limit sim.Time) {
	at := cmp.Or(d.pair(parameters).Place, d.pair("SchedulerType").Place)
	say(s, severity, at, "bf_window is %d minutes, shorter than %s (%s), so a large job can get no reservation and starve; set bf_window=%d",
		d.Backfill.Window/sim.Minute, what, clock(limit), (min(limit, longestWindow)+sim.Minute-1)/sim.Minute)
}
