package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scoria": func() {
		registry := builtin.Registry()
		registry.Plugins = append(registry.Plugins, policies.Plugin{Name: "dawdle", New: policies.Fixed(dawdle)}, stall())
		Main(registry)
	}})
}

// dawdle is a plugin that keeps a run going until a script ends it. It creates
// the file "started" once the run is under way.
func dawdle(*sim.Session) sim.Hooks {
	if err := os.WriteFile("started", nil, 0o666); err != nil {
		panic(err)
	}
	return sim.Hooks{BeginCycle: func() { time.Sleep(100 * time.Microsecond) }}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			root, err := filepath.Abs(checkout)
			env.Setenv("CHECKOUT", root)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await, "manyjobs": manyJobs},
	})
}

// await FILE waits for a file to appear, and removes it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); os.Remove(ts.MkAbs(args[0])) != nil; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s never appeared", args[0])
		}
	}
}

// manyjobs FILE writes a trace that takes dawdle some seconds.
func manyJobs(ts *testscript.TestScript, _ bool, args []string) {
	trace := []byte("job,submit,duration,cpu\n")
	for i := range 30_000 {
		trace = fmt.Appendf(trace, "j%d,%d,1,1\n", i, 2*i)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), trace, 0o666))
}

func TestEveryHelpHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Example == "" || cmd.Short == "" {
			t.Errorf("%s lacks an example or a description", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(newRoot(policies.Registry{}))
}

func TestNoExampleOverwritesAnInput(t *testing.T) {
	var examples strings.Builder
	for _, cmd := range newRoot(policies.Registry{}).Commands() {
		examples.WriteString(cmd.Example + "\n")
	}
	outputs := regexp.MustCompile(`> (\S+)`).FindAllStringSubmatch(examples.String(), -1)
	if len(outputs) == 0 {
		t.Fatal("no example writes a file")
	}
	for _, output := range outputs {
		if input := regexp.MustCompile(`--(fleet|trace|queues|config) ` + regexp.QuoteMeta(output[1]) + `\s`).FindString(examples.String()); input != "" {
			t.Errorf("an example overwrites the file of %s", input)
		}
	}
}

func TestCommandsChooseTheirExitCode(t *testing.T) {
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true, RunE: func(*cobra.Command, []string) error { return console.ExitCode(7) }}
	root.SetArgs([]string{})
	if code := console.Execute(t.Context(), root); code != 7 {
		t.Errorf("exit code %d, want 7", code)
	}
}
