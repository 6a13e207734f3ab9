package cluster

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// Recordings reads the folders of "scoria record", given their journals. Each is
// opened once, so that its nodes, queues and jobs are of one moment.
type Recordings struct {
	Context context.Context
	Set     *build.Set
	Queues  *QueueReader
	opened  map[string]*recording.Recording
}

// Open returns the recording that a journal belongs to.
func (all *Recordings) Open(file *input.File) (r *recording.Recording, err error) {
	r = all.opened[file.Name]
	if r == nil {
		r, err = recording.Open(all.Context, filepath.Dir(file.Name), file)
		all.opened = map[string]*recording.Recording{file.Name: r}
	}
	return r, err
}

// A state is an object as it was for a part of a recording.
type state struct {
	*api.Object
	sim.Span
}

// statesOf returns the states of each name, in order. One that lasts to the end has none.
func statesOf(r *recording.Recording, file *input.File, kind string) (byName [][]state, err error) {
	states := map[string][]state{}
	for _, e := range r.Cluster {
		if e.Kind != kind || e.Until != 0 && e.Until <= max(r.Start, e.Since) {
			continue
		}
		o, err := manifest.Parse(file, e.Object)
		if err != nil {
			return nil, err
		}
		states[o.Name] = append(states[o.Name], state{&api.Object{Object: o}, sim.Span{Start: max(e.Since, r.Start), End: cmp.Or(e.Until, sim.Never)}})
	}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		slices.SortStableFunc(states[name], func(a, b state) int { return cmp.Compare(a.Start, b.Start) })
		byName = append(byName, states[name])
	}
	return byName, nil
}

// longest returns the state that lasted longest, up to an end.
func longest(states []state, end sim.Time) state {
	return slices.MaxFunc(states, func(a, b state) int { return cmp.Compare(min(a.End, end)-a.Start, min(b.End, end)-b.Start) })
}

// quiet returns a copy whose warnings go nowhere.
func (s state) quiet() *api.Object {
	copied := *s.Object.Object
	copied.At = new(input.File).At(0)
	return &api.Object{Object: &copied}
}

// ReadQueues gives each queue the state that it had for longest.
func (all *Recordings) ReadQueues(file *input.File) error {
	r, err := all.Open(file)
	if err != nil {
		return err
	}
	queues, err := statesOf(r, file, recording.QueueKind)
	for _, states := range queues {
		usual := longest(states, r.End)
		kept, _ := readQueue(usual.quiet()) // the reader tells of an error
		if slices.ContainsFunc(states, func(s state) bool {
			other, _ := readQueue(s.quiet())
			return !reflect.DeepEqual(other, kept)
		}) {
			usual.Warnf("changed", "it changed during the recording, and is replayed as it was for longest")
		}
		if err := usual.Wrap(all.Queues.add(usual.Object)); err != nil {
			return err
		}
	}
	return err
}

// ReadNodes gives each node the state in which it took pods for longest. It is away
// while it did not exist, or had a cordon or a taint that that state has not.
func (all *Recordings) ReadNodes(file *input.File) error {
	r, err := all.Open(file)
	if err != nil {
		return err
	}
	nodes, err := statesOf(r, file, recording.NodeKind)
	for _, states := range nodes {
		specs := map[*api.Object]sim.NodeSpec{}
		for _, s := range states {
			specs[s.Object], _ = readNode(s.quiet()) // the usual state's error is told below
		}
		healthy := slices.DeleteFunc(slices.Clone(states), func(s state) bool { return new(specs[s.Object]).OutOfService() })
		if len(healthy) == 0 {
			healthy = states
		}
		usual := longest(healthy, r.End)
		node, err := readNode(usual.Object)
		if err != nil {
			_ = usual.Excuse(err) // it has a uid, so it is only skipped
			continue
		}
		var present []sim.Span
		for _, s := range states {
			spec := specs[s.Object]
			if (node.Cordoned || !spec.Cordoned) && !slices.ContainsFunc(spec.Taints, func(t corev1.Taint) bool {
				return t.Effect != corev1.TaintEffectPreferNoSchedule && !slices.Contains(node.Taints, t)
			}) {
				present = append(present, s.Span)
				if !slices.Equal(spec.Capacity, node.Capacity) && min(s.End, r.End)-s.Start > sim.Hour {
					usual.Warnf("changed", "its resources changed during the recording, and are replayed as they were for longest")
				}
			}
		}
		SetPresence(&node, present, r)
		usual.Use()
		if err := usual.Wrap(all.Set.AddNode(node)); err != nil {
			return err
		}
	}
	return err
}

// SetPresence takes spans in any order. What holds at an end of the recording holds beyond it.
func SetPresence(node *sim.NodeSpec, spans []sim.Span, r *recording.Recording) {
	slices.SortFunc(spans, func(a, b sim.Span) int { return cmp.Compare(a.Start, b.Start) })
	node.Join, node.Leave, node.Outages = spans[0].Start, spans[0].End, nil
	for _, span := range spans[1:] {
		if span.Start > node.Leave {
			node.Outages = append(node.Outages, sim.Span{Start: node.Leave, End: span.Start})
		}
		node.Leave = max(node.Leave, span.End)
	}
	if node.Join <= r.Start {
		node.Join = 0
	}
	if node.Leave >= r.End {
		node.Leave = 0
	}
}
