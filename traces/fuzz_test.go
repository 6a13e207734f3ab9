package traces

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// wantValid checks that the engine takes whatever a reader accepts.
func wantValid(t *testing.T, in *Inputs) {
	t.Helper()
	if _, err := sim.NewWorld(in.Nodes, in.Jobs, in.Queues, in.Speeds...); err != nil {
		t.Error(err)
	}
}

func FuzzTables(f *testing.F) {
	f.Add(nodesCSV)
	f.Add(jobsCSV)
	f.Add("title\njob;submit;duration\na;14.03.2025;1,5\n")
	f.Add("name,cpu_milli,memory_mib,num_gpu,gpu_spec,creation_time,deletion_time,scheduled_time\np,1,1,1,A|B,0,2,1\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, files := range []texts{{fleet: text}, {trace: text}} {
			if in, err := files.load(t); err == nil && len(in.Files) > 0 && in.Files[0].Format != "kubernetes" {
				wantValid(t, in)
				wantRoundTrip(t, in)
			}
		}
	})
}

func FuzzManifests(f *testing.F) {
	f.Add(nodeManifest)
	f.Add(vcjob("j", "minAvailable: 1, "+oneTask(oneCPU)))
	f.Add(dumpedGroup("", "minMember: 1, minTaskMember: {main: 1}") + dumpedPod("p", inGroup, 0, 1, 2))
	f.Add("items:\n- &q {kind: Queue, metadata: {name: a}}\n- {<<: *q, metadata: {name: b}, spec: {parent: a}}\n")
	f.Add(`{"kind": "QueueList", "items": [{"metadata": {"name": "a"}, "spec": {"deserved": {"cpu": "1e3"}}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, files := range []texts{{fleet: text}, {trace: text, defaultDuration: sim.Hour}, {queues: text}} {
			if in, err := files.load(t); err == nil {
				wantValid(t, in)
			}
		}
	})
}

func FuzzGenerate(f *testing.F) {
	f.Add("nodes: [{name: n, resources: {cpu: 1}}]\nteams: [{name: t, users: 2, mix: {s: 1}}]\n" + oneShape)
	f.Add("arrivals: {daily: 1, weekend: 0}\nshapes: [{name: s, replicas: [1, 2], duration: {distribution: pareto, min: 1m}}]")
	f.Fuzz(func(t *testing.T, text string) {
		if in, err := Generate("fuzz", []byte("span: 2d\njobs: 20\n"+text), 1); err == nil {
			wantValid(t, in)
		}
	})
}

// fuzzFormat changes samples of a format, which it reads as a fleet and as a trace.
func fuzzFormat(f *testing.F, samples ...string) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, files := range []texts{{fleet: text}, {trace: text}, {queues: text}, {fleet: scontrolSample, trace: text}} {
			if in, err := files.load(t); err == nil {
				wantValid(t, in)
			}
		}
	})
}

func FuzzSWF(f *testing.F) { fuzzFormat(f, swfSample) }
func FuzzSlurm(f *testing.F) {
	fuzzFormat(f, sacctSample, scontrolSample, "Account|ParentName|User|Share|GrpTRES\nroot|||1|\na|root||2|cpu=4\na||u|parent|\n",
		"Name|Priority|UsageFactor|MaxWall\nhigh|5|2|1-00:00:00\n", "ClusterName=a\nNodeName=n[1-2] CPUs=2 Gres=gpu:1\nPartitionName=p Nodes=ALL\n")
}
func FuzzGoogle(f *testing.F)   { fuzzFormat(f, firstTaskEvents+laterTaskEvents, machineEvents) }
func FuzzColumnar(f *testing.F) { fuzzFormat(f, columnarFiles(f)...) }

func FuzzMapping(f *testing.F) {
	f.Add(ownTable, ownFields, "jobs: {wait: began:m}")
	f.Fuzz(func(t *testing.T, text, fields, file string) {
		sources := Sources{Trace: save(t, "trace", text), Map: []string{fields}, Mapping: strings.Join(save(t, "mapping", file), "")}
		if in, err := Load(t.Context(), sources); err == nil {
			wantValid(t, in)
		}
	})
}
