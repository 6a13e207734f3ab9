package config

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Check returns the Findings, with those on whatever inputs are given, and on hooks that nothing asks.
func (c *Config) Check(nodes []sim.NodeSpec, jobs []sim.JobSpec, queues []sim.QueueSpec) ([]Finding, error) {
	world, err := sim.NewWorld(nodes, jobs, queues)
	if err != nil {
		return nil, err
	}
	// What is not modelled is among the Findings already, unless the jobs depend on it.
	return slices.Concat(c.Findings, slices.DeleteFunc(c.FindingsFor(world), func(f Finding) bool { return f.Unmodelled && !f.Grave })), nil
}

// PrintFindings keeps the user's mistakes apart from the notes.
func PrintFindings(w io.Writer, findings []Finding) {
	var mistakes, notes string
	for _, finding := range findings {
		if finding.Severity == Note {
			notes += finding.String() + "\n"
		} else {
			mistakes += finding.String() + "\n"
		}
	}
	if mistakes == "" {
		mistakes = "No mistakes found.\n"
	}
	fmt.Fprint(w, mistakes)
	if notes != "" {
		fmt.Fprint(w, "\n", notes)
	}
}

// PrintInEffect prints the outline, the scoring terms and the other arguments that are set.
func (c *Config) PrintInEffect(w io.Writer) {
	outline, layout := c.Outline(), text.NewGrid("", "")
	if len(outline) == 0 {
		return
	}
	for _, line := range outline {
		layout.Add(line.Label, entryList(line.Entries))
	}
	fmt.Fprint(w, "\n", layout)

	terms, weights := c.Terms(), text.NewGrid("term", "plugin", ">weight", "")
	for _, term := range terms {
		weights.Add(term.Name, term.Plugin, strconv.FormatFloat(term.Weight, 'f', -1, 64), weightSource(term))
	}
	if len(terms) > 0 {
		fmt.Fprint(w, "\n", weights)
	} else if !c.format.Unscored {
		fmt.Fprintln(w, "\nNo term scores the nodes, so all that fit a pod are tied.")
	}
	printArguments(w, c.Settings())
}

func entryList(entries []Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name; !entry.Modelled {
			names[i] += " (left out)"
		}
	}
	return strings.Join(names, ", ")
}

func weightSource(term Term) string {
	source := setOrDefault(term.Set)
	if term.Key == "" {
		source = "given by the plugin"
	}
	if term.Off != "" {
		source += ", but off: " + term.Off
	}
	return source
}

func setOrDefault(set bool) string {
	if set {
		return "set"
	}
	return "default"
}

// printArguments prints the arguments other than weights: those that are set,
// and the numbers beside them, which are relative to each other.
func printArguments(w io.Writer, settings []Setting) {
	grid, rows := text.NewGrid("argument", "of", "", "value"), 0
	for _, s := range settings {
		configured := slices.ContainsFunc(settings, func(other Setting) bool { return other.Owner == s.Owner && other.Set })
		if s.Term == "" && (s.Set || configured && s.Kind == policies.Int && (s.Owner != "" || s.Range != "")) {
			source := setOrDefault(s.Set)
			if s.Ignored {
				source = "ignored"
			}
			grid.Add(s.Argument, s.Owner, source, s.Value)
			rows++
		}
	}
	if rows > 0 {
		fmt.Fprint(w, "\n", grid)
	}
}

// OtherSchedulers returns the schedulerNames of the world's pods, less the known ones.
func OtherSchedulers(w *sim.World, known ...string) (names []string) {
	for _, shape := range w.Shapes {
		if name := shape.Constraints.Scheduler; name != "" && !slices.Contains(known, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
