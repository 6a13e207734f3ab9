// Package nodeorder is Volcano's nodeorder plugin, which borrows the scores of
// Kubernetes' scheduler.
package nodeorder

import (
	"strconv"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/podaffinity"
	"github.com/scoria-sim/scoria/policies/internal/spread"
	"github.com/scoria-sim/scoria/policies/internal/term"
	"github.com/scoria-sim/scoria/sim"
)

// A score is one of the plugin's terms. Its argument is its name and ".weight".
type score struct {
	name   string
	weight int
	// open also adds to the hooks what the term needs.
	open func(*sim.Session, *sim.Hooks) sim.Term
}

func terms() []score {
	return []score{
		{"leastrequested", 1, term.LeastRequested},
		{"mostrequested", 0, term.MostRequested},
		{"balancedresource", 1, term.BalancedResource},
		{"nodeaffinity", 2, term.NodeAffinity},
		{"podaffinity", 2, podaffinity.Scoring{}.Term},
		{"tainttoleration", 3, term.TaintToleration},
		{"imagelocality", 1, term.ImageLocality},
		{"podtopologyspread", 2, spread.Defaults{}.Term},
	}
}

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	plugin := policies.Plugin{Name: "nodeorder", Summary: "scores nodes as Kubernetes' scheduler does", New: configure}
	for _, t := range terms() {
		plugin.Arguments = append(plugin.Arguments, policies.Argument{Name: t.name + ".weight", Default: strconv.Itoa(t.weight), Weighs: t.name})
	}
	return plugin
}

func configure(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	configured := terms()
	for i, t := range configured {
		configured[i].weight = args.Int(t.name + ".weight")
	}
	return func(s *sim.Session) (hooks sim.Hooks) {
		for _, t := range configured {
			opened := t.open(s, &hooks)
			opened.Name, opened.Weight = t.name, float64(t.weight)
			hooks.Terms = append(hooks.Terms, opened)
		}
		return hooks
	}, nil
}
