package slurm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// FuzzConfiguration asks that whatever loads can be run, and resolves to the same settings.
func FuzzConfiguration(f *testing.F) {
	paths, _ := filepath.Glob("../internal/slurm/testdata/*/*/slurm.conf")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(string(text))
	}
	world, err := sim.NewWorld(policytest.Zoned("ab"), policytest.Jobs(policytest.Size(1, 1, 0), policytest.Size(2, 1, 0)), nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := builtin.Formats.Parse("f", []byte("ClusterName=f\n"+text), builtin.Registry())
		c.PrintInEffect(&strings.Builder{})
		c.FindingsFor(world)
		scheduler, err := c.Scheduler()
		if err != nil {
			return
		}
		if _, err := sim.Run(t.Context(), world, scheduler, sim.Options{}); err != nil {
			t.Error(err)
		}
		if again := builtin.Formats.Parse("f", []byte(c.Resolved()), builtin.Registry()); len(again.Settings()) != len(c.Settings()) {
			t.Errorf("resolved, the settings %v become %v, with %v", c.Settings(), again.Settings(), again.Findings)
		}
	})
}
