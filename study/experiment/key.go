package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// What a key can set.
const (
	SetsArgument   = "argument"
	SetsConfig     = "config"
	SetsLoad       = "load"
	SetsQueue      = "queue"
	SetsNodes      = "nodes"
	SetsPool       = "autoscale"
	SetsGrow       = "grow"
	SetsCheckpoint = "checkpoint"
	SetsGrace      = "grace"
	SetsRestore    = "restore"
	SetsMTBF       = "mtbf"
)

// A Key is something that a study varies.
type Key struct {
	// Name is as the user wrote it, and names the key's column.
	Name string `json:"name"`
	Sets string `json:"sets"`
	// Target is the argument, the quota, the queue or the kind of node.
	Target string `json:"target,omitempty"`
	// Current is the value that the key has when it is not varied.
	Current string `json:"current"`
	// Real keys take fractions.
	Real bool `json:"real,omitzero"`
	// Values are those to try. If there are none, any from Low to High will do. For a pool, those are its bounds as given.
	Values []string `json:"values,omitempty"`
	Low    float64  `json:"low,omitzero"`
	High   float64  `json:"high,omitzero"`
}

// IsCondition reports whether a key is a circumstance to be met, and not a setting to
// choose. Less work, more nodes and less loss always win, so settings are compared under each.
func (k Key) IsCondition() bool {
	return !slices.Contains([]string{SetsArgument, SetsConfig, SetsQueue}, k.Sets)
}

// IsTime reports whether its values are lengths of time.
func (k Key) IsTime() bool {
	return k.Sets == SetsMTBF || k.timeIn(new(scenario.Options)) != nil
}

// timeIn returns the option that the key sets, or nil.
func (k Key) timeIn(o *scenario.Options) *sim.Time {
	return map[string]*sim.Time{SetsCheckpoint: &o.Checkpoint, SetsGrace: &o.Grace, SetsRestore: &o.Restore}[k.Sets]
}

// findKey looks up one of the keys that docs/studies.md lists.
func findKey(name string, base scenario.Run) (key Key, err error) {
	changes := base.Workload.Source.WhatIf
	family, rest, _ := strings.Cut(name, ".")
	key = Key{Name: name, Sets: family, Target: rest}
	switch {
	case name == SetsLoad:
		key.Real, key.Current = true, formatNumber(cmp.Or(changes.Load, 1))
	case key.IsTime() && name == family:
		key.Current = times.format(cmp.Or(key.timeIn(&base.Options), &changes.MTBF).Seconds())
	case family == SetsGrow:
		key.Target = cmp.Or(rest, whatif.All)
		key.Real, key.Current = true, formatNumber(changes.GrowthOf(key.Target))
		if err = key.Change(&changes, nil, key.Current); err == nil {
			_, err = base.Workload.With(changes)
		}
	case family == SetsNodes, family == SetsPool, family == SetsMTBF:
		err = key.findKind(base.Workload)
	case family == "queue", family == "user", family == "qos":
		var quota whatif.Quota
		if quota, err = whatif.ParseQuota(name); err == nil {
			key.Sets, key.Target = SetsQueue, quota.String()
			key.Current, err = quota.Current(base.Workload.World)
			key.Current = key.notation().normal(key.Current)
		}
	default:
		setting, err := base.Config.Setting(name)
		if err != nil {
			return key, fmt.Errorf("%w\nThe other keys are config, load, grow.QUEUE, nodes.KIND, autoscale.KIND, checkpoint, grace, restore, mtbf, "+
				"and a queue's own, such as queue.NAME.weight and queue.NAME.capability.RESOURCE", err)
		}
		key = Key{Name: name, Sets: SetsArgument, Target: setting.Key(), Current: setting.Value, Real: setting.Kind == policies.Float}
	}
	return key, err
}

// findKind completes a key whose target is a kind of node.
func (k *Key) findKind(w *scenario.Workload) error {
	kinds, err := w.Kinds()
	if err != nil {
		return err
	}
	if k.Sets == SetsNodes && k.Target == whatif.All {
		k.Current = strconv.Itoa(kinds.Total())
		if len(w.Source.WhatIf.Autoscale) > 0 {
			return errors.New("some of the fleet scales itself, so name one kind of node")
		}
		return nil
	}
	i, err := kinds.Find(k.Target)
	if err != nil {
		return err
	}
	kind := kinds[i]
	k.Target, k.Current = kind.Name, strconv.Itoa(kind.Count)
	switch {
	case k.Sets == SetsMTBF:
		k.Current = times.format(kind.MTBF.Seconds())
	case k.Sets == SetsNodes && kind.Pool != nil:
		return fmt.Errorf("%s scales itself: the key for its most nodes is autoscale.%[1]s", kind.Name)
	case k.Sets == SetsPool && kind.Pool != nil:
		k.Low, k.High = float64(kind.Pool.Min), float64(kind.Count)
	case k.Sets == SetsPool:
		return fmt.Errorf("the key sets a pool's most nodes, so it needs --autoscale %s=MIN..MAX", kind.Name)
	}
	return nil
}

// Quota returns what a key of [SetsQueue] sets. Its name is what every version has stored.
func (k Key) Quota() whatif.Quota {
	quota, _ := whatif.ParseQuota(strings.TrimSpace(k.Name)) // findKey has accepted it
	return quota
}

// ParseKeys takes values of --vary. If the values will be sampled, a plain range
// of a key that takes fractions stands for every number in it.
func ParseKeys(written []string, base scenario.Run, sampled bool) ([]Key, error) {
	var keys []Key
	for _, one := range written {
		key, err := parseKey(one, base, sampled)
		if err == nil && slices.ContainsFunc(keys, func(k Key) bool { return k.Sets == key.Sets && k.Target == key.Target }) {
			err = errors.New("that key is already varied")
		}
		if err != nil {
			return nil, fmt.Errorf("--vary %s: %w", one, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func parseKey(written string, base scenario.Run, sampled bool) (Key, error) {
	name, values, _ := strings.Cut(written, "=")
	key, err := findKey(strings.TrimSpace(name), base)
	if err != nil {
		return key, err
	}
	low, high, step, isRange := key.notation().parseRange(values)
	var ends []string
	if isRange && step == 0 && sampled && key.Real && low < high {
		key.Low, key.High, ends = low, high, []string{formatNumber(low), formatNumber(high)}
	} else if key.Values, ends, err = key.notation().listValues(values); err != nil {
		return key, err
	}
	// A value that no run could take is refused before any run starts.
	for _, value := range ends {
		_, err := key.Configure(base.Config, value)
		if err := cmp.Or(err, key.Change(new(whatif.Changes), new(scenario.Options), value)); err != nil {
			return key, err
		}
	}
	return key, nil
}

// Configure gives the key a value, if it is an argument.
func (k Key) Configure(c *config.Config, value string) (*config.Config, error) {
	if k.Sets != SetsArgument {
		return c, nil
	}
	setting, err := c.Setting(k.Target)
	if err != nil || setting.Value == value {
		return c, err
	}
	return c.With(k.Target, value)
}

// Change gives the key a value, if it is not an argument. Only a time needs the options.
func (k Key) Change(changes *whatif.Changes, options *scenario.Options, value string) (err error) {
	x, isNumber := k.notation().parse(value)
	count, time := isNumber && x == math.Trunc(x) && x >= 0 && x <= whatif.MaxNodes, scenario.Instant(x)
	add := func(list *[]string, value string) { *list = append(slices.Clip(*list), k.Target+"="+value) }
	switch {
	case k.Sets == SetsArgument || k.Sets == SetsConfig:
	case k.Sets == SetsLoad && isNumber && x > 0:
		changes.Load = x
	case k.Sets == SetsGrow && isNumber && x >= 0:
		add(&changes.Grow, value)
	case k.Sets == SetsQueue:
		changes.Quotas = append(slices.Clip(changes.Quotas), k.Quota().String()+"="+value)
		if err = k.Quota().Check(value); err != nil {
			err = fmt.Errorf("%s cannot be %s: %w", k.Name, value, err)
		}
	case k.Sets == SetsNodes && count:
		add(&changes.Nodes, value)
	case k.Sets == SetsPool && count && x < k.Low:
		err = fmt.Errorf("%s cannot be %s, which is under the pool's minimum", k.Name, value)
	case k.Sets == SetsPool && count:
		add(&changes.Autoscale, ".."+value)
	case k.Sets == SetsMTBF && isNumber && k.Target == "":
		changes.MTBF = time
	case k.Sets == SetsMTBF && isNumber:
		add(&changes.KindMTBFs, value)
	case k.IsTime() && isNumber:
		*k.timeIn(options) = time
	default:
		err = fmt.Errorf("%s cannot be %s", k.Name, value)
	}
	return err
}

// Describe writes values of the keys as KEY=VALUE, KEY=VALUE.
func Describe(keys []Key, values []string) string {
	var parts []string
	for i, value := range values {
		parts = append(parts, keys[i].Name+"="+value)
	}
	return strings.Join(parts, ", ")
}

func CurrentValues(keys []Key) []string {
	var values []string
	for _, key := range keys {
		values = append(values, key.Current)
	}
	return values
}

// At returns the value that lies a part of the way, from 0 to 1, through the key's.
func (k Key) At(part float64) string {
	if n := len(k.Values); n > 0 {
		return k.Values[min(int(part*float64(n)), n-1)]
	}
	return formatNumber(min(max(Rounded(k.Low+float64(part*(k.High-k.Low)), 4), k.Low), k.High))
}
