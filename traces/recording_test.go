package traces

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

const recordingStart = 1_750_000_000 * sim.Second

// second counts from the start of a test's recording, which lasts for 10,000. 0 stands for never.
func second(n sim.Time) sim.Time {
	if n == 0 {
		return 0
	}
	return recordingStart + n*sim.Second
}

// A tape writes a recording in which each call of cut ends a part.
type tape struct {
	*testing.T
	*recording.Writer
	dir string
}

func newTape(t *testing.T) *tape {
	x := &tape{T: t, dir: t.TempDir()}
	x.open()
	x.Mark = recording.Mark{Start: recordingStart, End: second(10_000), Cursors: map[string]recording.Cursor{recording.GroupKind: {Version: "1"}, recording.JobKind: {Version: "1"}}}
	x.node("a", -100, 0, "")
	return x
}

func (x *tape) open() {
	var err error
	if x.Writer, err = recording.Create(x.dir, recording.Origin{Source: recording.Watch}); err != nil {
		x.Fatal(err)
	}
}

func (x *tape) cut() {
	if err := x.Close(); err != nil {
		x.Fatal(err)
	}
	x.open()
}

func (x *tape) load() *Inputs {
	x.Helper()
	err := x.Close()
	var in *Inputs
	if err == nil {
		in, err = Load(x.Context(), Sources{Trace: []string{x.dir}})
	}
	if err == nil {
		_, err = sim.NewWorld(in.Nodes, in.Jobs, in.Queues)
	}
	if err != nil {
		x.Fatal(err)
	}
	return in
}

func (x *tape) object(kind, version, name, uid string, since, until sim.Time, rest string) {
	plain, group, _ := strings.Cut(kind, ".")
	x.Put(recording.Entry{Kind: kind, UID: uid, Since: second(since), Until: second(until), Object: fmt.Appendf(nil,
		`{"apiVersion":%q,"kind":%q,"metadata":{"name":%q,"namespace":"default","uid":%q},%s}`, strings.TrimPrefix(group+"/"+version, "/"), plain, name, uid, rest)})
}

func (x *tape) node(name string, since, until sim.Time, spec string) {
	x.object(recording.NodeKind, "v1", name, name, since, until, `"spec":{`+spec+`},"status":{"allocatable":{"cpu":"8","pods":"110"}}`)
}

// pod is deleted as it ends. Its times are when it is created, is bound and ends.
func (x *tape) pod(name, node string, times [3]sim.Time, edits ...func(*recording.Pod)) {
	pod := recording.Pod{
		Namespace: "default", Name: name, Node: node, Bound: second(times[1]), Ended: second(times[2]),
		Spec: x.Spec([]byte(`{"containers":[{"resources":{"requests":{"cpu":"1"}}}],"schedulerName":"volcano"}`)),
	}
	for _, edit := range edits {
		edit(&pod)
	}
	x.Put(recording.Entry{Kind: recording.PodKind, UID: fmt.Sprint(name, times[0]), Since: second(times[0]), Until: pod.Ended, Pod: pod})
}

func ofGroup(p *recording.Pod) {
	p.Annotations = map[string]string{"scheduling.k8s.io/group-name": "g"}
}

// wantRecorded takes each job's submit, recorded wait and its pods' run times, in seconds.
func wantRecorded(t *testing.T, in *Inputs, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, job := range in.Jobs {
		got[job.Name] = fmt.Sprintf("%.0f", (job.Submit - recordingStart).Seconds())
		if job.HasRecordedWait {
			got[job.Name] += fmt.Sprint(" waits ", job.RecordedWait.Seconds())
		}
		if job.Underway {
			got[job.Name] += " underway"
		}
		for _, role := range job.Roles {
			for _, pod := range role.Pods {
				got[job.Name] += fmt.Sprint(", ", pod.Duration.Seconds(), " on ", pod.Node)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestARecordingBeginsWithWhatWasThere(t *testing.T) {
	x := newTape(t)
	x.pod("over", "a", [3]sim.Time{-900, -800, -700})
	x.pod("running", "a", [3]sim.Time{-90_000, -80_000, 50})
	x.pod("z-older", "a", [3]sim.Time{-60, 50, 150})
	x.pod("a-newer", "a", [3]sim.Time{-30, 150, 0})
	x.pod("given-up", "", [3]sim.Time{10, 0, 20})
	x.pod("later", "a", [3]sim.Time{200, 205, 305})
	in := x.load()
	wantRecorded(t, in, map[string]string{"running": "-1 underway, 51 on a", "z-older": "-0, 100 on a", "a-newer": "-0, 9850 on a", "later": "200 waits 5, 100 on a"})
	if in.Jobs[1].Name != "z-older" || !in.Jobs[2].CutOff {
		t.Errorf("got %+v", in.Jobs)
	}
}

func TestTheClustersClockMayBeAhead(t *testing.T) {
	x := newTape(t)
	x.pod("last", "a", [3]sim.Time{10_001, 10_002, 0})
	wantRecorded(t, x.load(), map[string]string{"last": "10001 waits 1, 0 on a"})
}

func TestAGangIsWholeThoughItsPodsAreInSeveralParts(t *testing.T) {
	x := newTape(t)
	group := func(uid string, since, until sim.Time) {
		x.object(recording.GroupKind, "v1beta1", "g", uid, since, until, `"spec":{"minMember":2}`)
	}
	x.pod("g-0", "a", [3]sim.Time{10, 20, 120}, ofGroup)
	x.pod("g-1", "a", [3]sim.Time{10, 20, 0}, ofGroup)
	x.cut()
	group("first", 10, 130) // its second pod is slow to go
	x.cut()
	x.pod("g-1", "a", [3]sim.Time{10, 20, 220}, ofGroup)
	x.pod("g-0", "a", [3]sim.Time{500, 530, 540}, ofGroup)
	x.pod("g-1", "a", [3]sim.Time{500, 530, 550}, ofGroup)
	group("second", 500, 0)
	wantRecorded(t, x.load(), map[string]string{"g": "10 waits 10, 100 on a, 200 on a", "g~2": "500 waits 30, 10 on a, 20 on a"})
}

func TestRecordedNodesComeAndGo(t *testing.T) {
	x := newTape(t)
	x.node("b", 100, 160, `"taints":[{"key":"starting","effect":"NoSchedule"}]`)
	x.node("b", 160, 3000, "")
	x.node("b", 3000, 4000, `"unschedulable":true`)
	x.node("b", 4000, 5000, "")
	x.node("b", 6000, 9000, "") // it is made again
	x.node("gone-before", -100, -50, "")
	x.pod("drained", "b", [3]sim.Time{2000, 2000, 3500})
	for i, times := range [][3]sim.Time{{-50, -50, 5000}, {5000, 5001, 0}} {
		x.pod(fmt.Sprint("logs-", i), "a", times, func(p *recording.Pod) { p.Owners = []metav1.OwnerReference{{Kind: "DaemonSet", Name: "logs"}} })
	}
	in := x.load()
	want := []sim.Span{{Start: second(160), End: second(3500)}, {Start: second(4000), End: second(5000)}, {Start: second(6000), End: second(9000)}}
	if len(in.Nodes) != 2 || !slices.Equal(in.Nodes[1].Presence(), want) || in.Nodes[1].Taints != nil || in.Nodes[1].Cordoned {
		t.Errorf("got %+v", in.Nodes)
	}
	if a := in.Nodes[0]; fmt.Sprint(a.Reserved) != "[{cpu 1000} {pods 1}]" || a.Join != 0 || a.Leave != 0 || len(in.Jobs) != 1 {
		t.Errorf("a is %+v, with %d jobs", a, len(in.Jobs))
	}
}

func TestALabelCountsThoughItsSelectorComesLater(t *testing.T) {
	x := newTape(t)
	for _, app := range []string{"web", "db"} {
		x.pod(app, "a", [3]sim.Time{10, 10, 90}, func(p *recording.Pod) { p.Labels = map[string]string{"app": app} })
	}
	x.cut()
	x.pod("shy", "a", [3]sim.Time{20, 90, 100}, func(p *recording.Pod) {
		p.Spec = x.Spec([]byte(`{"containers":[{}],"affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[{"topologyKey":"zone","labelSelector":{"matchLabels":{"app":"db"}}}]}}}`))
	})
	jobs := x.load().Jobs
	if db, web := jobs[0].Roles[0].Template.Constraints, jobs[1].Roles[0].Template.Constraints; db.Labels["app"] != "db" || web.Labels != nil {
		t.Errorf("db has %v and web %v", db.Labels, web.Labels)
	}
}

func TestTheRecordersMemoryFollowsTheLiveObjects(t *testing.T) {
	x := newTape(t)
	for i := range 40_000 {
		x.pod(fmt.Sprint("p", i), "a", [3]sim.Time{1, 2, 3})
		if i%10_000 == 0 && x.Commit() != nil {
			t.Fatal("cannot commit")
		}
	}
	journal, err := os.ReadFile(filepath.Join(x.dir, recording.JournalFile))
	if lines := strings.Count(string(journal), "\n"); err != nil || lines > 10 || len(x.Live(recording.PodKind)) > 0 {
		t.Errorf("the journal has %d lines: %v", lines, err)
	}
	if jobs := len(x.load().Jobs); jobs != 40_000 {
		t.Errorf("got %d jobs", jobs)
	}
}

func TestADamagedRecordingIsRefused(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, with, 1) }
	}
	for _, c := range []struct {
		file string
		edit func(string) string
		want string
	}{
		{recording.JournalFile, replace(`"format":1`, `"format":2`), "has the format 2"},
		{recording.JournalFile, replace(`"kind":"Node"`, `"kind":Node`), "recording.jsonl:2: the recording is damaged"},
		{recording.JournalFile, func(text string) string { return text[:len(text)-9] }, "nothing in it yet"},
		{"part-000001.jsonl.gz", func(text string) string { return text[:len(text)/2] }, "not the part that the journal lists"},
	} {
		x := newTape(t)
		x.pod("p", "a", [3]sim.Time{1, 2, 3})
		x.load()
		text, _ := os.ReadFile(filepath.Join(x.dir, c.file))
		_ = os.WriteFile(filepath.Join(x.dir, c.file), []byte(c.edit(string(text))), 0o600)
		if _, err := Load(t.Context(), Sources{Trace: []string{x.dir}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDumpsAreMergedByUID(t *testing.T) {
	pod := func(name, uid string, version int, created, state string) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":%q,"uid":%q,"resourceVersion":"%d","creationTimestamp":"2025-03-01T%s:00Z"},`+
			`"spec":{"nodeName":"n","schedulerName":"volcano","containers":[{}]},"status":{"startTime":"2025-03-01T%[4]s:00Z",%s}}`+"\n", name, uid, version, created, state)
	}
	const running, done = `"phase":"Running"`, `"phase":"Succeeded","containerStatuses":[{"state":{"terminated":{"finishedAt":"2025-03-01T10:30:00Z"}}}]`
	cluster := func(version, size int) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"n","uid":"n","resourceVersion":"%d"},"status":{"allocatable":{"cpu":"%d"}}}
{"apiVersion":"scheduling.volcano.sh/v1beta1","kind":"Queue","metadata":{"name":"q","uid":"q","resourceVersion":"%[1]d"},"spec":{"weight":%[2]d}}
{"apiVersion":"scheduling.k8s.io/v1","kind":"PriorityClass","metadata":{"name":"c","uid":"c"},"value":1}`, version, size)
	}
	first := save(t, "ten.json", pod("ends", "1", 1, "09:00", running)+pod("web-0", "2", 2, "09:30", running)+pod("stays", "3", 3, "10:00", running)+cluster(4, 4))
	later := save(t, "eleven.json", pod("ends", "1", 5, "09:00", done)+pod("web-0", "4", 6, "11:00", running)+pod("stays", "3", 3, "10:00", running)+cluster(7, 8))
	for _, files := range [][]string{slices.Concat(first, later), slices.Concat(later, first)} {
		in, err := Load(t.Context(), Sources{Fleet: files, Queues: files, Trace: files})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, job := range in.Jobs {
			got = append(got, fmt.Sprint(strings.TrimSuffix(job.Name, "~2"), " ", job.Length()/sim.Minute, " ", job.CutOff))
		}
		// The first web-0 went between 10:00 and 11:00.
		if want := []string{"ends 90 false", "web-0 60 false", "stays 60 true", "web-0 0 true"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if len(in.Nodes) != 1 || in.Nodes[0].Capacity[0].Value != 8000 || len(in.Queues) != 1 || in.Queues[0].Weight != 8 {
			t.Errorf("got %+v and %+v", in.Nodes, in.Queues)
		}
	}
}

func TestAListMayHaveAnyNumberOfLines(t *testing.T) {
	item := `{"kind":"Node","metadata":{"name":"n%d"},"status":{"allocatable":{"cpu":"1"}}` + strings.Repeat("\n", 2<<20) + "}"
	if in := (texts{fleet: fmt.Sprintf(`{"apiVersion":"v1","items":[`+item+","+item+`],"kind":"List"}`, 1, 2)}).mustLoad(t); len(in.Nodes) != 2 {
		t.Errorf("got %d nodes", len(in.Nodes))
	}
}

// The folder was recorded from a real API server, with --anonymize. Never write it again.
func TestARecordingOfTheFirstFormatOpens(t *testing.T) {
	in, err := Load(t.Context(), Sources{Trace: []string{"testdata/recording-1"}})
	if err != nil {
		t.Fatal(err)
	}
	var minimums []int32
	for _, job := range in.Jobs {
		minimums = append(minimums, job.MinAvailable)
	}
	if len(in.Nodes) != 12 || len(in.Queues) != 1 || !slices.Equal(minimums, []int32{1, 3, 2}) || !in.Jobs[0].Underway {
		t.Errorf("got %d nodes, %+v and %+v", len(in.Nodes), in.Queues, in.Jobs)
	}
}

func FuzzRecording(f *testing.F) {
	journal, err := os.ReadFile("testdata/recording-1/" + recording.JournalFile)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(journal))
	f.Fuzz(func(t *testing.T, journal string) {
		// Any error will do, but no panic.
		if in, err := Load(t.Context(), Sources{Trace: []string{filepath.Dir(save(t, recording.JournalFile, journal+"\n")[0])}}); err == nil {
			_, _ = sim.NewWorld(in.Nodes, in.Jobs, in.Queues)
		}
	})
}
