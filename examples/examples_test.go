package examples

import (
	"encoding/csv"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// buildOutside builds the programs in a module of their own, as a user would,
// and returns the folder that holds them.
func buildOutside(t *testing.T) string {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	const scoria = "github.com/scoria-sim/scoria"
	module, bin := t.TempDir(), t.TempDir()
	// With Scoria's own requirements, the build needs no network.
	requirements := strings.Replace(read(t, "../go.mod"), "module "+scoria, "module example.com/mine", 1)
	err = errors.Join(
		os.CopyFS(module, os.DirFS(".")),
		os.WriteFile(filepath.Join(module, "go.mod"), []byte(requirements), 0o600),
		os.WriteFile(filepath.Join(module, "go.sum"), []byte(read(t, "../go.sum")), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"mod", "edit", "-require", scoria + "@v0.0.0", "-replace", scoria + "=" + root},
		{"build", "-ldflags", "-s -w", "-o", bin, "./plugin", "./wrapper", "./action", "./library", "./speed", "./testdata/promised"},
	} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = module
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
	return bin
}

func TestExamplesFromAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds six programs")
	}
	bin := buildOutside(t)
	output := func(program string, args ...string) string {
		out, err := exec.CommandContext(t.Context(), filepath.Join(bin, program), args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s %s: %v\n%s", program, args, err, out)
		}
		return string(out)
	}
	// Each placement is the job's initial, the node and the start. The big job
	// takes every node, and is left out.
	for _, test := range []struct{ program, config, want, term string }{
		{"plugin", "wrapper/scheduler.conf", "s:a1@0 s:b1@0 t:a2@0 t:b2@0 t:a1@0 t:b1@0 l:a2@2", `leastrequested +nodeorder +1 +default`},
		{"plugin", "plugin/scheduler.conf", "s:a1@0 s:a2@0 t:b1@0 t:b2@0 t:b1@0 t:b2@0 l:a1@2", `samerack +samerack +5 +set`},
		{"wrapper", "wrapper/scheduler.conf", "s:b1@0 s:a2@0 t:b2@0 t:b1@0 t:a2@0 t:b2@0 l:a1@2", `least-but-spot +nodeorder +2 +given`},
		{"action", "action/scheduler.conf", "s:a1@0 s:b1@0 t:a2@0 t:b2@0 t:a1@0 t:b1@0 l:a1@7200", `skips +inorder +set +0`},
		{"plugin", "expr.conf", "s:a2@0 s:a2@0 t:a1@0 t:a1@0 t:b1@0 t:b2@0 l:a1@2", `rack-a +rack-a +0.4 +set`},
		{"plugin", "bestnode.conf", "s:a1@0 s:a1@0 t:b1@0 t:b1@0 t:a2@0 t:a2@0 l:b2@2", `within +bestnode +set +30`},
	} {
		if checked := output(test.program, "check", test.config); !regexp.MustCompile(test.term).MatchString(checked) {
			t.Errorf("check %s does not show %s:\n%s", test.config, test.term, checked)
		}
		out := filepath.Join(t.TempDir(), "out")
		output(test.program, "run", "--fleet", "nodes.csv", "--trace", "jobs.csv", "--config", test.config, "--strict", "--out", out)
		rows, err := csv.NewReader(strings.NewReader(output(test.program, "show", out, "placements", "--format", "csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		var placements []string
		for _, row := range rows[1:] {
			if !strings.HasPrefix(row[0], "big") {
				placements = append(placements, row[0][:1]+":"+row[1]+"@"+row[2])
			}
		}
		if got := strings.Join(placements, " "); got != test.want {
			t.Errorf("%s with %s:\n got %s\nwant %s", test.program, test.config, got, test.want)
		}
	}

	saved := filepath.Join(t.TempDir(), "out")
	printed := output("library", "nodes.csv", "jobs.csv", saved)
	command := output("action", "run", "--fleet", "nodes.csv", "--trace", "jobs.csv", "--config", "fcfs", "--load", "1.5")
	if !strings.HasPrefix(printed, command) || !strings.Contains(printed, "better on deadline.missed") {
		t.Errorf("the library prints\n%s\nand the command\n%s", printed, command)
	}
	if summary := output("action", "show", saved, "summary", "--format", "csv"); !strings.HasSuffix(summary, "deadline.missed,1\n") {
		t.Errorf("the library saves\n%s", summary)
	}

	crowded := t.TempDir()
	for name, text := range map[string]string{
		"node.csv": "name,cpu\nn,2\n", "pair.csv": "job,submit,duration,cpu,replicas\npair,0,10m,1,2\n",
		"crowding.conf": "actions: allocate\ntiers:\n- plugins:\n  - name: crowding\n",
	} {
		if err := os.WriteFile(filepath.Join(crowded, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	slowed := output("speed", "run", "--fleet", crowded+"/node.csv", "--trace", crowded+"/pair.csv", "--config", crowded+"/crowding.conf")
	if !strings.Contains(slowed, "over 11m,") {
		t.Errorf("a neighbour should cost a tenth:\n%s", slowed)
	}

	idle := filepath.Join(t.TempDir(), "idle.csv")
	if err := os.WriteFile(idle, []byte("job,submit,duration,cpu\nidle,0,60,0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(t.TempDir(), "out")
	output("action", "run", "--fleet", "nodes.csv", "--trace", idle, "--config", "action/scheduler.conf", "--out", out)
	if placed := output("action", "show", out, "placements", "--format", "csv"); !strings.Contains(placed, "completed") {
		t.Errorf("the example action strands a job that requests nothing:\n%s", placed)
	}
}

func TestThePluginExampleIsShort(t *testing.T) {
	if lines := strings.Count(read(t, "plugin/main.go"), "\n"); lines >= 60 {
		t.Errorf("it has %d lines", lines)
	}
}

func TestTheManualQuotesTheExamples(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var all string
	for _, pattern := range []string{"*.conf", "*/*.conf", "*/main.go"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			all += read(t, file)
		}
	}
	blocks := regexp.MustCompile("(?s)```(?:go|yaml)\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/plugins.md"), -1)
	if len(blocks) < 5 {
		t.Fatalf("found %d examples", len(blocks))
	}
	for _, block := range blocks {
		if !strings.Contains(words(all), words(block[1])) {
			t.Errorf("no example has\n%s", block[1])
		}
	}
}
