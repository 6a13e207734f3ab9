package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

const scrapeInterval = 30

// A fakeSeries has one value, between two times that count in seconds from the server's start.
type fakeSeries struct {
	name, labels string
	from, until  int64
	value        float64
}

// fakePrometheus knows only the forms of query that are asked. scripts/cluster checks those against a real one.
type fakePrometheus struct {
	start  int64
	series []fakeSeries
	// Nothing is scraped in the outage.
	outage [2]int64
}

var (
	queriedNames = lazy.Regexp(`__name__=~"([^"]+)"|(kube_\w+)\{`)
	queriedRange = lazy.Regexp(`\[(\w+)`)
)

func (p *fakePrometheus) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("query")
	at, _ := strconv.ParseFloat(r.FormValue("time"), 64)
	length, _ := time.ParseDuration(queriedRange().FindStringSubmatch(query)[1])
	switch {
	case r.Header.Get("Authorization") != "Bearer SECRET":
		w.WriteHeader(http.StatusUnauthorized)
		return
	case length > 20*time.Minute:
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"status":"error","errorType":"execution","error":"query processing would load too many samples into memory"}`)
		return
	}
	names := regexp.MustCompile("^(" + strings.Join(queriedNames().FindStringSubmatch(query)[1:], "") + ")$")
	results := []fields{}
	for _, s := range p.series {
		var samples [][2]any
		for t := int64(0); names.MatchString(s.name) && float64(p.start+t) <= at; t += scrapeInterval {
			if float64(p.start+t) > at-length.Seconds() && s.from <= t && t < s.until && (t <= p.outage[0] || t >= p.outage[1]) {
				samples = append(samples, [2]any{p.start + t, fmt.Sprint(p.start + t)})
			}
		}
		if samples == nil {
			continue
		}
		labels := map[string]string{"__name__": s.name}
		for pair := range strings.FieldsSeq(s.labels) {
			key, value, _ := strings.Cut(pair, "=")
			labels[key] = value
		}
		result := fields{"metric": labels}
		switch function, _, _ := strings.Cut(query, "("); function {
		case "last_over_time":
			result["value"] = [2]any{at, fmt.Sprint(s.value)}
		case "min_over_time":
			result["value"] = samples[0]
		case "max_over_time":
			result["value"] = samples[len(samples)-1]
		default:
			result["values"] = samples
		}
		if !strings.HasPrefix(query, "max(") || len(results) == 0 { // the first node is always there
			results = append(results, result)
		}
	}
	_ = json.NewEncoder(w).Encode(fields{"status": "success", "data": fields{"result": results}})
}

func (p *fakePrometheus) addNode(name string, from, until int64) {
	for resource, amount := range map[string]float64{"cpu": 8, "nvidia_com_gpu": 4, "hugepages_2Mi": 1 << 30, "rdma_hca": 1, "pods": 110} {
		p.series = append(p.series, fakeSeries{"kube_node_status_allocatable", "node=" + name + " resource=" + resource, from, until, amount})
	}
	p.series = append(p.series, fakeSeries{"kube_node_info", "node=" + name, from, until, 1})
}

// addPod's labels are as a Prometheus leaves them that does not honour the target's own.
func (p *fakePrometheus) addPod(name string, created, bound, completed, gone int64) {
	id := "namespace=monitoring pod=kube-state-metrics exported_namespace=default exported_pod=" + name + " uid=" + name
	p.series = append(p.series,
		fakeSeries{"kube_pod_info", id, created, bound, 1}, fakeSeries{"kube_pod_info", id + " node=a", bound, gone, 1},
		fakeSeries{"kube_pod_created", id, created, gone, float64(p.start + created)},
		fakeSeries{"kube_pod_status_scheduled_time", id, bound, gone, float64(p.start + bound)},
		fakeSeries{"kube_pod_completion_time", id, completed, gone, float64(p.start + completed)},
		fakeSeries{"kube_pod_status_phase", id + " phase=Succeeded", completed, gone, 1},
		fakeSeries{"kube_pod_annotations", id + " annotation_scheduling_volcano_sh_queue_name=vision", created, gone, 1},
		fakeSeries{"kube_pod_container_resource_requests", id + " container=main resource=nvidia_com_gpu", created, gone, 2},
		fakeSeries{"kube_pod_container_resource_requests", id + " container=main resource=cpu", created, gone, 0.25},
		fakeSeries{"kube_pod_container_resource_requests", id + " container=logs resource=cpu", created, gone, 0.1})
}

func importFrom(t *testing.T, server http.Handler, token, dir string) (notes string, err error) {
	running := httptest.NewServer(server)
	defer running.Close()
	address, _ := url.Parse(running.URL)
	_, err = Import(t.Context(), Prometheus{URL: address, Token: token, Since: 5 * time.Hour}, Output{Dir: dir, Note: func(note string) { notes += note + "\n" }})
	return notes, err
}

func TestARecordingFromPrometheus(t *testing.T) {
	t.Parallel()
	const never = 1 << 40
	p := &fakePrometheus{start: time.Now().Unix() - 4*3600, outage: [2]int64{9000, 9600}}
	p.addNode("a", 0, never)
	p.addNode("b", 1200, 12000)
	p.series = append(p.series, fakeSeries{"kube_node_spec_unschedulable", "node=b", 3000, 6000, 1})
	p.addPod("service", -500, -400, never, never)
	p.addPod("completes", 100, 700, 5000, 5200)
	p.addPod("deleted", 2000, 2010, never, 7005)
	p.addPod("vanishes", 8000, 8000, never, 9100)
	p.addPod("spans-gap", 8000, 8000, 10000, never)
	dir := filepath.Join(t.TempDir(), "recording")
	asked := 0
	if _, err := importFrom(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked++
		if asked > 100 {
			r.Header.Del("Authorization")
		}
		p.ServeHTTP(w, r)
	}), "SECRET", dir); err == nil {
		t.Fatal("the token ran out unnoticed")
	}
	if _, err := traces.Load(t.Context(), traces.Sources{Trace: []string{dir}}); err == nil {
		t.Error("half a recording is read")
	}
	notes, err := importFrom(t, p, "SECRET", dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"There is a gap", "go back only 4h", "scraped every 30s", "cannot tell priorities", "there is no kube_node_labels"} {
		if !strings.Contains(notes, want) || strings.Contains(notes, "kube_pod_annotations") {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	if strings.Contains(contents(t, dir), "SECRET") {
		t.Error("the token is stored")
	}
	in, start := load(t, dir), sim.Time(p.start)*sim.Second
	got := map[string]string{}
	for _, job := range in.Jobs {
		if requests := fmt.Sprint(job.Roles[0].Template.Requests); requests != "[{cpu 350} {nvidia.com/gpu 2000}]" || job.Queue != "vision" {
			t.Errorf("%s asks for %s in %s", job.Name, requests, job.Queue)
		}
		got[job.Name] = fmt.Sprint((job.Submit - start).Seconds(), job.RecordedWait.Seconds(), job.Length().Seconds(), job.Underway, job.CutOff)
	}
	// A pod that goes without completing ends half an interval after its last scrape, or in the middle of a gap.
	if want := map[string]string{
		"service": "-1 0 14401 true true", "completes": "100 600 4300 false false", "deleted": "2000 10 4995 false false",
		"vanishes": "8000 0 1300 false false", "spans-gap": "8000 0 2000 false false",
	}; !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	at := func(seconds sim.Time) sim.Time { return start + seconds*sim.Second }
	if a := in.Nodes[0]; a.Join != 0 || a.Leave != 0 || a.Outages != nil ||
		fmt.Sprint(a.Capacity) != "[{cpu 8000} {hugepages-2Mi 1073741824} {nvidia.com/gpu 4000} {pods 110} {rdma/hca 1000}]" {
		t.Errorf("a is %+v", a)
	}
	if b := in.Nodes[1]; !slices.Equal(b.Presence(), []sim.Span{{Start: at(1200), End: at(3000)}, {Start: at(5985), End: at(11985)}}) {
		t.Errorf("b is there for %v, from %d", b.Presence(), start)
	}
	if _, err := importFrom(t, p, "SECRET", dir); err == nil || !strings.Contains(err.Error(), "holds a recording already") {
		t.Errorf("a second import: %v", err)
	}
}

func TestWhatIsNoSourceOfSeries(t *testing.T) {
	t.Parallel()
	start := time.Now().Unix() - 3600
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	two := &fakePrometheus{start: start, series: []fakeSeries{{"kube_node_info", "node=a cluster=east", 0, 9999, 1}, {"kube_node_info", "node=a cluster=west", 0, 9999, 1}}}
	answer := func(body string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	for want, server := range map[string]http.Handler{
		"several clusters (east and west)":  two,
		"it must scrape kube-state-metrics": answer(`{"status":"success","data":{"result":[]}}`),
		"not as Prometheus's API does":      answer("<html>Sign in</html>"),
		"it redirects to":                   http.RedirectHandler(elsewhere.URL, http.StatusFound),
	} {
		if _, err := importFrom(t, server, "SECRET", t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := importFrom(t, two, "wrong", t.TempDir()); err == nil || !strings.Contains(err.Error(), "--token-file") {
		t.Errorf("with a wrong token: %v", err)
	}
}
