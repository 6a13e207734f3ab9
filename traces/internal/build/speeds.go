package build

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// MostSpeeds bounds the rows of the table. Each kind of job is looked up for each of its models and spreads.
const MostSpeeds, mostModels, mostSpreads = 100_000, 200, 10

// speedRows is what a set keeps to check the speeds.
type speedRows struct {
	places          map[sim.Speed]input.Place // by the fields that match
	models, spreads map[string]bool
}

// AddSpeed adds a row to the table of speeds. The fleet must be complete.
func (s *Set) AddSpeed(at input.Place, row sim.Speed) error {
	key := row
	key.Model, key.Speed = strings.ToLower(row.Model), 0
	if first, twice := s.places[key]; twice {
		return fmt.Errorf("%v already gives the speed for this profile, model, number of GPUs and spread", first)
	}
	if row.Speed != 0 && !world.ValidSpeed(row.Speed) {
		return fmt.Errorf("a speed must be 0, or from %g to %g", world.MinSpeed, world.MaxSpeed)
	}
	if row.Spread != "" && row.Spread != world.OneNode && row.Spread != world.Wider && !s.spreads[row.Spread] {
		s.spreads[row.Spread] = true
		if len(s.Nodes) > 0 && !slices.ContainsFunc(s.Nodes, func(n sim.NodeSpec) bool { return n.Labels[row.Spread] != "" }) {
			return fmt.Errorf("the spread %.80q is not %q, %q or a label that some node has", row.Spread, world.OneNode, world.Wider)
		}
	}
	s.places[key], s.models[key.Model], s.Speeds = at, true, append(s.Speeds, row)
	if len(s.Speeds) > MostSpeeds || len(s.models) > mostModels || len(s.spreads) > mostSpreads {
		return fmt.Errorf("the speeds may have at most %d rows, %d models and %d labels", MostSpeeds, mostModels, mostSpreads)
	}
	return nil
}

// warnOfUnlistedSpeeds catches the misspelt name that would leave jobs at speed 1.
func (s *Set) warnOfUnlistedSpeeds() {
	if len(s.Speeds) == 0 {
		return
	}
	listed, profiles, models := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, row := range s.Speeds {
		listed[row.Profile] = true
	}
	for i := range s.Jobs {
		profiles[s.Jobs[i].Profile()] = true
	}
	for i := range s.Nodes {
		if gpus, _ := s.Nodes[i].Capacity.Of(sim.GPU); gpus > 0 {
			models[strings.ToLower(s.Nodes[i].Labels[world.ModelLabel])] = true
		}
	}
	s.warnOfUnlisted("profile", "no job has a profile", profiles, listed)
	s.warnOfUnlisted("GPU model", "no node with GPUs has the label "+world.ModelLabel, models, s.models)
}

// warnOfUnlisted says nothing of a table that does not go by that field.
func (s *Set) warnOfUnlisted(field, none string, used, listed map[string]bool) {
	named := func(set map[string]bool) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(name string) bool { return name == "" })
	}
	known := named(listed)
	switch unlisted := list.Keep(named(used), func(name string) bool { return !listed[name] }); {
	case len(known) == 0:
	case len(used) == 1 && used[""]:
		s.Warnings = append(s.Warnings, fmt.Sprintf("--speeds goes by %s, but %s", field, none))
	case len(unlisted) > 0:
		more := ""
		if len(unlisted) > 1 {
			more = fmt.Sprintf(", or %d more", len(unlisted)-1)
		}
		s.Warnings = append(s.Warnings, fmt.Sprintf("no row of --speeds names the %s %.80q%s%s", field, unlisted[0], more, suggest(unlisted[0], known)))
	}
}
