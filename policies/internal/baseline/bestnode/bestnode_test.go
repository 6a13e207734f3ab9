package bestnode_test

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
)

// scenario gives nodes a, b, c and d the totals 0, 10, 20 and 30.
func scenario(arguments string, cpus int64, pods int) pt.Scenario {
	return pt.Scenario{
		Registry: builtin.Registry(),
		Config:   pt.With("{name: expr, arguments: {score: 10 * node.index}}", "{name: bestnode, arguments: {"+arguments+"}}"),
		Nodes:    pt.Fleet(pt.Times(4, pt.Size(cpus, 1000, 0))...),
		Jobs:     pt.Jobs(pt.Times(pods, pt.Size(1, 1, 0))...),
	}
}

func TestStrategies(t *testing.T) {
	for arguments, want := range map[string]string{
		"strategy: first-fit":                "aabbcc",
		"strategy: first-fit, within: 10":    "ccddaa",
		"strategy: round-robin":              "abcdab",
		"strategy: round-robin, within: 10":  "cdcdab",
		"strategy: fewest-pods":              "dcbadc",
		"strategy: random, within: 0":        "ddccbb",
		"strategy: power-of-two, within: 0":  "ddccbb",
		"strategy: power-of-two, within: 10": "dcdbca",
	} {
		if got := scenario(arguments, 2, 6).Placements(t); got != want {
			t.Errorf("%s: placed on %s, want %s", arguments, got, want)
		}
	}
}

func TestTwoChoicesSpreadBetterThanOne(t *testing.T) {
	gaps := func(strategy string) (sum int) {
		seen := map[string]bool{}
		for seed := range uint64(10) {
			s := scenario("strategy: "+strategy, 100, 100)
			s.Options.Seed = &seed
			placed := s.Placements(t)
			seen[placed] = true
			for _, node := range s.Nodes {
				sum += max(strings.Count(placed, node.Name)-25, 0)
			}
		}
		if len(seen) < 10 {
			t.Errorf("%s: 10 seeds gave %d results", strategy, len(seen))
		}
		return sum
	}
	if one, two := gaps("random"), gaps("power-of-two"); 2*two >= one || one > 150 {
		t.Errorf("pods above an even share: %d with random, %d with power-of-two", one, two)
	}
}

func TestFailedAttemptsLeaveNoTrace(t *testing.T) {
	for seed, strategy := range []string{"round-robin", "random", "power-of-two"} {
		s := pt.Busy(uint64(seed), builtin.Registry(), pt.With("name: nodeorder", "{name: bestnode, arguments: {within: 400, strategy: "+strategy+"}}"))
		s.Run(t)
		s.Options.Seed = new(uint64(7))
		s.Run(t)
	}
}

func TestMistakes(t *testing.T) {
	for arguments, want := range map[string]string{
		"strategy: best": `test:7: error: bestnode: strategy: "best" is not first-fit`,
		"within: -1":     "test:7: error: bestnode: within: must be 0 or more",
		"within: .nan":   "test:7: error: bestnode: within: must be 0 or more",
	} {
		_, err := builtin.Formats.Parse("test", []byte(scenario(arguments, 1, 0).Config), builtin.Registry()).Scheduler()
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
