package results

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
)

// An OwnMetric is a program's, which it declares as a policies.Metric.
type OwnMetric struct {
	Name string
	Of   func(record *sim.Record, window sim.Span) float64
}

// ownName has a dot, unlike the fixed columns of a study's tables, and none of the signs of a goal or a limit.
var ownName = lazy.Regexp(`^[\w/-]+(\.[\w/-]+)+$`)

// Check refuses an own metric whose name could be taken for anything else.
func (o Options) Check() error {
	for i, own := range o.Own {
		_, builtIn := metric.Describe(own.Name)
		switch {
		case builtIn || slices.ContainsFunc(o.Own[:i], func(other OwnMetric) bool { return other.Name == own.Name }):
			return fmt.Errorf("there is already a metric %q: give yours another name", own.Name)
		case !ownName().MatchString(own.Name) || own.Of == nil:
			return fmt.Errorf("the metric %q needs a function, and a name of words with dots between them, such as deadline.missed", own.Name)
		}
	}
	return nil
}
