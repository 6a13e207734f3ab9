package step_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/step"
	"github.com/scoria-sim/scoria/traces"
)

const (
	fleet = "name,cpu,labels\na,4,rack=x\nb,4,rack=y\n"
	jobs  = "job,submit,duration,cpu,replicas,node_selector\npair,0,10,3,2,\npicky,0,5,1,1,rack=y\n"
)

// converse runs the jobs with the given lines as the program's, and returns the answers.
func converse(t *testing.T, jobs, choices string) (*sim.Record, []string, error) {
	t.Helper()
	file := func(name, text string) []string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return []string{path}
	}
	w := must.Get(scenario.Load(t.Context(), scenario.Source{Sources: traces.Sources{Fleet: file("nodes.csv", fleet), Trace: file("jobs.csv", jobs)}}))(t)
	var out bytes.Buffer
	program := step.Connect(strings.NewReader(choices), &out)
	base := must.Get(builtin.Formats.Load("fcfs", builtin.Registry()))(t)
	run := scenario.Run{Workload: w, Config: must.Get(program.Configure("mine", base, builtin.Registry()))(t)}
	record, err := run.Simulate(t.Context(), nil)
	return record, strings.Split(strings.TrimSpace(out.String()), "\n"), err
}

const (
	wait = `{"do":"wait"}` + "\n"
	// finish starts both jobs, and waits until they have ended.
	finish = `{"do":"start","job":0}` + "\n" + `{"do":"start","job":1}` + "\n" + wait + wait + wait
)

func TestAWrongChoiceIsRefusedAndChangesNothing(t *testing.T) {
	_, clean, _ := converse(t, jobs, finish)
	for line, want := range map[string]string{
		`start 0`:                                     "want one choice on each line",
		`{"do":"wait"} {"do":"wait"}`:                 "want one choice on each line",
		`[1]`:                                         "want one choice on each line",
		`{"do":"begin"}`:                              `do is "begin", and must be one of candidates,`,
		`{"do":"start"}`:                              "start needs the field job",
		`{"do":"start","job":"pair"}`:                 "job cannot be this string",
		`{"do":"start","job":0,"nodes":[0]}`:          `unknown field "nodes"`,
		`{"do":"start","job":0,"until":5}`:            "start does not take the field until",
		`{"do":"start","job":7}`:                      "no job has the id 7",
		`{"do":"start","job":0,"on":[0,2]}`:           "no node has the id 2: they go from 0 to 1",
		`{"do":"start","job":0,"on":[0],"among":[0]}`: "not both",
		`{"do":"start","job":0,"on":[0]}`:             "job pair cannot start: it was given 1 node, one for each pod, which is less than its minimum",
		`{"do":"start","job":0,"on":[]}`:              "less than its minimum",
		`{"do":"start","job":0,"on":[0,1,1]}`:         "only 2 of its pods wait",
		`{"do":"start","job":0,"on":[0,0]}`:           "node a has too little cpu free: 1, where it asks for 3",
		`{"do":"start","job":0,"among":[1]}`:          "node b has too little cpu free",
		`{"do":"start","job":0,"among":[]}`:           "no node was given",
		`{"do":"start","job":1,"on":[0]}`:             "node a is rejected by predicates",
		`{"do":"candidates","job":1,"role":1}`:        "job picky has no pod in role 1",
		`{"do":"wait","until":0}`:                     "must be an instant after 0",
		`{"do":"wait","until":1e300}`:                 "that the clock can count to",
	} {
		_, answers, err := converse(t, jobs, line+"\n"+finish)
		var refusal struct{ Error string }
		if err != nil || json.Unmarshal([]byte(answers[2]), &refusal) != nil || !strings.Contains(refusal.Error, want) {
			t.Errorf("%s: got %s, %v; want %q", line, answers[2], err, want)
		} else if got, want := strings.Join(answers[3:], "\n"), strings.Join(clean[2:], "\n"); got != want {
			t.Errorf("after %s:\n%s\nwant\n%s", line, got, want)
		}
	}
}

func TestChoicesAsUsersSaveThem(t *testing.T) {
	_, clean, _ := converse(t, jobs, finish)
	for _, saved := range []string{"\ufeff" + finish, strings.ReplaceAll(finish, "\n", " \r\n\r\n"), strings.TrimSpace(finish)} {
		if _, got, err := converse(t, jobs, saved); err != nil || strings.Join(got, "") != strings.Join(clean, "") {
			t.Errorf("%q: %v\n%s", saved, err, got)
		}
	}
}

func TestTheRunEndsWithItsChoices(t *testing.T) {
	for choices, want := range map[string]string{
		"":                          "the choices ended before the run did",
		strings.Repeat("1", 17<<20): "longer than the limit of 16 MiB",
	} {
		if _, _, err := converse(t, jobs, choices); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATimerStopsAnIdleCluster(t *testing.T) {
	record, _, err := converse(t, jobs, `{"do":"wait","until":2.5}`+"\n"+finish)
	if err != nil || record.Jobs[0].Start.Seconds() != 2.5 || record.Jobs[1].End.Seconds() != 7.5 {
		t.Errorf("%+v, %v", record, err)
	}
}

func TestATimerLapsesIfNothingCouldEverStart(t *testing.T) {
	record, _, err := converse(t, "job,submit,duration,cpu\nhuge,0,10,5\n", `{"do":"wait","until":60}`)
	if err != nil || record.Jobs[0].Blocker.Cause != sim.TooLarge {
		t.Errorf("%+v, %v", record, err)
	}
}

func TestAJobThatIsNeverChosenSaysSo(t *testing.T) {
	record, _, err := converse(t, jobs, wait)
	if err != nil || record.Jobs[0].Blocker.String() != "passed over: the program chose not to start it (step)" {
		t.Errorf("%+v, %v", record.Jobs[0].Blocker, err)
	}
}
