// Package slurm reads slurm.conf as slurmctld does, and says what is wrong with it.
package slurm

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/slurm"
	"github.com/scoria-sim/scoria/sim"
)

//go:embed recipes/*.conf
var recipes embed.FS

// Format takes slurm.conf, or the output of scontrol show config.
var Format = config.Format{Name: "Slurm", Recipes: recipes, Recognizes: slurmconf.Recognizes, Parse: parse, Unscored: true}

type document struct {
	*config.Source
	*slurmconf.File
	slurm.Config
	fleet    string
	settings []config.Setting
	// kept has the pairs that Resolved writes before the settings.
	kept []slurmconf.Line
}

func parse(s *config.Source) config.Document {
	d, open := &document{Source: s}, opener(s)
	d.File = slurmconf.Parse(s.Text, open)
	fleet, problems := d.FleetText(open)
	for _, problem := range slices.Concat(d.Problems, problems) {
		d.say(config.Error, problem.Place, "%s", problem.Message)
	}
	d.fleet = fleet
	d.checkKeys()
	d.readPlugins()
	d.readSettings()
	d.readLayout()
	d.noteUnmodelled()
	d.checkWeights()
	d.checkWindow()
	return d
}

// opener reads each file once, so that a changed copy of the configuration includes the same.
func opener(s *config.Source) slurmconf.Opener {
	open := slurmconf.OpenBeside(s.Folder)
	return func(name string) (string, error) {
		if text, known := s.Included[name]; known {
			return text, nil
		}
		if s.Folder == "" {
			return "", fs.ErrNotExist
		}
		text, err := open(name)
		if err == nil {
			s.Included[name] = text
		}
		return text, err
	}
}

func say(s *config.Source, severity config.Severity, at slurmconf.Place, format string, args ...any) {
	s.Report(severity, at.Top, "%s%s", at.Prefix(), fmt.Sprintf(format, args...))
}

func (d *document) say(severity config.Severity, at slurmconf.Place, format string, args ...any) {
	say(d.Source, severity, at, format, args...)
}

// pair returns a key of the whole cluster. It is zero if the key is not set.
func (d *document) pair(key string) slurmconf.Pair {
	p, _ := d.File.Settings.Get(key)
	return p
}

func (d *document) Assemble() sim.Scheduler { return d.Scheduler() }
func (d *document) Deployable() bool        { return true }
func (d *document) Terms() []config.Term    { return nil }
func (d *document) Fleet() string           { return d.fleet }

func (d *document) Models(gap string) bool { return gap == slurmconf.FeatureGap }

func (d *document) Outline() []config.Line {
	line := func(label string, names ...string) config.Line {
		l := config.Line{Label: label}
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
			l.Entries = append(l.Entries, config.Entry{Name: name, Modelled: true})
		}
		return l
	}
	p := &d.Priority
	priority := "priority/basic"
	if p.Multifactor {
		priority = "priority/multifactor"
	}
	lines := []config.Line{
		line("schedulers", "main", when(d.Backfill.On, "backfill")),
		line("priority", priority, when(p.FairShare > 0 && !d.Accounting.Classic, "Fair Tree"), strings.ToUpper(d.pair("PriorityFlags").Value),
			when(p.FavorSmall, "small jobs first"), when(d.Accounting.Reset != "none", d.Accounting.Reset+" reset")),
		line("nodes", when(d.WholeNodes, "whole"), when(!d.WholeNodes, "shared by CPU"), when(d.CountsMemory, "memory counts"), when(d.LeastLoaded, "least loaded first")),
		line("limits", when(d.Accounting.Limits, "enforced"), when(!d.Accounting.Limits, "not enforced"), when(d.Accounting.SafeLimits, "safe")),
	}
	for i, part := range d.Config.Partitions {
		g := d.File.Partitions[i]
		lines = append(lines, line("partition "+part.Name, g.Value("Nodes"), fmt.Sprint("tier ", part.Tier), fmt.Sprint("factor ", part.JobFactor),
			when(part.MaxTime > 0, "up to "+clock(part.MaxTime)), when(part.QOS != "", "QOS "+part.QOS), when(part.Exclusive, "exclusive"),
			when(part.Billing != nil, "billing "+g.Value("TRESBillingWeights"))))
	}
	return lines
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

// clock writes a time as scontrol does.
func clock(t sim.Time) string {
	return when(t >= sim.Day, fmt.Sprintf("%d-", t/sim.Day)) + fmt.Sprintf("%02d:%02d:%02d", t%sim.Day/sim.Hour, t%sim.Hour/sim.Minute, t%sim.Minute/sim.Second)
}

// Resolved includes no other file.
func (d *document) Resolved() string {
	lines, lists := slices.Clone(d.kept), map[string][]string{}
	for _, s := range d.settings {
		switch at := locate(s); {
		case at.item == "":
			lines = append(lines, slurmconf.Line{{Key: at.key, Value: s.Value}})
		case s.Set && !s.Ignored || s.Value != "0":
			lists[at.key] = append(lists[at.key], at.item+"="+s.Value)
		}
	}
	for _, item := range slurmconf.List(d.pair(parameters).Value) {
		if slices.Contains(unmodelledParameters, strings.ToLower(item)) {
			lists[parameters] = append(lists[parameters], item)
		}
	}
	for _, key := range []string{tresWeights, parameters} {
		if lists[key] != nil {
			lines = append(lines, slurmconf.Line{{Key: key, Value: strings.Join(lists[key], ",")}})
		}
	}
	for _, line := range d.Layout {
		lines = append(lines, slices.DeleteFunc(slices.Clone(line), func(p slurmconf.Pair) bool {
			return d.Shown && !p.Is("PartitionName") && (p.Value == "" || !slices.ContainsFunc(partitionKeys, p.Is))
		}))
	}
	return slurmconf.Join(lines)
}
