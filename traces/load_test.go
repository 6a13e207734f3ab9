package traces

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestAFileThatGivesNothingIsRefused(t *testing.T) {
	jobs := save(t, "jobs", jobsCSV)
	for contents, want := range map[string]string{
		"apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {name: finetune}\n": "RayJob",
		"kind: Queue\nmetadata: {name: a}\n":                                "which --queues reads",
		"job,submit,duration\n":                                             "leave it out of --trace",
	} {
		wantFailure(t, Sources{Trace: slices.Concat(jobs, save(t, "other", contents))}, "other: found no jobs", want)
	}
	wantFailure(t, Sources{Fleet: slices.Concat(save(t, "nodes", nodesCSV), save(t, "other", "name,cpu\n"))}, "other: found no nodes")
}

func TestFilesThatServeOthersNeedNoJobs(t *testing.T) {
	classes := save(t, "classes", "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: high}\nvalue: 7\nglobalDefault: true\n")
	in := mustLoad(t, Sources{Trace: slices.Concat(classes, save(t, "job", vcjob("j", oneTask(oneCPU))))})
	wantEqual(t, "priority", in.Jobs[0].Priority, 7)

	folder := t.TempDir()
	for name, contents := range map[string]string{"part-0": "job,submit,duration\n", "part-1": jobsCSV} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, "jobs beside an empty part", len(mustLoad(t, Sources{Trace: []string{folder}}).Jobs), 2)
}

func TestTheDefaultDurationIsAGapOfEachJobThatGetsIt(t *testing.T) {
	for name, c := range map[string]struct{ trace, fields string }{
		"jobs.csv": {"job,submit,duration,role\na,0,,x\nb,0,5,x\nc,0,,x\na,0,,y\n", ""},
		"openb":    {"name,cpu_milli,memory_mib,num_gpu\np,1,1024,0\nq,1,1024,0\n", ""},
		"mapped":   {"at,secs,n\n0,,1\n0,5,1\n0,,1\n", "submit=at,duration=secs,cpu=n"},
	} {
		sources := Sources{Trace: save(t, "trace", c.trace), Map: []string{c.fields}, DefaultDuration: sim.Hour}
		gaps := mustLoad(t, sources).Files[0].Gaps
		if len(gaps) != 1 || gaps[0].Kind != Assumed || gaps[0].Jobs != 2 || gaps[0].First != sources.Trace[0]+":2" {
			t.Errorf("%s has the gaps %+v, want 2 jobs assumed from line 2", name, gaps)
		}
		sources.IgnoreTimes = true
		wantEqual(t, name+" with no need of times", mustLoad(t, sources).Files[0].Gaps, nil)
	}
}

func TestOnlyUnixTimesAreDated(t *testing.T) {
	for submits, want := range map[[2]string]bool{
		{"60", "110000000"}: false, {"110000000", "120000000"}: false, {"0", "1741944600"}: false,
		{"1741944600", "1741944601"}: true, {"1980-01-01", "1980-01-02"}: true,
	} {
		in := texts{trace: "job,submit,duration\na," + submits[0] + ",1\nb," + submits[1] + ",1\n"}.mustLoad(t)
		wantEqual(t, submits[0]+" and "+submits[1], in.Dated, want)
	}
}
