package traces

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const (
	ownTable = `id,created,began,ended,cores,ram,gpus,hosts,team
a,1000,3000,63000,300,2,0,2,ads
b,2000,4000,,100,1,12,,
c,3000,,,100,1,1,1,ads
`
	ownFields = "job=id,submit=created:ms,start=began:ms,end=ended:ms,cpu=cores:0.01,memory=ram:Ki,gpu=gpus,nodes=hosts,queue=team"
)

func TestMappedColumns(t *testing.T) {
	in := mustLoad(t, Sources{
		Trace: save(t, "trace", ownTable), Map: []string{ownFields},
		Fleet:    save(t, "fleet", "kind;n;GPU count;RAM;type\nbig;2;8;1,5;Tesla V100\n"),
		Mapping:  save(t, "mapping", "nodes:\n  name: kind\n  count: n\n  gpu: GPU count\n  memory: RAM:Mi\n")[0],
		FleetMap: []string{"memory=RAM:Gi", "model=type"},
	})
	wantEqual(t, "jobs", jobLines(in), []string{
		"a ads/ at 1, 1×[cpu 2000 memory 1024] for 60, 1×[cpu 1000 memory 1024] for 60, waited 2",
		"b default/ at 2, 2×[cpu 500 memory 512 gpu 6000] for 59, waited 2, cut off",
	})
	wantEqual(t, "node", []string{in.Nodes[1].Name, in.Nodes[1].Labels["nvidia.com/gpu.product"]}, []string{"big-1", "Tesla-V100"})
	wantEqual(t, "capacity", in.Nodes[1].Capacity, append(amounts(0, 1.5, 8), pods(110)))
	wantEqual(t, "formats", []string{in.Files[0].Format, in.Files[1].Format}, []string{"mapping", "table"})
	wantEqual(t, "skipped", in.Files[2].Skipped, []Skip{{"never started", 1}})

	in = mustLoad(t, Sources{Trace: save(t, "trace", "t,len,n,cpu,c\n5,1.5,3,1,2\n"), Map: []string{"submit=t,duration=len:h,replicas=n,example.com/x=c"}})
	wantEqual(t, "replicas", jobLines(in), []string{"1 default/ at 5, 3×[example.com/x 2000] for 5400"})
	wantText(t, in.Warnings[0], `"cpu" is not mapped`, "--map cpu=cpu")
}

func TestShippedMappings(t *testing.T) {
	const times = "1970-01-01 08:00:10+08:00,1970-01-01 00:00:15,1970-01-01 00:01:15,65,5\n"
	for _, c := range []struct{ text, change, format, want string }{
		{"job_id,user,vc,gpu_num,cpu_num,node_num,submit_time,start_time,end_time,duration,queue\n1,u,vcA,16,4,2," + times,
			"", "helios", "1 vcA/u at 10, 2×[cpu 2000 gpu 8000] for 60, waited 5"},
		{"job_id,user,type,gpu_num,cpu_num,node_num,submit_time,start_time,end_time,duration,queue\n1,u,SFT,8,4,1," + times,
			"cpu=", "acme", "1 SFT/u at 10, 1×[gpu 8000] for 60, waited 5"},
		{"job_id,user,num_gpu,submit_time,duration\n1,vc,2,10,60\n", "", "philly", "1 vc/vc at 10, 1×[gpu 2000] for 60"},
		{"JobID|Account|Submit|ElapsedRaw|NCPUS\n1|lab|10|60|1\n", "queue=Account", "sacct", "1 lab/ at 10, 1×[cpu 1000] for 60"},
	} {
		in := mustLoad(t, Sources{Trace: save(t, "trace", c.text), Map: []string{c.change}})
		wantEqual(t, c.format, []string{in.Files[0].Format, jobLines(in)[0]}, []string{c.format, c.want})
	}
}

func TestBadMappings(t *testing.T) {
	trace := save(t, "trace", ownTable)
	for fields, want := range map[string]string{
		"sumbit=created":                       `did you mean "submit"?`,
		"submit":                               "expected FIELD=COLUMN",
		"submit=created:fortnights":            "unknown unit",
		"submit=created,memory=ram:GB":         "unknown unit",
		"submit=created":                       "map duration, or both start and end",
		"submit=craeted,duration=began":        `trace:1: submit is mapped to "craeted", which the header lacks; did you mean "created"?`,
		"submit=created,duration=ended":        `trace:3: column "ended" is empty`,
		"submit=team:s,duration=began":         `trace:2: column "team" has "ads"`,
		"duration=began":                       "unknown format",
		ownFields + ",replicas=hosts":          "but not both",
		"submit=created:100000w,duration=gpus": "unknown unit",
	} {
		wantFailure(t, Sources{Trace: trace, Map: []string{fields}}, want)
	}
	wantFailure(t, Sources{Trace: save(t, "trace", jobsCSV), Map: []string{"queue=role"}}, "whose columns are fixed")
	wantFailure(t, Sources{Trace: trace, TraceFormat: "slurm"}, "not one of", "sacct")
	wantFailure(t, Sources{Trace: trace, TraceFormat: "swf"}, "trace:1: field 1")
	wantFailure(t, Sources{Mapping: save(t, "mapping", "jobs:\n  job: id\n  cpus: cores\n")[0]}, "mapping:3:", `did you mean "cpu"?`)
	wantFailure(t, Sources{Mapping: save(t, "mapping", "job: id\n")[0]}, `expected "jobs:" or "nodes:"`)
}

func columnarFiles(t testing.TB) (files []string) {
	t.Helper()
	for _, name := range []string{"jobs.arrow", "jobs.parquet"} {
		contents, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, string(contents))
	}
	return files
}

func TestArrowAndParquetReadAsCSVDoes(t *testing.T) {
	want := texts{trace: `job,submit,duration,queue,replicas,priority,cpu,memory,estimate,preemptable
a,2025-03-14 09:30:00,90,ads,2,-1,100m,3Gi,120.5,true
b,2025-03-14 09:30:01.5,0.25,,,0,2,1Gi,,false
c,2025-03-14 09:31:00,1h,ads,,7,4,,,
`}.mustLoad(t)
	for _, file := range columnarFiles(t) {
		for _, stored := range []string{file, zipped(file)} {
			in := texts{trace: stored}.mustLoad(t)
			wantEqual(t, "jobs", in.Jobs, want.Jobs)
			wantEqual(t, "warnings", in.Warnings, nil)
		}
		in := mustLoad(t, Sources{Trace: save(t, "trace", file), Map: []string{"submit=submit,duration=cpu:h,memory=memory"}})
		wantEqual(t, "mapped", in.Jobs[2].Roles[0].Duration, 4*sim.Hour)
		texts{trace: file[:len(file)-20]}.wantError(t, "damaged or cut off")
	}
}

func TestDamagedArrowSchemaTakesNoMemory(t *testing.T) {
	file := columnarFiles(t)[0]
	// The footer's count of columns, made 2,130,706,443.
	footer := strings.LastIndex(file, "\xff\xff\xff\xff\x00\x00\x00\x00")
	at := footer + strings.Index(file[footer:], "\x0b\x00\x00\x00") + 3
	texts{trace: file[:at] + "\x7f" + file[at+1:]}.wantError(t, "impossible counts")
}
