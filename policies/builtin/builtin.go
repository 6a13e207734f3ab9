// Package builtin lists the actions and plugins that come with Scoria.
package builtin

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/allocate"
	"github.com/scoria-sim/scoria/policies/internal/backfill"
	"github.com/scoria-sim/scoria/policies/internal/bestnode"
	"github.com/scoria-sim/scoria/policies/internal/binpack"
	"github.com/scoria-sim/scoria/policies/internal/capacity"
	"github.com/scoria-sim/scoria/policies/internal/conformance"
	"github.com/scoria-sim/scoria/policies/internal/drf"
	"github.com/scoria-sim/scoria/policies/internal/enqueue"
	"github.com/scoria-sim/scoria/policies/internal/evict"
	"github.com/scoria-sim/scoria/policies/internal/expr"
	"github.com/scoria-sim/scoria/policies/internal/gang"
	"github.com/scoria-sim/scoria/policies/internal/nodeorder"
	"github.com/scoria-sim/scoria/policies/internal/overcommit"
	"github.com/scoria-sim/scoria/policies/internal/predicates"
	"github.com/scoria-sim/scoria/policies/internal/priority"
	"github.com/scoria-sim/scoria/policies/internal/proportion"
	"github.com/scoria-sim/scoria/policies/internal/sla"
	"github.com/scoria-sim/scoria/policies/internal/strategyfit"
)

// Registry returns a new registry of them, to which a program may append its own.
func Registry() policies.Registry {
	return policies.Registry{
		Actions: []policies.Action{
			enqueue.Action(),
			allocate.Action(),
			backfill.Action(),
			evict.Preempt(),
			evict.Reclaim(),
		},
		Plugins: []policies.Plugin{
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
		},
	}
}
