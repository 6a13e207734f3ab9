package config_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// A toy is a second scheduler's document, which is not YAML: one line, "Age=N".
type toy struct {
	config.Document
	age int
}

var toyFormat = config.Format{
	Name:       "Toy",
	Recognizes: func(text string) bool { return strings.Contains(text, "Age=") },
	Recipes:    fstest.MapFS{"recipes/toy.conf": {Data: []byte("# By age.\nAge=1\n")}},
	Parse: func(s *config.Source) config.Document {
		var t toy
		_, age, _ := strings.Cut(s.Text, "Age=")
		if _, err := fmt.Sscanf(age, "%d", &t.age); err != nil {
			s.Report(config.Error, 1, "Age must be a number")
		}
		return t
	},
}

func (toy) Deployable() bool       { return true }
func (toy) Outline() []config.Line { return nil }

func (t toy) Settings() []config.Setting {
	return []config.Setting{{Owner: "priority", Argument: "Age", Value: fmt.Sprint(t.age), Set: true}}
}

func (t toy) Find(string) ([]config.Setting, string) { return t.Settings(), "" }

func (toy) Edit(_ config.Setting, value any) (string, error) {
	return fmt.Sprintf("Age=%v\n", value), nil
}

func (toy) Advise(s *config.Source, w *sim.World) {
	s.Report(config.Warning, 1, "%d nodes", len(w.Nodes))
}

func TestASecondFormat(t *testing.T) {
	formats, registry := append(config.Formats{toyFormat}, builtin.Formats...), builtin.Registry()
	load := func(name string) *config.Config {
		c, err := formats.Load(name, registry)
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	c := load("toy")
	changed, err := c.With("Age", "7")
	if err != nil {
		t.Fatal(err)
	}
	advice, _ := c.Check(nil, nil, nil)
	_, refusal := formats.Parse("f", []byte("\ufeffAge=old\r\n"), registry).Scheduler()
	_, wrongKind := c.With("Age", "old")
	for _, test := range [][2]string{
		{fmt.Sprint(config.Differences(c, changed)), "[priority.Age: 1 → 7]"},
		{fmt.Sprint(config.Differences(c, load(""))[0]), "actions: (none) → enqueue, allocate, backfill"},
		{fmt.Sprint(advice, c.Findings), "[toy:1: warning: 0 nodes] []"},
		{fmt.Sprint(refusal), "f:1: error: Age must be a number"},
		{fmt.Sprint(wrongKind), `Age must be a whole number, not "old"`},
		{formats.Catalog(registry), strings.Replace(builtin.Formats.Catalog(registry), "\nkube-scheduler", "\nToy configurations, ready for a cluster:\n  toy  By age.\n\nkube-scheduler", 1)},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}
