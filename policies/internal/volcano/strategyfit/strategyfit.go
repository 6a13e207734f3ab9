// Package strategyfit is Volcano's resource-strategy-fit plugin.
package strategyfit

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-viper/mapstructure/v2"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/volcano/fullness"
	"github.com/scoria-sim/scoria/sim"
)

const (
	name          = "resource-strategy-fit"
	defaultWeight = 10
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    name,
		Summary: "packs some resources and spreads others",
		Arguments: []policies.Argument{
			{Name: "resourceStrategyFitWeight", Default: "10", Weighs: name},
			{Name: "resources", Kind: policies.Mapping},
			{Name: "sra", Kind: policies.Mapping},
			{Name: "proportional", Kind: policies.Mapping},
		},
		New: configure,
	}
}

func configure(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var (
		resources strategies
		avoid     avoidance
		reserve   reservation
	)
	if err := cmp.Or(decode(args, "resources", &resources), decode(args, "sra", &avoid), decode(args, "proportional", &reserve)); err != nil {
		return nil, err
	}
	if len(resources) == 0 {
		resources = strategies{"cpu": {}, "memory": {}}
	}
	weight := args.Int("resourceStrategyFitWeight")
	if weight < 0 {
		weight = defaultWeight
	}
	return func(s *sim.Session) (hooks sim.Hooks) {
		hooks.Terms = []sim.Term{fullness.Term(s.World(), name, weight, resources.aim)}
		if avoid.Enable && avoid.Weight > 0 {
			hooks.Terms = append(hooks.Terms, avoid.term(s.World()))
		}
		if reserve.Enable {
			hooks.Filters = []sim.Filter{reserve.filter(s.World())}
		}
		return hooks
	}, nil
}

// decode reads an argument with the library that Volcano does, which takes keys
// in any case and cuts fractions from integers.
func decode[T any](args policies.Arguments, key string, target *T) error {
	var written any
	if err := args.Decode(key, &written); err != nil {
		return err
	}
	if err := mapstructure.Decode(written, target); err != nil {
		// The last line names a field. Those before it only announce errors.
		lines := strings.Split(err.Error(), "\n")
		return &policies.ArgumentError{Key: key, Err: errors.New(lines[len(lines)-1])}
	}
	return nil
}

// strategies are by a resource's name, or by a prefix and "*".
type strategies map[string]struct {
	Type   string
	Weight int
}

func (all strategies) aim(resource string) sim.Aim {
	found, ok := all[resource]
	for end := len(resource); !ok && end > 0; end-- {
		found, ok = all[resource[:end]+"*"]
	}
	if !ok {
		return sim.Aim{}
	}
	return sim.Aim{Weight: max(found.Weight, 1), Free: found.Type != "MostAllocated"}
}
