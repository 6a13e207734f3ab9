package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/diff"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

const shownConfigs = 6

// addInputs ends the page with its terms, what the results rest on, and what they leave out.
func addInputs(p *view.Page, spec scenario.Spec, configs []scenario.ConfigSpec) error {
	options, err := describeOptions(spec)
	if err != nil {
		return err
	}
	files := view.NewTable("Files", "file", "file", "format", ">rows used", "checksum (SHA-256) begins")
	var unmodelled, mistakes []string
	for _, file := range spec.Inputs {
		files.Add(file.Path, file.Format, text.Count(file.Used), file.SHA256[:min(len(file.SHA256), 12)])
	}
	inputs := view.Section{Title: "Inputs", Intro: options, Tables: []*view.Table{files}}
	for _, c := range configs {
		if len(inputs.Listings) < shownConfigs {
			inputs.Listings = append(inputs.Listings, view.Listing{Title: "Configuration " + c.Name, Text: c.Text})
		}
		for _, finding := range c.Findings {
			if finding.Unmodelled {
				unmodelled = append(unmodelled, finding.String())
			} else if finding.Severity > config.Note {
				mistakes = append(mistakes, finding.String())
			}
		}
	}
	inputs.Notes = slices.Concat(view.Bounded(mistakes), view.Bounded(spec.Warnings))
	if more := len(configs) - shownConfigs; more > 0 {
		inputs.Notes = append(inputs.Notes, fmt.Sprintf("manifest.json has the text of %s.", text.Plural(more, "more configuration")))
	}
	if spec.Home.Outdated() && len(p.Finding.Caveats) == 0 && len(p.Missing()) > 0 {
		p.Finding.Caveats = []evidence.Caveat{{
			Problem: "An earlier version of Scoria made these results, and this one can neither replay them nor judge their evidence.",
			Remedy:  "Repeat the command before acting on them.",
		}}
	}
	limits := view.Section{Title: "What was not modelled"}
	limits.Notes = slices.Concat(view.Bounded(unmodelled), []string{
		"As in every replay, the scheduler decides at once and pods start at once. Unless speeds are given, a job runs as long on one node as on another, " +
			"and users submit the same jobs however long they wait. Use is what pods request, not what they consume.",
	})
	p.Add(glossary(p), inputs, limits)
	return nil
}

func describeOptions(spec scenario.Spec) (string, error) {
	settings, err := diff.Settings(spec.Source, spec.Options)
	if warmup := spec.Options.Warmup; err == nil && warmup > 0 {
		settings["warmup"] = text.Time(warmup)
	}
	var set []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		switch value := settings[name]; value {
		case "", "false", "0s":
		case "true":
			set = append(set, name)
		default:
			set = append(set, name+" "+value)
		}
	}
	if len(set) == 0 {
		return "", err
	}
	return "Options: " + strings.Join(set, "; ") + ".", err
}
