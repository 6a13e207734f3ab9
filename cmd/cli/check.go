package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

func newCheck(registry policies.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check CONFIG",
		Short: "Find the mistakes in a scheduler configuration, and show what is in effect",
		Long: `Find the mistakes in a scheduler configuration, and show the actions, plugins
and weights that are in effect. CONFIG is a recipe's name or a file: bare, a
ConfigMap or Helm values.

  error    exit 2  Volcano would refuse to load it
  warning  exit 1  Volcano would load it, but not do what it seems to say
  note     exit 0  Scoria does not model it, or Volcano's stock file does it too`,
		Example: `  scoria check volcano-scheduler.conf
  scoria check default --resolved`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeConfig,
	}
	resolved := cmd.Flags().Bool("resolved", false, "print it as YAML with every default written out; findings go to stderr")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := config.Load(args[0], registry)
		if err != nil {
			warn(cmd, "scoria: %v", err)
			return exitCode(config.Error)
		}
		if out := cmd.OutOrStdout(); *resolved {
			printFindings(cmd.ErrOrStderr(), c.Findings)
			fmt.Fprint(out, text.SafeLines(c.Resolved()))
		} else {
			printFindings(out, c.Findings)
			printInEffect(out, c)
		}
		if c.Worst() == config.Note {
			return nil
		}
		return exitCode(c.Worst())
	}
	return cmd
}

// printFindings keeps the user's mistakes apart from the notes.
func printFindings(w io.Writer, findings []config.Finding) {
	var mistakes, notes string
	for _, finding := range findings {
		if finding.Severity == config.Note {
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

func printInEffect(w io.Writer, c *config.Config) {
	if len(c.Actions()) == 0 && len(c.Tiers()) == 0 {
		return
	}
	layout := text.NewGrid("", "")
	layout.Add("actions", entryList(c.Actions()))
	for i, tier := range c.Tiers() {
		layout.Add(fmt.Sprint("tier ", i+1), entryList(tier))
	}
	fmt.Fprint(w, "\n", layout)

	terms, weights := c.Terms(), text.NewGrid("term", "plugin", ">weight", "")
	for _, term := range terms {
		weights.Add(term.Name, term.Plugin, strconv.FormatFloat(term.Weight, 'f', -1, 64), weightSource(term))
	}
	if len(terms) == 0 {
		fmt.Fprintln(w, "\nNo term scores the nodes, so all that fit a pod are tied.")
	} else {
		fmt.Fprint(w, "\n", weights)
	}
	printArguments(w, c.Settings())
}

func entryList(entries []config.Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name; !entry.Modelled {
			names[i] += " (left out)"
		}
	}
	return strings.Join(names, ", ")
}

func weightSource(term config.Term) string {
	source := setOrDefault(term.Set)
	if term.Key == "" {
		source = "given by the plugin"
	}
	if term.Off {
		source += ", but off: enableNodeOrder is false"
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
func printArguments(w io.Writer, settings []config.Setting) {
	grid, rows := text.NewGrid("argument", "of", "", "value"), 0
	for _, s := range settings {
		configured := slices.ContainsFunc(settings, func(other config.Setting) bool { return other.Owner == s.Owner && other.Set })
		if s.Term == "" && (s.Set || configured && s.Kind == policies.Int) {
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
