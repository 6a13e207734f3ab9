package policies

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A Wrapper changes one filter or scoring term of a plugin.
type Wrapper struct {
	// Target is the name of the filter or the term, such as "leastrequested".
	Target string
	// Name, if not empty, replaces the target's.
	Name string
	// Weight, if not nil, replaces the term's, whatever the configuration says.
	Weight *float64
	// Reads declares what the hooks read. The default, anything, is always right;
	// less is faster.
	Reads sim.Reads
	// Open, if not nil, is called once for each run and returns the hooks.
	Open func(*sim.Session) Around
}

// Around holds the hooks around a filter's Check and a term's Score and
// Normalize. Any may be left out. A before hook that reports true has answered in
// the plugin's place. An after hook sees the answer, whoever gave it, and may
// change it. Scores are in points, before the weight.
type Around struct {
	// A reason of "" lets the pod run on the node.
	BeforeFilter func(*sim.Pod, *sim.Node) (reason string, answered bool)
	AfterFilter  func(pod *sim.Pod, node *sim.Node, reason string) string

	BeforeScore func(*sim.Pod, *sim.Node) (score float64, answered bool)
	AfterScore  func(pod *sim.Pod, node *sim.Node, score float64) float64

	// These change the scores in place. They are called even for a term that has
	// no Normalize of its own.
	BeforeNormalize func(pod *sim.Pod, nodes []*sim.Node, scores []float64) (answered bool)
	AfterNormalize  func(pod *sim.Pod, nodes []*sim.Node, scores []float64)
}

// Wrap returns the plugin with one of its filters or terms wrapped. Append the
// result to a registry to replace the plugin, or rename it to have both. A run
// fails if the plugin has no such filter or term.
func Wrap(plugin Plugin, w Wrapper) Plugin {
	wrapped := plugin
	wrapped.Arguments, wrapped.BuiltIn = slices.Clone(plugin.Arguments), false
	// A plugin may leave out a term that it declares, as when its weight is 0.
	declared := false
	for i := range wrapped.Arguments {
		if argument := &wrapped.Arguments[i]; argument.Weighs != "" && argument.Weighs == w.Target {
			declared = true
			argument.Weighs = cmp.Or(w.Name, w.Target)
			argument.Unmodelled = argument.Unmodelled || w.Weight != nil
		}
	}
	wrapped.New = func(arguments Arguments) (func(*sim.Session) sim.Hooks, error) {
		open, err := plugin.New(arguments)
		if err != nil {
			return nil, err
		}
		return func(s *sim.Session) sim.Hooks { return w.apply(s, open(s), declared) }, nil
	}
	return wrapped
}

func (w Wrapper) apply(s *sim.Session, hooks sim.Hooks, declared bool) sim.Hooks {
	var around Around
	if w.Open != nil {
		around = w.Open(s)
	}
	var names []string
	hooks.Filters, hooks.Terms = slices.Clone(hooks.Filters), slices.Clone(hooks.Terms)
	for i, filter := range hooks.Filters {
		names = append(names, filter.Name)
		if filter.Name == w.Target {
			hooks.Filters[i] = w.filter(filter, around)
		}
	}
	for i, term := range hooks.Terms {
		names = append(names, term.Name)
		if term.Name == w.Target {
			hooks.Terms[i] = w.term(term, around)
		}
	}
	if !declared && !slices.Contains(names, w.Target) {
		panic(fmt.Errorf("there is no filter or term %q to wrap, only %q", w.Target, names))
	}
	return hooks
}

// reads returns what a wrapped filter or term reads. The hooks may bear on shapes
// that the target does not apply to, so its Applies moves inside; and that may
// look at more of a shape than its constraints.
func (w Wrapper) reads(target sim.Reads, applies func(*sim.Shape) bool) sim.Reads {
	if applies != nil {
		target = min(target, sim.ReadsUsage)
	}
	return min(target, w.Reads)
}

func appliesTo(applies func(*sim.Shape) bool, pod *sim.Pod) bool {
	return applies == nil || applies(pod.Shape)
}

func (w Wrapper) filter(inner sim.Filter, around Around) sim.Filter {
	outer := inner
	outer.Name, outer.Original = cmp.Or(w.Name, inner.Name), cmp.Or(inner.Original, &inner)
	if around.BeforeFilter == nil && around.AfterFilter == nil {
		return outer
	}
	outer.Reads, outer.Applies, outer.CountsPods = w.reads(inner.Reads, inner.Applies), nil, false
	outer.Narrow, outer.Trait = nil, nil
	if inner.Prepare != nil {
		outer.Prepare = func(pod *sim.Pod) {
			if appliesTo(inner.Applies, pod) {
				inner.Prepare(pod)
			}
		}
	}
	outer.Check = func(pod *sim.Pod, node *sim.Node) string {
		reason := answer(around.BeforeFilter, inner.Applies, inner.Check, pod, node)
		if around.AfterFilter != nil {
			return around.AfterFilter(pod, node, reason)
		}
		return reason
	}
	return outer
}

// answer asks the before hook, and then the target if it applies.
func answer[T any](
	before func(*sim.Pod, *sim.Node) (T, bool), applies func(*sim.Shape) bool, target func(*sim.Pod, *sim.Node) T,
	pod *sim.Pod, node *sim.Node,
) (none T) {
	if before != nil {
		if result, answered := before(pod, node); answered {
			return result
		}
	}
	if appliesTo(applies, pod) {
		return target(pod, node)
	}
	return none
}

func (w Wrapper) term(inner sim.Term, around Around) sim.Term {
	outer := inner
	outer.Name, outer.Original = cmp.Or(w.Name, inner.Name), cmp.Or(inner.Original, &inner)
	if w.Weight != nil {
		outer.Weight = *w.Weight
		outer.Whole = inner.Whole && outer.Weight == math.Trunc(outer.Weight)
	}
	normalizes := around.BeforeNormalize != nil || around.AfterNormalize != nil
	if around.BeforeScore == nil && around.AfterScore == nil && !normalizes {
		return outer
	}
	// The wrapped term is in points, which the hooks may make fractions of.
	outer.Reads, outer.Applies = w.reads(inner.Reads, inner.Applies), nil
	outer.Scale, outer.Whole, outer.Formula, outer.Alike, outer.Trait = 0, false, nil, nil, nil
	if inner.Prepare != nil {
		outer.Prepare = func(pod *sim.Pod, nodes []*sim.Node) {
			if appliesTo(inner.Applies, pod) {
				inner.Prepare(pod, nodes)
			}
		}
	}
	scale := cmp.Or(inner.Scale, 1)
	points := func(pod *sim.Pod, node *sim.Node) float64 { return float64(inner.Score(pod, node) * scale) }
	outer.Score = func(pod *sim.Pod, node *sim.Node) float64 {
		score := answer(around.BeforeScore, inner.Applies, points, pod, node)
		if around.AfterScore != nil {
			return around.AfterScore(pod, node, score)
		}
		return score
	}
	if normalizes || inner.Normalize != nil {
		outer.Normalize = wrapNormalize(inner, around, scale)
	}
	return outer
}

func wrapNormalize(inner sim.Term, around Around, scale float64) func(*sim.Pod, []*sim.Node, []float64) {
	return func(pod *sim.Pod, nodes []*sim.Node, scores []float64) {
		answered := around.BeforeNormalize != nil && around.BeforeNormalize(pod, nodes, scores)
		if !answered && inner.Normalize != nil && appliesTo(inner.Applies, pod) {
			for i := range scores {
				scores[i] /= scale
			}
			inner.Normalize(pod, nodes, scores)
			for i := range scores {
				scores[i] *= scale
			}
		}
		if around.AfterNormalize != nil {
			around.AfterNormalize(pod, nodes, scores)
		}
	}
}
