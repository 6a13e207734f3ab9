package volcano

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

// loadArguments keeps the values that Volcano would take, and reports the rest.
func (c *document) loadArguments(a *arguments, raw map[string]any, volcano volcanoPolicy) {
	c.checkRepeats(a.At)
	a.Set = map[string]any{}
	for _, key := range sortedKeys(raw) {
		line := a.At.Get(key).Line
		d, declared := a.Declaration(key)
		switch {
		case declared && slices.Contains(volcano.decoded, key):
			c.readDecoded(a, d.Kind, key, raw[key])
		case declared:
			c.ReadArgument(a, key, raw[key], c.relianceOn(key))
		case slices.Contains(volcano.arguments, key):
			a.Set[key] = raw[key]
			c.Unmodelled(line, c.relianceOn(key), "argument %s of %s is not modelled", key, a.Owner)
		case slices.Contains(volcano.retired, key) && raw[key] == false:
			c.Report(config.Note, line, "%s is from an older Volcano; %s ignores it, and it is off anyway", key, volcanoVersion)
		case slices.Contains(volcano.retired, key):
			c.Report(config.Warning, line, "%s is from an older Volcano; %s ignores it", key, volcanoVersion)
		default:
			c.Report(config.Warning, line, "%s has no argument %q, so it is ignored%s", a.Owner, key, c.argumentHint(a, key, raw[key], volcano))
		}
	}
}

// readDecoded reads an argument that Volcano decodes, so that it cuts off a fraction,
// and exits on any other value of the wrong type.
func (c *document) readDecoded(a *arguments, kind policies.Kind, key string, raw any) {
	at := a.At.Get(key)
	_, ok := config.Convert(kind, raw)
	fraction, isFloat := raw.(float64)
	switch {
	case kind == policies.Int && (raw == nil || isFloat && fraction > -1e15 && fraction < 1e15):
		if raw == nil || fraction != float64(int(fraction)) {
			c.Report(config.Warning, at.Line, "%s must be a whole number, so Volcano reads %s as %d", key, config.FormatValue(raw), int(fraction))
		}
		a.Set[key] = int(fraction)
	case !ok && raw != nil:
		c.Report(config.Error, at.Line, "%s must be %s; Volcano exits on %s", key, config.KindName(kind), config.Written(at, raw))
	default:
		c.ReadArgument(a, key, raw, c.relianceOn(key))
	}
}

func (c *document) argumentHint(a *arguments, key string, raw any, volcano volcanoPolicy) string {
	if slices.Contains(switchNames(), key) {
		return "; it is a switch, and goes beside \"name:\""
	}
	if owner := c.ownerOf(key); owner != "" {
		return "; it is an argument of " + owner
	}
	known := slices.Clone(volcano.arguments)
	for _, d := range a.Declared {
		known = append(known, d.Name)
	}
	_, nested := raw.(map[any]any)
	if i := slices.IndexFunc(known, func(name string) bool { return strings.HasPrefix(name, key+".") }); nested && i >= 0 {
		return fmt.Sprintf("; write one key with dots, such as %s", known[i])
	}
	if hint := text.DidYouMean(key, known); hint != "" {
		return hint
	}
	if known = slices.Compact(slices.Sorted(slices.Values(known))); len(known) > 0 {
		return "; it takes " + strings.Join(known, ", ")
	}
	return "; it takes none"
}

// ownerOf returns the plugin of Volcano's that takes an argument, or "".
func (c *document) ownerOf(key string) string {
	for _, name := range sortedKeys(volcanoPlugins) {
		registered, _ := c.Registry.Plugin(name)
		if _, ok := (&arguments{Declared: registered.Arguments}).Declaration(key); ok || slices.Contains(volcanoPlugins[name].arguments, key) {
			return name
		}
	}
	return ""
}
