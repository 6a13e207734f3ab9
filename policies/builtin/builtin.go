// Package builtin lists the actions and plugins that come with Scoria.
package builtin

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/allocate"
	"github.com/scoria-sim/scoria/policies/internal/backfill"
	"github.com/scoria-sim/scoria/policies/internal/batch"
	"github.com/scoria-sim/scoria/policies/internal/bestnode"
	"github.com/scoria-sim/scoria/policies/internal/binpack"
	"github.com/scoria-sim/scoria/policies/internal/capacity"
	"github.com/scoria-sim/scoria/policies/internal/conformance"
	"github.com/scoria-sim/scoria/policies/internal/drf"
	"github.com/scoria-sim/scoria/policies/internal/enqueue"
	"github.com/scoria-sim/scoria/policies/internal/evict"
	"github.com/scoria-sim/scoria/policies/internal/expr"
	"github.com/scoria-sim/scoria/policies/internal/gang"
	"github.com/scoria-sim/scoria/policies/internal/gpu"
	"github.com/scoria-sim/scoria/policies/internal/nodeorder"
	"github.com/scoria-sim/scoria/policies/internal/overcommit"
	"github.com/scoria-sim/scoria/policies/internal/predicates"
	"github.com/scoria-sim/scoria/policies/internal/priority"
	"github.com/scoria-sim/scoria/policies/internal/proportion"
	"github.com/scoria-sim/scoria/policies/internal/sjf"
	"github.com/scoria-sim/scoria/policies/internal/sla"
	"github.com/scoria-sim/scoria/policies/internal/strategyfit"
	"github.com/scoria-sim/scoria/policies/internal/userdrf"
)

// Registry returns a new registry of them, to which a program may append its own.
func Registry() policies.Registry {
	return policies.Registry{
		Actions: append([]policies.Action{
			enqueue.Action(),
			allocate.Action(),
			backfill.Action(),
			evict.Preempt(),
			evict.Reclaim(),
		}, batch.Actions()...),
		Plugins: append([]policies.Plugin{
			priority.Plugin(),
			gang.Plugin(),
			conformance.Plugin(),
			drf.Plugin(),
			predicates.Plugin(),
			proportion.Plugin(),
			capacity.Plugin(),
			sla.Plugin(),
			overcommit.Plugin(),
			nodeorder.Plugin(),
			binpack.Plugin(),
			strategyfit.Plugin(),
			expr.Plugin(),
			bestnode.Plugin(),
			sjf.Plugin(),
			userdrf.Plugin(),
		}, gpu.Plugins()...),
	}
}
