package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// SweepKeys is [ParseKeys] for one configuration or several, which are then a key too.
func SweepKeys(written []string, w *scenario.Workload, configs []*config.Config, sampled bool) (keys []Key, err error) {
	// Every configuration must have the keys, and the first gives their current values.
	for _, c := range slices.Backward(configs) {
		if keys, err = ParseKeys(written, scenario.Run{Workload: w, Config: c}, sampled); err != nil {
			return nil, err
		}
	}
	if len(configs) == 1 {
		return keys, nil
	}
	key := Key{Name: SetsConfig, Sets: SetsConfig}
	for _, spec := range DescribeConfigs(configs) {
		key.Values = append(key.Values, spec.Name)
	}
	key.Current = key.Values[0]
	return append([]Key{key}, keys...), nil
}

// TuneKeys takes values of --vary or, if there are none, returns every scoring weight.
func TuneKeys(written []string, base scenario.Run) ([]Key, error) {
	written = slices.Clone(written)
	if len(written) == 0 {
		weights, hint := base.Config.Weights(base.Workload.World)
		if len(weights) == 0 {
			return nil, fmt.Errorf("the configuration %s has no scoring weight: %s, or name arguments with --vary", base.Config.Name, hint)
		}
		for _, weight := range weights {
			written = append(written, weight.Key())
		}
	}
	for i, key := range written {
		if !strings.Contains(key, "=") {
			setting, _ := base.Config.Setting(strings.TrimSpace(key)) // ParseKeys reports a key that is not one.
			written[i] += "=" + cmp.Or(setting.Range, config.WeightRange)
		}
	}
	keys, err := ParseKeys(written, base, false)
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.Sets != SetsArgument }); i >= 0 {
		return nil, fmt.Errorf("--vary %s: tune searches only what a configuration can hold; use sweep or plan for that", keys[i].Name)
	}
	return keys, err
}

// PlanKeys returns the kind to scale or, given values of --price, the kinds to mix.
func PlanKeys(kind string, prices []string, base scenario.Run) (keys []Key, perHour []float64, err error) {
	if len(prices) == 0 {
		key, err := findKey("nodes."+kind, base)
		return []Key{key}, nil, err
	}
	for _, written := range prices {
		name, value, _ := strings.Cut(written, "=")
		key, err := findKey("nodes."+name, base)
		price, ok := parseNumber(value)
		switch {
		case err != nil:
		case !ok || price <= 0 || price > 1e12:
			err = errors.New("want KIND=PER_HOUR, with a price above 0, such as T4=1.5")
		case name == whatif.All || slices.ContainsFunc(keys, func(k Key) bool { return k.Target == key.Target }):
			err = errors.New("give each kind one price, by its own name")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--price %s: %w", written, err)
		}
		key.Name = "nodes." + key.Target
		keys, perHour = append(keys, key), append(perHour, price)
	}
	return keys, perHour, nil
}
