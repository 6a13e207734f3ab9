// Package builtin lists the actions and plugins that come with Scoria.
package builtin

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/baseline/batch"
	"github.com/scoria-sim/scoria/policies/internal/baseline/bestnode"
	"github.com/scoria-sim/scoria/policies/internal/baseline/gavel"
	"github.com/scoria-sim/scoria/policies/internal/baseline/gpu"
	"github.com/scoria-sim/scoria/policies/internal/baseline/preemptive"
	"github.com/scoria-sim/scoria/policies/internal/baseline/sjf"
	"github.com/scoria-sim/scoria/policies/internal/baseline/tetris"
	"github.com/scoria-sim/scoria/policies/internal/baseline/userdrf"
	"github.com/scoria-sim/scoria/policies/internal/expr"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/policies/internal/volcano/allocate"
	"github.com/scoria-sim/scoria/policies/internal/volcano/backfill"
	"github.com/scoria-sim/scoria/policies/internal/volcano/binpack"
	"github.com/scoria-sim/scoria/policies/internal/volcano/capacity"
	"github.com/scoria-sim/scoria/policies/internal/volcano/conformance"
	"github.com/scoria-sim/scoria/policies/internal/volcano/drf"
	"github.com/scoria-sim/scoria/policies/internal/volcano/enqueue"
	"github.com/scoria-sim/scoria/policies/internal/volcano/evict"
	"github.com/scoria-sim/scoria/policies/internal/volcano/gang"
	"github.com/scoria-sim/scoria/policies/internal/volcano/nodegroup"
	"github.com/scoria-sim/scoria/policies/internal/volcano/nodeorder"
	"github.com/scoria-sim/scoria/policies/internal/volcano/overcommit"
	"github.com/scoria-sim/scoria/policies/internal/volcano/pdb"
	"github.com/scoria-sim/scoria/policies/internal/volcano/predicates"
	"github.com/scoria-sim/scoria/policies/internal/volcano/priority"
	"github.com/scoria-sim/scoria/policies/internal/volcano/proportion"
	"github.com/scoria-sim/scoria/policies/internal/volcano/sla"
	"github.com/scoria-sim/scoria/policies/internal/volcano/strategyfit"
)

// Registry returns a new registry of them, to which a program may append its own.
func Registry() policies.Registry {
	registry := policies.Registry{
		Actions: append([]policies.Action{
			enqueue.Action(),
			allocate.Action(),
			backfill.Action(),
			evict.Preempt(),
			evict.Reclaim(),
			preemptive.Action(),
			tetris.Action(),
			gavel.Action(),
		}, batch.Actions()...),
		Plugins: append([]policies.Plugin{
			priority.Plugin(),
			gang.Plugin(),
			conformance.Plugin(),
			pdb.Plugin(),
			drf.Plugin(),
			predicates.Plugin(),
			proportion.Plugin(),
			capacity.Plugin(),
			sla.Plugin(),
			overcommit.Plugin(),
			nodeorder.Plugin(),
			binpack.Plugin(),
			strategyfit.Plugin(),
			nodegroup.Plugin(),
			expr.Plugin(),
			bestnode.Plugin(),
			sjf.Plugin(),
			userdrf.Plugin(),
			tetris.Plugin(),
		}, slices.Concat(preemptive.Plugins(), gpu.Plugins(), plugin.All())...),
	}
	for i := range registry.Actions {
		registry.Actions[i].BuiltIn = true
	}
	for i := range registry.Plugins {
		registry.Plugins[i].BuiltIn = true
	}
	return registry
}
