package cli

import (
	"errors"
	"math"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
)

// registerWhatIf adds the flags that change a workload.
func registerWhatIf(flags *pflag.FlagSet, c *whatif.Changes) {
	flags.Var((*duration)(&c.From), "from", "leave out the jobs that arrive in this time after the first")
	flags.Var((*duration)(&c.Until), "until", "end the trace this long after its first job arrives")
	flags.Var((*factor)(&c.Load), "load", "make arrivals X times as dense")
	flags.StringArrayVar(&c.Nodes, "nodes", nil,
		"resize a kind of node, or all: `KIND=N`, =+N, =-N or =x1.5; or add one: NAME=N:cpu=64,memory=256Gi[,like=KIND]; may be repeated")
	flags.StringVar(&c.KindLabel, "kind-label", "", "tell kinds of node apart by this `LABEL` (default by resources and GPU model)")
	flags.StringArrayVar(&c.QueueWeights, "queue-weight", nil, "give a queue a weight: `QUEUE=N`; may be repeated")
	flags.Var((*factor)(&c.Fill), "fill", "fill the fleet with a random list of the jobs that asks for X times its GPUs, which are shared")
	flags.BoolVar(&c.ExactEstimates, "exact-estimates", false, "let backfilling and sjf know the true run times")
	flags.Var((*duration)(&c.MTBF), "mtbf", "make each node fail at random, after this long on average")
	c.Repair = sim.Hour
	flags.Var((*duration)(&c.Repair), "repair", "how long a node that fails stays away")
}

// A factor is a flag that takes a number above 0.
type factor float64

func (f *factor) Type() string { return "X" }

func (f *factor) String() string { return strconv.FormatFloat(float64(*f), 'g', -1, 64) }

func (f *factor) Set(value string) error {
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || !(x > 0) || math.IsInf(x, 0) {
		return errors.New("want a number above 0, such as 1.5")
	}
	*f = factor(x)
	return nil
}
