package config

import (
	"testing"

	"github.com/scoria-sim/scoria/policies"
)

func TestRecipesAreValidYAML(t *testing.T) {
	for _, r := range Recipes() {
		c := Parse(r.Name, []byte(r.Text), policies.Registry{})
		if c.Worst() != Note || len(c.plugins()) < 8 {
			t.Errorf("%s: %v", r.Name, c.Findings)
		}
	}
}
