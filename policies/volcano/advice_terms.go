package volcano

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/policies/config"
)

// A pull is a term that prefers full nodes, or empty ones.
type pull struct {
	term, key string
	weight    float64
	packs     bool
	set       bool
	line      int
	// resources lists those of CPU and memory that it looks at.
	resources []string
}

func (p pull) String() string {
	if p.set {
		return fmt.Sprintf("%s (weight %g)", p.term, p.weight)
	}
	return fmt.Sprintf("%s (weight %g by default)", p.term, p.weight)
}

// checkTerms finds terms that pull against each other on the same resource.
// Packing GPUs while spreading by CPU is a choice, and is left alone.
func (c *document) checkTerms() {
	var pulls []pull
	for _, name := range []string{"nodeorder", "binpack", strategyPlugin} {
		if p := c.plugin(name); p != nil && p.Open != nil && isOn(p.switches, "enableNodeOrder") {
			pulls = append(pulls, pullsOf(c.lastListed(p))...)
		}
	}
	for _, packer := range pulls {
		for _, spreader := range pulls {
			shared := slices.ContainsFunc(packer.resources, func(r string) bool { return slices.Contains(spreader.resources, r) })
			if packer.packs && !spreader.packs && shared {
				c.reportPull(packer, spreader)
			}
		}
	}
}

func (c *document) reportPull(packer, spreader pull) {
	conflict := fmt.Sprintf("%s prefers full nodes and %s empty ones, so they pull against each other", packer, spreader)
	if packer.term == "binpack" && spreader.term == "leastrequested" && packer.weight == 1 && spreader.weight == 1 {
		c.Report(config.Note, packer.line, "%s, as in Volcano's stock configuration", conflict)
		return
	}
	meant, other, aim := packer, spreader, "pack"
	if spreader.set && (!packer.set || spreader.weight > packer.weight) {
		meant, other, aim = spreader, packer, "spread"
	}
	c.Report(config.Warning, meant.line, "%s; to %s, set %s: 0", conflict, aim, other.key)
}

func pullsOf(p *plugin) []pull {
	a, both := p.arguments, []string{"cpu", "memory"}
	var pulls []pull
	add := func(term, key string, packs bool, resources []string) {
		if weight := a.Number(key); weight != 0 {
			pulls = append(pulls, pull{term, key, weight, packs == (weight > 0), a.IsSet(key), a.At.Get(key).Line, resources})
		}
	}
	switch p.name {
	case "nodeorder":
		add("leastrequested", "leastrequested.weight", false, both)
		add("mostrequested", "mostrequested.weight", true, both)
	case "binpack":
		add(p.name, "binpack.weight", true, slices.DeleteFunc(both, func(r string) bool { return a.Number("binpack."+r) == 0 }))
	case strategyPlugin:
		if a.Number(strategyWeight) < 0 {
			break // checkValues reports that.
		}
		byType := map[bool][]string{}
		for _, s := range strategies(a) {
			byType[s.packs()] = append(byType[s.packs()], s.resource)
		}
		add(p.name, strategyWeight, true, byType[true])
		add(p.name, strategyWeight, false, byType[false])
	}
	return pulls
}
