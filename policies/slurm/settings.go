package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// The keys whose values are lists of settings.
const parameters, tresWeights = "SchedulerParameters", "PriorityWeightTRES"

// weightRange has steps that are ratios, with enough digits that priorities seldom tie.
const weightRange = "0,100,300,1000,3000,10000,30000,100000"

// A location is where a setting is written: as a key, or as an item in a key's list.
type location struct{ key, item string }

func locate(s config.Setting) location {
	switch {
	case s.Owner == tresWeights:
		return location{tresWeights, s.Argument}
	case s.Argument == strings.ToLower(s.Argument):
		return location{parameters, s.Argument}
	}
	return location{key: s.Argument}
}

// written returns the pair that has a setting, and the bounds of its value in the pair's.
func (d *document) written(at location) (p slurmconf.Pair, start, end int, set bool) {
	p = d.pair(at.key)
	if at.item == "" {
		return p, 0, len(p.Value), p.Value != ""
	}
	for item := range strings.SplitSeq(p.Value, ",") {
		if name, _, valued := strings.Cut(item, "="); valued && strings.EqualFold(name, at.item) {
			return p, start + len(name) + 1, start + len(item), true
		}
		start += len(item) + 1
	}
	return p, 0, 0, false
}

// integer reads a setting. Slurm refuses a bad value for a key, but only logs one for a parameter.
func (d *document) integer(name string, otherwise, least, most int, tried string) int {
	s := config.Setting{Argument: name, Kind: policies.Int, Range: tried}
	p, start, end, set := d.written(locate(s))
	value, err := strconv.Atoi(p.Value[start:end])
	if bad := set && (err != nil || value < least || value > most); bad && locate(s).item == "" {
		d.say(config.Error, p.Place, "%s is %.60q, not a whole number from %d to %d", name, p.Value, least, most)
		set = false
	} else if bad {
		d.say(config.Warning, p.Place, "%s is %.60q, not a whole number from %d to %d, so Slurm takes %d", name, p.Value[start:end], least, most, otherwise)
		s.Ignored = true
	}
	if !set || s.Ignored {
		value = otherwise
	}
	s.Value, s.Set = strconv.Itoa(value), set
	d.settings = append(d.settings, s)
	return value
}

func (d *document) duration(name string, otherwise sim.Time, tried string) sim.Time {
	p := d.pair(name)
	if p.Value != "" {
		otherwise = d.timeLimit(slurmconf.Line{p}, name)
	}
	d.settings = append(d.settings, config.Setting{Argument: name, Kind: policies.String, Value: shortClock(otherwise), Set: p.Value != "", Range: tried})
	return otherwise
}

// shortClock writes whole hours as days-hours, and any other time as minutes.
func shortClock(t sim.Time) string {
	if t%sim.Hour != 0 || t == 0 {
		return strconv.Itoa(int(t / sim.Minute))
	}
	return fmt.Sprintf("%d-%d", t/sim.Day, t%sim.Day/sim.Hour)
}

func (d *document) readSettings() {
	const many = 1_000_000
	p, b := &d.Priority, &d.Backfill
	weight := func(name string) float64 {
		return float64(d.integer("PriorityWeight"+name, 0, 0, math.MaxUint32, weightRange))
	}
	p.Age, p.Assoc, p.FairShare = weight("Age"), weight("Assoc"), weight("Fairshare")
	p.JobSize, p.Partition, p.QOS = weight("JobSize"), weight("Partition"), weight("QOS")
	p.TRES = d.weights(d.pair(tresWeights))
	for _, w := range p.TRES {
		d.settings = append(d.settings, tresSetting(w.Name, w.Value, true))
	}
	d.Accounting.HalfLife = d.duration("PriorityDecayHalfLife", 7*sim.Day, "1-0,3-0,7-0,14-0,30-0")
	p.MaxAge = d.duration("PriorityMaxAge", 7*sim.Day, "1-0,3-0,7-0,14-0")
	if d.Accounting.Period = d.duration("PriorityCalcPeriod", 5*sim.Minute, ""); d.Accounting.Period == 0 {
		d.say(config.Error, d.pair("PriorityCalcPeriod").Place, "PriorityCalcPeriod must be at least a minute")
	}
	d.Accounting.Dampening = float64(d.integer("FairShareDampeningFactor", 1, 1, math.MaxUint16, ""))

	d.QueueDepth, d.PartitionDepth = d.integer("default_queue_depth", 100, 0, math.MaxInt32, "10,100,1000"), d.integer("partition_job_depth", 0, 0, math.MaxInt32, "")
	b.Window = sim.Time(d.integer("bf_window", 1440, 1, 43200, "720,1440,2880,4320,10080,20160")) * sim.Minute
	b.Resolution = sim.Time(d.integer("bf_resolution", 60, 1, 3600, "60,120,300,600")) * sim.Second
	b.MaxTest = d.integer("bf_max_job_test", 500, 1, many, "100,500,1000,5000")
	b.MaxUser = d.integer("bf_max_job_user", 0, 0, many, "0,5,10,20,50,100")
	b.MaxAssoc, b.MaxPartition = d.integer("bf_max_job_assoc", 0, 0, many, ""), d.integer("bf_max_job_part", 0, 0, many, "")
	b.MaxUserPartition, b.MaxStart = d.integer("bf_max_job_user_part", 0, 0, many, ""), d.integer("bf_max_job_start", 0, 0, 10_000, "")
	b.MaxArray, b.MaxReservations = d.integer("bf_max_job_array_resv", 20, 0, 1000, ""), d.integer("bf_job_part_count_reserve", 0, 0, 100_000, "")
	b.MaxSlots = d.integer("bf_node_space_size", b.MaxTest, 1, 2*many, "")
	b.MinAge = sim.Time(d.integer("bf_min_age_reserve", 0, 0, 30*86400, "")) * sim.Second
	b.MinPriority = int64(d.integer("bf_min_prio_reserve", 0, 0, math.MaxUint32, ""))
	b.WindowLinear = sim.Time(d.integer("bf_window_linear", 0, 0, math.MaxInt32, "")) * sim.Second
	b.Interval = sim.Time(d.integer("bf_interval", 0, -1, 10800, "")) * sim.Second
	b.On = b.On && b.Interval >= 0
	if b.MaxAssoc > 0 {
		b.MaxUser = 0 // Slurm takes only one of the two
	}
}

func tresSetting(tres string, weight float64, set bool) config.Setting {
	return config.Setting{Owner: tresWeights, Argument: tres, Kind: policies.Float, Value: strconv.FormatFloat(weight, 'f', -1, 64), Set: set, Range: weightRange}
}

func (d *document) Settings() []config.Setting { return d.settings }

func (d *document) Find(key string) ([]config.Setting, string) {
	key = strings.TrimPrefix(strings.ToLower(key), strings.ToLower(parameters)+".")
	if at := slices.IndexFunc(d.settings, func(s config.Setting) bool { return strings.EqualFold(s.Key(), key) }); at >= 0 {
		return d.settings[at : at+1], ""
	}
	tres, found := strings.CutPrefix(key, strings.ToLower(tresWeights)+".")
	if found && (slices.Contains([]string{"cpu", "mem", "node"}, tres) || strings.HasPrefix(tres, "gres/")) {
		return []config.Setting{tresSetting(tres, 0, false)}, ""
	}
	return nil, ""
}

// Weights returns those that can tell this workload's jobs apart, and the half-life.
func (d *document) Weights(w *sim.World) (weights []config.Setting, hint string) {
	if !d.Priority.Multifactor {
		return nil, "; set PriorityType=priority/multifactor first"
	}
	work := survey(w)
	varies := map[string]bool{
		"PriorityWeightAge": true, "PriorityWeightJobSize": true, "PriorityWeightFairshare": work.associations > 1, "PriorityDecayHalfLife": work.associations > 1,
		"PriorityWeightPartition": d.partitionsDiffer(), "PriorityWeightQOS": work.qosDiffer, "PriorityWeightAssoc": work.associationsDiffer,
	}
	for _, s := range d.settings {
		if varies[s.Argument] || s.Owner == tresWeights {
			weights = append(weights, s)
		}
	}
	return weights, ""
}

// Edit changes the value where it stands. A key that is missing, or is in an included file, gets a
// line at the end, since Slurm takes the last.
func (d *document) Edit(s config.Setting, value any) (string, error) {
	word, at := fmt.Sprint(value), locate(s)
	if number, isFloat := value.(float64); isFloat {
		word = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if _, err := slurmconf.Seconds(word); s.Kind == policies.String && err != nil {
		return "", errors.New("must be minutes, or a time such as 7-0")
	}
	p, start, end, set := d.written(at)
	if !set && at.item != "" {
		start, end, word = len(p.Value), len(p.Value), when(p.Value != "", ",")+at.item+"="+word
	}
	var edited string
	switch {
	case p.Key == "" || p.File != "" || p.Value == "":
		equals := cmp.Or(when(d.Shown, " = "), "=")
		line := at.key + equals + p.Value[:start] + word + p.Value[end:] + "\n"
		edited = strings.TrimSuffix(d.Text, "\n") + "\n" + line
		if d.Shown { // what ends the output belongs to plugins
			edited = d.Text[:d.shownEnd()] + line + d.Text[d.shownEnd():]
		}
	case start == end:
		edited = d.Text[:p.Offsets[end-1]+1] + word + d.Text[p.Offsets[end-1]+1:]
	default:
		edited = d.Text[:p.Offsets[start]] + word + d.Text[p.Offsets[end-1]+1:]
	}
	return edited, d.refuseIgnored(s, edited)
}

// shownEnd returns where the line after scontrol's last setting starts.
func (d *document) shownEnd() int {
	if len(d.File.Settings) == 0 {
		return 0
	}
	last := d.File.Settings[len(d.File.Settings)-1].Offsets[0]
	return last + strings.Index(d.Text[last:], "\n") + 1
}

// refuseIgnored keeps a study from trying a value that Slurm would replace with its default.
func (d *document) refuseIgnored(s config.Setting, edited string) error {
	changed := &document{Source: &config.Source{Text: edited, Included: d.Included}}
	changed.File = slurmconf.Parse(edited, opener(changed.Source))
	changed.readSettings()
	if found, _ := changed.Find(s.Key()); len(found) == 1 && found[0].Ignored {
		return errors.New("is out of the range that Slurm takes")
	}
	return nil
}
