package traces

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const (
	nodesCSV = `name,cpu,memory,nvidia.com/gpu,pods,labels,taints,join,leave
n1,32,128Gi,8,,"zone=a,pool=gpu",dedicated=ml:NoSchedule,,
n0,7.5,64Gi,,10,,,90s,2d
`
	jobsCSV = `job,submit,duration,queue,user,priority,role,replicas,min_available,cpu,memory,nvidia.com/gpu,node_selector,tolerations,preemptable,estimate
train,10,1h30m,vision,ann,5,ps,,,500m,1Gi,,,,,
early,0,0.25,,,,,,,0.5,1024Mi,0,,,,
train,10,1h30m,vision,ann,5,worker,4,2,8,32Gi,1,"zone in (a,b)","dedicated=ml:NoSchedule,spot",false,2h
`
)

func TestNodesCSV(t *testing.T) {
	wantEqual(t, "nodes", texts{fleet: nodesCSV}.mustLoad(t).Nodes, []sim.NodeSpec{{
		Name: "n1", Capacity: append(amounts(32, 128, 8), pods(110)),
		Labels: map[string]string{"zone": "a", "pool": "gpu", "kubernetes.io/hostname": "n1"},
		Taints: []corev1.Taint{{Key: "dedicated", Value: "ml", Effect: "NoSchedule"}},
	}, {
		Name: "n0", Capacity: append(amounts(7.5, 64, 0), pods(10)),
		Labels: map[string]string{"kubernetes.io/hostname": "n0"}, Join: 90 * sim.Second, Leave: 2 * sim.Day,
	}})
}

func TestJobsCSV(t *testing.T) {
	jobs := texts{trace: jobsCSV}.mustLoad(t).Jobs
	small, large := &sim.Template{Requests: amounts(0.5, 1, 0)}, jobs[1].Roles[1].Template
	wantEqual(t, "jobs", jobs, []sim.JobSpec{{
		Name: "early", Queue: "default", MinAvailable: 1,
		Roles: []sim.RoleSpec{{Name: "main", Replicas: 1, MinAvailable: 1, Duration: sim.Second / 4, Template: small}},
	}, {
		Name: "train", Queue: "vision", User: "ann", Submit: 10 * sim.Second, Priority: 5, MinAvailable: 3, Estimate: 2 * sim.Hour,
		Roles: []sim.RoleSpec{
			{Name: "ps", Replicas: 1, MinAvailable: 1, Duration: 90 * sim.Minute, Template: small, Priority: 5},
			{Name: "worker", Replicas: 4, MinAvailable: 2, Duration: 90 * sim.Minute, Template: large, Priority: 5, Unpreemptable: true},
		},
	}})
	wantEqual(t, "requests", large.Requests, amounts(8, 32, 1))
	wantEqual(t, "selector", large.Constraints.NodeSelector.String(), "zone in (a,b)")
	wantEqual(t, "tolerations", large.Constraints.Tolerations, []corev1.Toleration{
		{Key: "dedicated", Operator: "Equal", Value: "ml", Effect: "NoSchedule"}, {Key: "spot", Operator: "Exists"},
	})
	if jobs[0].Roles[0].Template != jobs[1].Roles[0].Template {
		t.Error("equal requests, spelt differently, do not share a template")
	}
}

func TestEqualConstraintsAreShared(t *testing.T) {
	jobs := texts{trace: "job,submit,duration,cpu,node_selector\na,0,1,1,\"x=1,y=2\"\nb,0,1,2,\"y = 2, x = 1\"\nc,0,1,2,x=1\n"}.mustLoad(t).Jobs
	of := func(i int) *sim.Constraints { return jobs[i].Roles[0].Template.Constraints }
	if of(0) != of(1) || of(1) == of(2) {
		t.Errorf("constraints %p %p %p, want the first two alike", of(0), of(1), of(2))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const header = "job,submit,duration,min_available,cpu,nvidia.com/gpu\n"
	const first, second = "a,2025-03-14 09:30:00,1500.5,1,0.5,1\n", "café,2025-03-15 00:00:00,60,1,2,\n"
	const rows = first + second
	const clean = header + rows
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := texts{trace: clean}.mustLoad(t).Jobs
	wantEqual(t, "submit", want[0].Submit, 1741944600*sim.Second)
	for name, text := range map[string]string{
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16":            utf16,
		"gzip":              zipped(clean),
		"CRLF":              replace("\n", "\r\n"),
		"CR":                replace("\n", "\r"),
		"no last newline":   strings.TrimSpace(clean),
		"semicolons":        replace(",", ";", ".5", ",5"),
		"grouped thousands": replace("1500.5", `"1,500.5"`),
		"tabs":              replace(",", "\t"),
		"spaces":            replace(",", " , "),
		"quotes":            replace("a,2025", `"a",2025`, ",60,", `, "60",`),
		"other case":        "JOB,Submit,Duration,Min Available,CPU,NVIDIA.COM/GPU\n" + rows,
		"empty rows":        "\n,,,,,\n" + replace("\n", "\n\n,,,,,\n"),
		"title":             "Jobs \"of March, by hand\n\n" + clean,
		"comment":           clean + "# the end, really\n",
		"code fence":        "```csv\n" + clean + "```\n",
		"two files joined":  replace("café", header+"café"),
		"pandas' index":     "," + header + "0," + first + "1," + second,
		"pandas' floats":    replace(",1,0.5,1", ",1.0,0.5,1.0"),
		"out of order":      header + second + first,
		"loose accent":      replace("é", "e\u0301"),
		"other dates":       replace("2025-03-14 09:30:00", "14.03.2025 09:30", "2025-03-15 00:00:00", "3/15/2025"),
		"zones":             replace("2025-03-14 09:30:00", "2025-03-14T10:30:00+01:00", "2025-03-15 00:00:00", "1741996800"),
	} {
		t.Run(name, func(t *testing.T) {
			in := texts{trace: text}.mustLoad(t)
			wantEqual(t, "jobs", in.Jobs, want)
			wantEqual(t, "warnings", in.Warnings, nil)
			wantEqual(t, "hash", in.Files[0].SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
		})
	}
}

func TestCodeFencesAreNotData(t *testing.T) {
	for _, files := range []texts{
		{fleet: "name,cpu\nn,1\n", trace: "job,submit,duration\nj,0,1\n"},
		{fleet: "sn,cpu_milli,memory_mib,gpu\nn,1000,1024,0\n", trace: swfSample},
		{fleet: scontrolSample, trace: sacctSample},
		{fleet: nodeManifest, trace: vcjob("j", oneTask(oneCPU))},
	} {
		want := files.mustLoad(t)
		for _, fence := range []string{"```", "~~~~"} {
			fenced := func(text string) string { return fence + "text\n" + text + "\n" + fence + "\n" }
			in := texts{fleet: fenced(files.fleet), trace: fenced(files.trace)}.mustLoad(t)
			wantEqual(t, "nodes", in.Nodes, want.Nodes)
			wantEqual(t, "jobs", in.Jobs, want.Jobs)
			wantText(t, fmt.Sprint(in.Files[0].Skipped), "Markdown code fences")
		}
	}
	texts{fleet: "```\n" + machineEvents}.wantError(t, "unknown format, starting with \"```\"")
	texts{fleet: "```\nname,cpu\nn,1\n```\nThanks\n"}.wantError(t, `fleet:5: "Thanks" is not a row of this table`)
}

func TestARowOfTotalsIsRefused(t *testing.T) {
	for _, files := range []texts{
		{fleet: "name,cpu\nn,1\nTotal,1\n"},
		{fleet: "sn,cpu_milli,memory_mib,gpu\nn,1000,1024,0\nTotal,1000,1024,0\n"},
		{trace: "name,cpu_milli,memory_mib,num_gpu\np,1000,1024,0\nTOTAL,1000,1024,0\n", defaultDuration: sim.Second},
	} {
		files.wantError(t, ":3: ", "a row of totals")
	}
}

func TestLongFileKeepsItsLineNumbers(t *testing.T) {
	var text strings.Builder
	text.WriteString("title\njob,submit,duration,note\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "j%d,%d,1,\"two\nlines\"\n", i*7%10_000, i)
	}
	wantEqual(t, "jobs", len(texts{trace: text.String()}.mustLoad(t).Jobs), 10_000)
	texts{trace: text.String() + "j77,11,1,\n"}.wantError(t, "trace:20003:", `already a job named "j77"`)
}

func TestBadTables(t *testing.T) {
	const jobs = "job,submit,duration,replicas,min_available,cpu,role\n"
	long := zipped(jobs + strings.Repeat("#\n", 100_000))
	for _, c := range []struct {
		texts
		want string
	}{
		{texts{trace: jobs + "a,0,-1,1,1,1,"}, `trace:2: column "duration" has "-1": must not be negative`},
		{texts{trace: jobs + "a,NaN,1,1,1,1,"}, `trace:2: column "submit" has "NaN": expected seconds`},
		{texts{trace: jobs + "a,1741944600000,1,1,1,1,"}, "at most 1000 years"},
		{texts{trace: jobs + "a,01/02/2025,1,1,1,1,"}, "the day or the month could come first"},
		{texts{trace: jobs + "a,0,\"1,500\",1,1,1,"}, "could be a decimal point or separate thousands"},
		{texts{trace: jobs + "a,0,1,1,1,9E,"}, `column "cpu" has "9E": the quantity is too large`},
		{texts{trace: jobs + "a,0,1,1,1,1e-999999999,"}, "expected a Kubernetes quantity"},
		{texts{trace: jobs + "a,0,1,2,3,1,"}, `column "min_available" has "3": expected at most the role's replicas`},
		{texts{trace: jobs + "a,0,1,1000001,,1,"}, "from 1 to 1000000"},
		{texts{trace: jobs + "a,0,1,1000000,,1,x\na,0,1,1,,1,y"}, "trace:3: a job may have at most 1000000 pods"},
		{texts{trace: jobs + "a,0,,1,1,1,"}, "--default-duration"},
		{texts{trace: jobs + "a,0,1,,,,\nb,0,1,,,,\na,5,1,,,,"}, `trace:4: there is already a job named "a"`},
		{texts{trace: jobs + "a,0,1,,,,x\na,5,1,,,,y"}, `trace:3: column "submit" has "5": expected the same`},
		{texts{trace: jobs + "a,2025-03-14,1,,,,\nb,60,1,,,,"}, "trace:3: this time counts from 0"},
		{texts{trace: jobs + "a,2025-03-14,1,,,,", fleet: "name,cpu,join\nn,1,0\nm,1,1h"}, "fleet:3: this time counts from 0"},
		{texts{trace: jobs + "a,0,1,1,1,1,x,y"}, "trace:2: the row has 8 cells and the header 7"},
		{texts{trace: jobs + "\"a,0,1\nb,0,1\n"}, "trace:2: cell 1:"},
		{texts{trace: jobs + "\"a" + strings.Repeat("x\n", limit.RowBytes)}, "trace:2: a row may have at most"},
		{texts{trace: jobs + strings.Repeat("x", 2*limit.RowBytes)}, "trace:2: a row may have at most"},
		{texts{trace: jobs + "caf\xe9,0,1,,,,"}, "save the file as UTF-8"},
		{texts{trace: jobs + "a\x1b[2J,0,1,,,,"}, `"a\x1b[2J": a name may not hold`},
		{texts{trace: long[:len(long)-20]}, "the gzip data is cut off"},
		{texts{trace: "job,submit,duration,replcias\n"}, `trace:1: unknown column "replcias"; did you mean "replicas"?`},
		{texts{trace: "job,submit,duration,cpu,gpu\n"}, `did you mean "nvidia.com/gpu"?`},
		{texts{trace: "job,submit,duration,Memory (GB)\n"}, `did you mean "memory"?`},
		{texts{trace: "job,submit,duration,cpu,CPU\n"}, `the column "cpu" twice`},
		{texts{trace: "submit,duration\n"}, `no column "job"`},
		{texts{trace: jobs}, "found no jobs"},
		{texts{trace: nodesCSV}, "which --fleet reads"},
		{texts{trace: "a b c\n"}, `unknown format, starting with "a b c"`},
		{texts{fleet: "name,cpu\nn,1\nn,2"}, `fleet:3: there is already a node named "n"`},
		{texts{fleet: "name,cpu\nn,1\nTotal,1"}, "row of totals"},
		{texts{fleet: "name,cpu,join,leave\nn,1,5,5"}, "expected a time after the node joins"},
		{texts{fleet: "name,cpu,taints\nn,1,spot"}, "with a key and an effect"},
		{texts{fleet: "name,cpu,labels\nn,1,a=b;c=d"}, "separate several with commas"},
	} {
		t.Run("", func(t *testing.T) { c.wantError(t, c.want) })
	}
}

func TestWarnings(t *testing.T) {
	in := texts{
		fleet:  "name,cpu,memory,nvidia.com/gpu\nn,1,64k,1\nm,1,64k,1\n",
		trace:  "job,submit,duration,queue,nvidia.com/gpus,node,cpu\na,45730,1,vison,1,x\nb,45731,1,vision,1,x,1\n",
		queues: "kind: Queue\nmetadata: {name: vision}\n",
	}.mustLoad(t)
	wantText(t, strings.Join(in.Warnings, "\n"),
		"fleet:2: memory is only 64000 bytes; give it a unit, such as Mi or Gi (and 1 more like it)",
		`trace:1: the column "node" is not one that Scoria knows`,
		`trace:2: the row ends before the column "cpu"`,
		"a spreadsheet's day numbers",
		`jobs ask for nvidia.com/gpus, which no node has; did you mean "nvidia.com/gpu"?`,
		`no file defines the queue "vison", so it has weight 1; did you mean "vision"?`)
}

func TestOpenb(t *testing.T) {
	in := texts{
		fleet: "sn,cpu_milli,memory_mib,gpu,model\nn,64000,262144,2,P100\n",
		trace: `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
ran,6000,12288,1,460,V100|P100|V100,LS,Running,100,500,130
waited,1000,1024,0,0,,BE,Pending,200,300,
`}.mustLoad(t)
	wantEqual(t, "capacity", in.Nodes[0].Capacity, append(amounts(64, 256, 2), pods(110)))
	wantEqual(t, "model", in.Nodes[0].Labels["nvidia.com/gpu.product"], "P100")
	role := in.Jobs[0].Roles[0]
	wantEqual(t, "times", []sim.Time{in.Jobs[0].Submit, role.Duration}, []sim.Time{100 * sim.Second, 370 * sim.Second})
	wantEqual(t, "requests", role.Template.Requests, amounts(6, 12, 1))
	wantEqual(t, "selector", role.Template.Constraints.NodeSelector.String(), "nvidia.com/gpu.product in (P100,V100)")
	wantEqual(t, "skipped", in.Files[1].Skipped, []Skip{{"never scheduled", 1}})

	untimed := texts{trace: "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,1000,1024,0,0\n"}
	untimed.wantError(t, "--default-duration")
	untimed.defaultDuration = sim.Hour
	wantEqual(t, "duration", untimed.mustLoad(t).Jobs[0].Roles[0].Duration, sim.Hour)
}

func TestJobsOfTwoFilesStayApart(t *testing.T) {
	_, err := Load(t.Context(), Sources{Trace: append(
		save(t, "first", "job,submit,duration,role\na,0,1,x\n"), save(t, "second", "job,submit,duration,role\na,0,1,y\n")...)})
	wantText(t, fmt.Sprint(err), `second:2: there is already a job named "a"`)
}

func TestLoadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, Sources{Trace: save(t, "trace", jobsCSV)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkLoad(b *testing.B) {
	const rows = 100_000
	var text strings.Builder
	text.WriteString("job,submit,duration,queue,replicas,cpu,memory,nvidia.com/gpu\n")
	for i := range rows {
		fmt.Fprintf(&text, "j%07d,%d,%d,team%d,%d,%d,%dMi,%d\n", i, i/3, i%5000, i%8, 1+i%2, 1+i%10, 1024*(1+i%7), i%2)
	}
	sources := Sources{Trace: save(b, "jobs.csv", text.String())}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(b.Context(), sources); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

func TestRowsThatRepeatAreEachWarnedOf(t *testing.T) {
	in := texts{trace: "job,submit,duration,memory\na,0,1,64k\nb,0,1,64k\nc,0,1,64k\n"}.mustLoad(t)
	wantText(t, strings.Join(in.Warnings, "\n"), "trace:2: memory is only 64000 bytes; give it a unit, such as Mi or Gi (and 2 more like it)")
}

func TestLikeRowsShareATemplateAmongThousandsThatDiffer(t *testing.T) {
	const kinds = 2500
	trace := "job,submit,duration,cpu,node_selector\n"
	for i := range 2 * kinds {
		trace += fmt.Sprintf("j%d,%d,1,1,rack=r%d\n", i, i, i%kinds)
	}
	w := must.Get(sim.NewWorld(nil, texts{trace: trace}.mustLoad(t).Jobs, nil))(t)
	if len(w.Shapes) != kinds || w.Classes != kinds {
		t.Fatalf("got %d shapes in %d classes, want %d", len(w.Shapes), w.Classes, kinds)
	}
	for j := range w.Jobs {
		if got, want := w.ShapeOf(j, 0).Constraints.NodeSelector.String(), fmt.Sprint("rack=r", j%kinds); got != want {
			t.Fatalf("job %d selects %s, want %s", j, got, want)
		}
	}
}
