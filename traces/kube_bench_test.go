package traces

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// writeBusyRecording records a month on 1,000 nodes. Two fifths of the pods are in PodGroups of
// 8, one fifth each in Volcano Jobs of 8 and in batch Jobs of 4, and the rest stand alone.
func writeBusyRecording(tb testing.TB, dir string, pods int) {
	w, err := recording.Create(dir, recording.Origin{Source: recording.Watch})
	if err != nil {
		tb.Fatal(err)
	}
	const start = 1_750_000_000 * sim.Second
	w.Mark = recording.Mark{Start: start, End: start + 31*sim.Day, Cursors: map[string]recording.Cursor{recording.GroupKind: {Version: "1"}, recording.JobKind: {Version: "1"}}}
	for n := range 1000 {
		w.Put(recording.Entry{Kind: recording.NodeKind, UID: fmt.Sprint(n), Object: fmt.Appendf(nil,
			`{"apiVersion":"v1","kind":"Node","metadata":{"name":"node-%d","uid":"%[1]d"},"status":{"allocatable":{"cpu":"96","memory":"768Gi","nvidia.com/gpu":"8","pods":"110"}}}`, n)})
	}
	random := rand.New(rand.NewPCG(1, 2))
	uid := func() string { return fmt.Sprintf("%016x-%016x", random.Uint64(), random.Uint64()) }
	for made, job := 0, 0; made < pods; job++ {
		// Of 13 jobs, which have 40 pods, two are PodGroups, one a Volcano Job and two batch Jobs.
		kind := [13]string{recording.GroupKind, recording.GroupKind, recording.JobKind, "Job.batch", "Job.batch"}[job%13]
		size := map[string]int{recording.GroupKind: 8, recording.JobKind: 8, "Job.batch": 4, "": 1}[kind]
		team, name, id := random.IntN(10), fmt.Sprintf("job-%x", random.Uint64()), uid()
		at := start + 30*sim.Day/sim.Time(pods)*sim.Time(made)
		spec := fmt.Sprintf(`{"containers":[{"image":"registry.example.com/team-%d/trainer:v1","resources":{"requests":{"cpu":"%d","memory":"32Gi","nvidia.com/gpu":"1"}}}],`+
			`"priority":0,"schedulerName":"volcano","tolerations":[{"effect":"NoExecute","key":"node.kubernetes.io/not-ready","operator":"Exists"}]}`, team, 1+random.IntN(8))
		meta := fmt.Sprintf(`"metadata":{"creationTimestamp":%q,"name":%q,"namespace":"team-%d","uid":%q}`, time.UnixMicro(int64(at)).UTC().Format(time.RFC3339), name, team, id)
		for i := range size {
			bound := at + sim.Time(random.IntN(60_000))*1000
			pod := recording.Pod{
				Namespace: fmt.Sprint("team-", team), Name: fmt.Sprintf("%s-worker-%d", name, i), Labels: map[string]string{"app": "trainer", "run": name}, Spec: w.Spec([]byte(spec)),
				Node: fmt.Sprint("node-", random.IntN(1000)), Bound: bound, Ended: bound + sim.Time(random.IntN(7_200_000))*1000, Outcome: recording.Succeeded,
			}
			switch kind {
			case recording.GroupKind:
				pod.Annotations = map[string]string{"scheduling.k8s.io/group-name": name}
			case recording.JobKind:
				pod.Annotations = map[string]string{"scheduling.k8s.io/group-name": name + "-" + id, "volcano.sh/job-name": name, "volcano.sh/task-spec": "worker"}
				pod.Owners = []metav1.OwnerReference{{APIVersion: "batch.volcano.sh/v1alpha1", Kind: "Job", Name: name, UID: types.UID(id)}}
			case "Job.batch":
				pod.Labels["batch.kubernetes.io/job-name"] = name
				pod.Owners = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: types.UID(id)}}
			}
			w.Put(recording.Entry{Kind: recording.PodKind, UID: uid(), Since: at, Until: pod.Ended + sim.Minute, Pod: pod})
		}
		if object := map[string]string{
			recording.GroupKind: `{"apiVersion":"scheduling.volcano.sh/v1beta1","kind":"PodGroup",` + meta + `,"spec":{"minMember":8,"queue":"default"}}`,
			recording.JobKind:   `{"apiVersion":"batch.volcano.sh/v1alpha1","kind":"Job",` + meta + `,"spec":{"minAvailable":8,"tasks":[{"name":"worker","replicas":8,"template":{"spec":` + spec + `}}]}}`,
			"Job.batch":         `{"apiVersion":"batch/v1","kind":"Job",` + meta + `,"spec":{"suspend":false}}`,
		}[kind]; object != "" {
			w.Put(recording.Entry{Kind: kind, UID: id, Since: at, Until: at + 3*sim.Hour, Object: []byte(object)})
		}
		// A watch would commit each pod three or four times, so its parts are smaller than these.
		made += size
		if job%3000 == 0 {
			if err := w.Commit(); err != nil {
				tb.Fatal(err)
			}
		}
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
}

// peakMemory samples what the runtime holds of the system's memory, until it is called again.
func peakMemory() func() uint64 {
	debug.FreeOSMemory()
	stop, peak := make(chan bool), uint64(0)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-stop:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	}()
	return func() uint64 { stop <- true; return peak }
}

// BENCH_DIR, if set, keeps a benchmark's input, so that the command can be timed on it too.
func benchInput(b *testing.B, name string, write func(path string)) string {
	dir := os.Getenv("BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		write(path)
	}
	runtime.GC()
	return path
}

func BenchmarkRecordingOfAMillionPods(b *testing.B) {
	const pods = 1_000_000
	path := benchInput(b, "recording", func(path string) { writeBusyRecording(b, path, pods) })
	peak := peakMemory()
	for b.Loop() {
		in, err := Load(b.Context(), Sources{Trace: []string{path}})
		if err != nil {
			b.Fatal(err)
		}
		read := 0
		for _, job := range in.Jobs {
			for _, role := range job.Roles {
				read += int(role.Replicas)
			}
		}
		if read != pods {
			b.Fatalf("read %d pods", read)
		}
	}
	b.ReportMetric(float64(peak())/(1<<20), "peak-MiB")
}

// BenchmarkKubectlJSON reads 20,000 copies of a finished pod, indented as kubectl does.
func BenchmarkKubectlJSON(b *testing.B) {
	path := benchInput(b, "pods.json", func(path string) {
		sample, err := os.ReadFile("testdata/pod.json")
		var pod, list bytes.Buffer
		if err == nil {
			err = json.Indent(&pod, bytes.TrimSpace(sample), "        ", "    ")
		}
		out := bufio.NewWriter(&list)
		fmt.Fprint(out, "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ")
		for i := range 20_000 {
			if i > 0 {
				fmt.Fprint(out, ",\n        ")
			}
			fmt.Fprint(out, strings.ReplaceAll(pod.String(), "NUMBER", fmt.Sprint(i)))
		}
		fmt.Fprint(out, "\n    ],\n    \"kind\": \"List\"\n}\n")
		if err != nil || out.Flush() != nil || os.WriteFile(path, list.Bytes(), 0o666) != nil {
			b.Fatal("cannot write the dump", err)
		}
	})
	info, _ := os.Stat(path)
	b.SetBytes(info.Size())
	for b.Loop() {
		if in, err := Load(b.Context(), Sources{Trace: []string{path}}); err != nil || len(in.Jobs) != 20_000 {
			b.Fatal(err)
		}
	}
}
