package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/explain"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
)

const shownConfigs = 6

// addInputs ends the page with what the results rest on, and what they leave out.
func (p *Page) addInputs(spec scenario.Spec, configs []scenario.ConfigSpec) error {
	options, err := describeOptions(spec)
	if err != nil {
		return err
	}
	files := newGrid("", "File", "Format", ">Rows used", "SHA-256 begins")
	var skipped, unmodelled, mistakes []string
	for _, file := range spec.Inputs {
		files.add(file.Path, file.Format, text.Count(file.Used), file.SHA256[:min(len(file.SHA256), 12)])
		for _, skip := range file.Skipped {
			skipped = append(skipped, fmt.Sprintf("Skipped %s in %s: %s", text.Count(skip.Count), file.Path, skip.Reason))
		}
	}
	inputs := section{Title: "Inputs", Intro: options, Tables: []*grid{files}}
	for _, c := range configs {
		if len(inputs.Listings) < shownConfigs {
			inputs.Listings = append(inputs.Listings, listing{"Configuration " + c.Name, c.Text})
		}
		for _, finding := range c.Findings {
			if finding.Unmodelled {
				unmodelled = append(unmodelled, finding.String())
			} else if finding.Severity > config.Note {
				mistakes = append(mistakes, finding.String())
			}
		}
	}
	inputs.Notes = slices.Concat(bounded(mistakes), bounded(spec.Warnings))
	if more := len(configs) - shownConfigs; more > 0 {
		inputs.Notes = append(inputs.Notes, fmt.Sprintf("manifest.json has the text of %s.", text.Plural(more, "more configuration")))
	}
	limits := section{Title: "What was not modelled", Intro: "Scoria models all that the configuration asks for, and no row of the inputs was skipped."}
	if len(unmodelled)+len(skipped) > 0 {
		limits.Intro = "The results leave out the following."
		p.Remarks = append(p.Remarks, "Some of the configuration or the inputs is left out: see the last section.")
	}
	limits.Notes = slices.Concat(bounded(unmodelled), bounded(skipped), []string{
		"As in every replay, the scheduler decides at once and pods start at once. A job runs as long on one node as on another, " +
			"and users submit the same jobs however long they wait. Use is what pods request, not what they consume.",
	})
	p.add(inputs, limits)
	return nil
}

func describeOptions(spec scenario.Spec) (string, error) {
	settings, err := explain.Settings(spec.Source, spec.Options)
	if warmup := spec.Options.Warmup; err == nil && warmup > 0 {
		settings["warmup"] = text.Duration(warmup.Seconds())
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
