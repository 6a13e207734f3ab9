package traces

import (
	"fmt"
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

func TestMappedRolesWithOrWithoutAHeader(t *testing.T) {
	const header = "job_name,task_name,inst_num,start_time,end_time,plan_cpu,plan_gpu\n"
	const rows = "aa01,worker,4.0,1000.0,4600.0,400.0,50.0\naa01,ps,2.0,1000.0,4600.0,600.0,\n"
	const numbers = "job=1,role=2,replicas=3,submit=4,start=4,end=5,cpu=6:0.01,gpu=7:0.01"
	for name, c := range map[string]struct{ trace, fields string }{
		"names":              {header + rows, "job=job_name,role=task_name,replicas=inst_num,submit=start_time,start=start_time,end=end_time,cpu=plan_cpu:0.01,gpu=plan_gpu:0.01"},
		"no header":          {rows, numbers},
		"numbers and header": {header + rows, numbers},
		"title, semicolons":  {"Tasks;;;;;;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(rows), numbers},
		"pandas' header":     {"0,1,2,3,4,5,6\n" + rows, "job=0,role=1,replicas=2,submit=3,start=3,end=4,cpu=5:0.01,gpu=6:0.01"},
	} {
		in := mustLoad(t, Sources{Trace: save(t, "trace", c.trace), Map: []string{c.fields}})
		wantEqual(t, name, jobLines(in), []string{"aa01 default/ at 1000, 4×[cpu 4000 gpu 500] for 3600, 2×[cpu 6000] for 3600"})
		wantEqual(t, name, []string{in.Jobs[0].Roles[0].Name, in.Jobs[0].Roles[1].Name}, []string{"worker", "ps"})
		wantEqual(t, "gaps", in.Files[0].Gaps, nil)
	}
	wantFailure(t, Sources{Trace: save(t, "trace", rows), Map: []string{"submit=start_time,duration=end_time"}}, "by its number")
	wantFailure(t, Sources{Trace: save(t, "trace", rows), Map: []string{"job=1,submit=4,duration=5"}}, "trace:2:", "map role")
	wantFailure(t, Sources{Trace: save(t, "trace", rows), Map: []string{"submit=4,duration=9"}}, "no row with 9 cells")
	wantFailure(t, Sources{Trace: save(t, "trace", rows), Map: []string{numbers, "queue=2"}}, "trace:2:", "the same as in the earlier row")
}

func TestMappedRolesKeepTheirOwnTimes(t *testing.T) {
	in := mustLoad(t, Sources{
		Trace: save(t, "trace", "a,eval,100,400,,1\nb,x,0,0,1000,1\na,work,10,30,90,2\n"),
		Map:   []string{"job=1,role=2,submit=3,start=4,end=5,cpu=6"},
	})
	wantEqual(t, "job", jobLines(in)[1], "a default/ at 10, 1×[cpu 1000] for 600, 1×[cpu 2000] for 60, waited 20, cut off")
	gap := in.Files[0].Gaps[0]
	wantEqual(t, "gap", []string{string(gap.Kind), gap.What}, []string{"unmodelled", "roles of a job that start at different times"})
}

func TestMappedModelsPrioritiesAndConstants(t *testing.T) {
	sources := Sources{
		Fleet:    save(t, "fleet", "host,card,cards\nsmall,Tesla T4,1\nbig,A100,8\n"),
		FleetMap: []string{"name=host,model=card,gpu=cards,cpu==64"},
		Trace:    save(t, "trace", "id,at,card,cards,class\nx,0,Tesla T4,1,HP\ny,0,V100|A100,1,Spot\nz,0,CPU,0,\n"),
		Mapping:  save(t, "mapping", "jobs:\n  queue: =research\n  priority: class:HP=10/Spot=-1\n")[0],
		Map:      []string{"job=id,submit=at,model=card,gpu=cards,cpu==2,duration==01:00:00"},
	}
	in := mustLoad(t, sources)
	x, y, z := in.Jobs[0], in.Jobs[1], in.Jobs[2]
	selector := func(job sim.JobSpec) string { return job.Roles[0].Template.Constraints.NodeSelector.String() }
	wantEqual(t, "constants", jobLines(in)[0], "x research/ at 0, 1×[cpu 2000 gpu 1000] for 3600")
	wantEqual(t, "capacity", in.Nodes[0].Capacity, append(amounts(64, 0, 1), pods(110)))
	wantEqual(t, "priorities", []int32{x.Priority, y.Priority, z.Priority}, []int32{10, -1, 0})
	wantEqual(t, "models", []string{selector(x), selector(y)}, []string{"nvidia.com/gpu.product in (Tesla-T4)", "nvidia.com/gpu.product in (A100,V100)"})
	wantEqual(t, "a job with no GPU", z.Roles[0].Template.Constraints, nil)
	wantEqual(t, "warnings", in.Warnings, nil)

	with := func(change string) Sources {
		changed := sources
		changed.Map = []string{sources.Map[0], change}
		return changed
	}
	wantText(t, mustLoad(t, with("model==H100")).Warnings[0], `no node has the GPU model "H100"; the fleet has A100, Tesla-T4`)
	wantFailure(t, with("priority=class"), "trace:2:", "--map priority=class:high=10/")
	wantFailure(t, with("priority=class:HP=1"), `trace:3: column "class" has "Spot"`)
	wantFailure(t, with("priority=class:HP"), "one whole number for each name")
	sources.FleetMap = append(sources.FleetMap, "model=")
	wantFailure(t, sources, "add --fleet-map model=COLUMN")
}

func TestMappedDates(t *testing.T) {
	for unit, written := range map[string]string{"unix": "315565200", "unix-ms": "315565200000", "spreadsheet": "29221.375"} {
		in := mustLoad(t, Sources{Trace: save(t, "trace", "at,secs\n"+written+",1\n"), Map: []string{"duration=secs,submit=at:" + unit}})
		wantEqual(t, unit, in.Jobs[0].Submit, 315565200*sim.Second) // 1980-01-01 09:00
		wantEqual(t, unit+" is dated", in.Dated, true)
	}
	in := mustLoad(t, Sources{Trace: save(t, "trace", "a,b\n20250331,20250401\n"), Map: []string{"submit=a,start=a,end=b"}})
	wantEqual(t, "from one compact date to the next", in.Jobs[0].Roles[0].Duration, sim.Day)
	wantFailure(t, Sources{Trace: save(t, "trace", "at,secs\n1.74194E+12,1\n"), Map: []string{"duration=secs,submit=at:ms"}}, "has rounded")
}

func TestOnlySkippedWorkThatTookRoomIsAGap(t *testing.T) {
	account := func(in *Inputs) (gaps []string) {
		for _, gap := range in.Files[0].Gaps {
			gaps = append(gaps, fmt.Sprintf("%s: %s, %d", gap.Kind, gap.What, gap.Jobs))
		}
		return gaps
	}
	const rows = "id,gpus,created,started,ended\na,1,,,500\nb,2,100,130,900\nc,1,200,,300\nd,1,200,300,250\ne,1,,,\n"
	fields := []string{"job=id,gpu=gpus,submit=created,start=started,end=ended"}
	in := mustLoad(t, Sources{Trace: save(t, "trace", rows), Map: fields})
	wantEqual(t, "jobs", jobLines(in), []string{"b default/ at 100, 1×[gpu 2000] for 770, waited 30"})
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"with no submit time", 2}, {"never started", 1}, {"ending before they start", 1}})
	wantEqual(t, "gaps", account(in), []string{"left out: no submit time, 2", "left out: an end before the start, 1"})
	wantFailure(t, Sources{Trace: save(t, "trace", rows+"Total,6,,,\n"), Map: fields}, "trace:7:", "a row of totals")

	in = texts{trace: "name,cpu_milli,memory_mib,num_gpu,creation_time,scheduled_time,deletion_time\nran,1,1,0,0,0,9\nwaited,1,1,0,0,,9\nold,1,1,0,,0,9\n"}.mustLoad(t)
	wantEqual(t, "openb's gaps", account(in), []string{"left out: no creation time, 1"})
}
