package traces

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const (
	machineEvents = `0,5,0,x=,0.5,0.25
1000000,6,0,x=,,
2000000,6,2,x=,1,1
3000000,5,1,x=,0.5,0.25
4000000,5,0,x=,0.5,0.25
5000000,5,2,x=,1,1
6000000,6,1,x=,1,1
`
	firstTaskEvents = `0,,1,0,,0,u=,0,9,0.125,0.5,0,0
0,,1,0,5,1,u=,0,9,0.125,0.5,0,0
0,2,2,0,,0,u=,0,0,,,,
0,,2,0,5,1,u=,0,0,,,,
601000000,,3,0,,0,v=,0,0,0.01,0,0,0
602000000,,4,0,,0,v=,0,0,0.01,0,0,0
`
	laterTaskEvents = `603000000,,3,0,5,1,v=,0,0,0.01,0,0,0
604000000,,4,0,,5,v=,0,0,0.01,0,0,0
610000000,,3,0,5,2,v=,0,0,0.01,0,0,0
610000000,,3,0,,0,v=,0,0,0.01,0,0,0
611000000,,3,0,,7,v=,0,0,0.02,0,0,0
615000000,,3,0,5,1,v=,0,0,0.02,0,0,0
620000000,,3,0,5,4,v=,0,0,0.02,0,0,0
700000000,,5,0,,0,v=,0,0,0.01,0,0,0
9223372036854775807,,1,0,5,5,u=,0,9,0.125,0.5,0,0
`
)

func googleFolder(t *testing.T, taskParts ...string) string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{"machine_events/part-0.csv": machineEvents, "task_events/README": "not a part"}
	for i, text := range taskParts {
		files["task_events/part-"+string(rune('0'+i))+".csv.gz"] = zipped(text)
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestGoogleFolder(t *testing.T) {
	in := mustLoad(t, Sources{Trace: []string{googleFolder(t, firstTaskEvents, laterTaskEvents)}})
	wantEqual(t, "jobs", jobLines(in), []string{
		"1-0 default/u= at 0, 1×[cpu 12500 memory 53687091200] for 700, cut off",
		"3-0 default/v= at 601, 1×[cpu 1000] for 7, waited 2",
		"3-0~2 default/v= at 610, 1×[cpu 2000] for 5, waited 5",
	})
	wantEqual(t, "priority", in.Jobs[0].Roles[0].Priority, 9)
	wantEqual(t, "capacity", in.Nodes[0].Capacity[:2], amounts(50, 25, 0))
	wantEqual(t, "presence of 5", in.Nodes[0].Presence(), []sim.Span{{End: 3 * sim.Second}, {Start: 4 * sim.Second, End: sim.Never}})
	wantEqual(t, "presence of 6", in.Nodes[1].Presence(), []sim.Span{{Start: sim.Second, End: 6 * sim.Second}})
	wantEqual(t, "used", []int{in.Files[0].Used, in.Files[1].Used, in.Files[2].Used}, []int{6, 3, 5})
	wantEqual(t, "skipped", in.Files[1].Skipped, []Skip{{"events of tasks with no request", 2}, {"events of tasks that did not start", 1}})
	wantRoundTrip(t, in)
}

func TestBadGoogleFiles(t *testing.T) {
	wantFailure(t, Sources{Trace: []string{googleFolder(t, laterTaskEvents, firstTaskEvents)}}, "part-1.csv.gz:1:", "in order of time")
	wantFailure(t, Sources{Trace: []string{t.TempDir()}}, "a folder with no files named part-*")
	texts{trace: firstTaskEvents + "700000000,,3,0\n"}.wantError(t, "trace:7: an event has 13 cells, and this one has 4")
	texts{trace: firstTaskEvents + "700000000,,3,0,5,1,v=,0,0,7,0,0,0\n"}.wantError(t, `trace:7: column 10 has "7"`)
}

func TestGoogleBelowAHeader(t *testing.T) {
	want := texts{fleet: machineEvents, trace: firstTaskEvents}.mustLoad(t)
	for _, heading := range []string{"#time,missing,job\n", "# part 0\n\nTime,missing info,job ID\n"} {
		in := texts{fleet: heading + machineEvents, trace: heading + firstTaskEvents}.mustLoad(t)
		wantEqual(t, "nodes", in.Nodes, want.Nodes)
		wantEqual(t, "jobs", in.Jobs, want.Jobs)
	}
}

func TestGoogleGaps(t *testing.T) {
	in := texts{trace: firstTaskEvents + "603000000,,3,0,5,1,v=,0,0,0.01,0,0,1\n"}.mustLoad(t)
	wantEqual(t, "gaps", gapLines(in), []string{
		"left out: tasks with no request, 1 from line 4", "unmodelled: keeping a job's tasks on different machines, 1 from line 7",
	})
}
