package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/study/whatif"
)

// registerWhatIf adds the flags that change a workload.
func registerWhatIf(flags *pflag.FlagSet, c *whatif.Changes) {
	everyMTBF := flagset.Single((*flagset.Duration)(&c.MTBF))
	flags.Var((*flagset.Duration)(&c.From), "from", "leave out the jobs that arrive in this time after the first")
	flags.Var((*flagset.Duration)(&c.Until), "until", "end the trace this long after its first job arrives")
	flags.StringArrayVar(&c.Grow, "grow", nil, "multiply the jobs of a queue, or of all: `QUEUE=X`; may be repeated")
	flags.Var((*flagset.Factor)(&c.Load), "load", "make arrivals X times as dense")
	flags.StringArrayVar(&c.Nodes, "nodes", nil,
		"resize a kind of node, or all: `KIND=N`, =+N, =-N or =x1.5; or add one: NAME=N:cpu=64,memory=256Gi or NAME=N:like=KIND; may be repeated")
	flags.StringVar(&c.KindLabel, "kind-label", "", "tell kinds of node apart by this `LABEL` (default by resources and GPU model)")
	flags.StringArrayVar(&c.QueueWeights, "queue-weight", nil, "give a queue a weight: `QUEUE=N`; may be repeated")
	flags.StringArrayVar(&c.Quotas, "quota", nil, "set a limit or a share: `KEY=VALUE`, such as queue.llm.capability.nvidia.com/gpu=256 or =none; may be repeated")
	flags.StringArrayVar(&c.Prices, "price", nil, "what a node of a kind costs: `KIND=PER_HOUR`; may be repeated")
	flags.Var((*flagset.Factor)(&c.Fill), "fill", "fill the fleet with a random list of the jobs that asks for X times its GPUs, which are shared")
	flags.BoolVar(&c.ExactEstimates, "exact-estimates", false, "let backfilling and sjf know the true run times")
	flags.Func("mtbf", "make each node fail at random, after this `TIME` on average, or those of one kind: KIND=TIME; may be repeated", func(value string) error {
		if strings.Contains(value, "=") {
			c.KindMTBFs = append(c.KindMTBFs, value)
			return nil
		}
		return everyMTBF.Set(value)
	})
	c.Repair = whatif.DefaultRepair
	flags.Var((*flagset.Duration)(&c.Repair), "repair", "how long a node that fails stays away")
	flags.StringArrayVar(&c.Autoscale, "autoscale", nil, "let a kind of node, or all, scale as under the cluster-autoscaler: `KIND=MIN..MAX`; may be repeated")
	c.Scaling = world.DefaultScaling()
	flags.AddFlagSet(scalingFlags(&c.Scaling))
}

// scalingFlags have the names of the cluster-autoscaler's own, but for boot.
func scalingFlags(s *sim.Scaling) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Var((*flagset.Duration)(&s.Boot), "boot", "how long a pool's new node takes to join")
	flags.Var((*flagset.Duration)(&s.ScanInterval), "scan-interval", "how often the autoscaler looks at the cluster")
	flags.Var((*flagset.Duration)(&s.NewPodScaleUpDelay), "new-pod-scale-up-delay", "how old a pod must be to bring a node")
	flags.Var((*flagset.Duration)(&s.ScaleDownUnneededTime), "scale-down-unneeded-time", "how long a node must be unneeded to go")
	flags.Var((*flagset.Duration)(&s.ScaleDownDelayAfterAdd), "scale-down-delay-after-add", "how long no node goes after one is asked for")
	flags.Float64Var(&s.ScaleDownUtilizationThreshold, "scale-down-utilization-threshold", s.ScaleDownUtilizationThreshold,
		"the `SHARE` of its CPU and memory up to which a node may be unneeded")
	flags.Float64Var(&s.ScaleDownGPUUtilizationThreshold, "scale-down-gpu-utilization-threshold", s.ScaleDownGPUUtilizationThreshold,
		"the same `SHARE` of its GPUs, for a node that has any")
	flags.BoolVar(&s.SkipNodesWithCustomControllerPods, "skip-nodes-with-custom-controller-pods", s.SkipNodesWithCustomControllerPods,
		"keep a node that has a pod of a gang or a batch job")
	return flags
}

// dropUnusedDefaults leaves out of the changes the defaults of what is not asked for, and refuses any other value.
func dropUnusedDefaults(flags *pflag.FlagSet, c *whatif.Changes, variesMTBF bool) (err error) {
	if !c.Fails() && !variesMTBF {
		c.Repair = 0
		if flags.Changed("repair") {
			return flagset.Usagef("--repair needs --mtbf, which makes nodes fail")
		}
	} else if c.Repair == 0 {
		return flagset.Usagef("--mtbf needs a --repair time above 0")
	}
	if len(c.Autoscale) == 0 {
		c.Scaling = sim.Scaling{}
		scalingFlags(new(sim.Scaling)).VisitAll(func(flag *pflag.Flag) {
			if flags.Changed(flag.Name) {
				err = flagset.Usagef("--%s needs --autoscale, which makes a kind of node scale itself", flag.Name)
			}
		})
	}
	return err
}
