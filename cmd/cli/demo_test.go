package cli

import (
	"errors"
	"os"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

func TestTheDemoReplacesOnlyAnUntouchedDemo(t *testing.T) {
	mine := func(path string) func() error {
		return func() error { return os.WriteFile(path, []byte("mine"), 0o666) }
	}
	again, beside := outputFlags{demoFolder, true}, outputFlags{demoFolder + "-2", false}
	for name, c := range map[string]struct {
		demo   bool
		change func() error
		want   outputFlags
	}{
		"untouched, with its report": {true, mine(demoFolder + "/" + folder.Report), again},
		"an edited example":          {true, mine(demoFolder + "/" + scenario.ExampleFleet), beside},
		"another file":               {true, mine(demoFolder + "/notes.txt"), beside},
		"another study":              {false, func() error { return nil }, beside},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			draft, err := folder.Create(demoFolder, false)
			if err != nil {
				t.Fatal(err)
			}
			defer draft.Close()
			earlier := experiment.Study{Design: experiment.Design{Kind: experiment.Compare, Source: scenario.Source{Demo: c.demo}}}
			if err := errors.Join(draft.WriteFile(scenario.ExampleFleet, []byte("ours")), earlier.Save(t.Context(), draft), c.change()); err != nil {
				t.Fatal(err)
			}
			if got := demoOutput(outputFlags{}); got != c.want {
				t.Errorf("the demo goes to %v, want %v", got, c.want)
			}
		})
	}
}
