package record

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/traces"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// An apiServer lists in pages of two, and watches from any version that it has not forgotten.
type apiServer struct {
	*testing.T
	sync.Mutex
	kubeconfig string
	events     []event // an event's version is its index plus 2
	forgotten  int
	down       bool
	// refusals has the status with which to answer for a path.
	refusals map[string]int
	notes    []string
}

type event struct {
	Type   string `json:"type"`
	Object fields `json:"object"`
	path   string
}

func newAPIServer(t *testing.T) *apiServer {
	s := &apiServer{T: t, kubeconfig: filepath.Join(t.TempDir(), "config"), refusals: map[string]int{"/apis/kubeflow.org/v1/tfjobs": http.StatusNotFound}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.must(os.WriteFile(s.kubeconfig, fmt.Appendf(nil,
		"{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}", server.URL), 0o600))
	s.apply("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: system-cluster-critical, uid: '" + server.URL + "'}, value: 2000000000}")
	return s
}

func (s *apiServer) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *apiServer) locked(do func()) {
	s.Lock()
	defer s.Unlock()
	do()
}

func (s *apiServer) apply(manifests ...string) { s.send("MODIFIED", manifests) }

func (s *apiServer) delete(manifests ...string) { s.send("DELETED", manifests) }

// send takes NOW for the time, and gives an object a uid if it has none.
func (s *apiServer) send(kind string, manifests []string) {
	s.Lock()
	defer s.Unlock()
	for _, manifest := range manifests {
		var o unstructured.Unstructured
		s.must(yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "NOW", time.Now().UTC().Format(time.RFC3339))), &o.Object))
		meta := o.Object["metadata"].(fields)
		meta["resourceVersion"] = strconv.Itoa(len(s.events) + 2)
		if meta["uid"] == nil {
			meta["uid"] = o.GetKind() + "-" + o.GetName()
		}
		path := "/apis/" + o.GetAPIVersion() + "/" + strings.Replace(strings.ToLower(o.GetKind())+"s", "sss", "sses", 1)
		path = strings.NewReplacer("/apis/v1/configmaps", "/api/v1/namespaces/volcano-system/configmaps", "/apis/v1/", "/api/v1/").Replace(path)
		s.events = append(s.events, event{kind, o.Object, path})
	}
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query, out := r.URL.Query(), json.NewEncoder(w)
	status := func(code int, reason string) fields {
		return fields{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason}
	}
	w.Header().Set("Content-Type", "application/json")
	s.Lock()
	defer s.Unlock()
	code := s.refusals[r.URL.Path]
	if s.down {
		code = http.StatusServiceUnavailable
	}
	if r.Method != http.MethodGet {
		s.Errorf("the recorder sent %s %s", r.Method, r.URL)
	}
	if code != 0 {
		w.WriteHeader(code)
		_ = out.Encode(status(code, strings.ReplaceAll(http.StatusText(code), " ", "")))
		return
	}
	if query.Get("watch") == "" {
		_ = out.Encode(s.list(r.URL.Path, query.Get("continue"), query.Get("fieldSelector")))
		return
	}
	version, _ := strconv.Atoi(query.Get("resourceVersion"))
	if version < s.forgotten {
		_ = out.Encode(event{Type: "ERROR", Object: status(http.StatusGone, "Expired")})
		return
	}
	for !s.down && r.Context().Err() == nil {
		for ; version <= len(s.events); version++ {
			if e := s.events[version-1]; e.path == r.URL.Path {
				_ = out.Encode(e)
			}
		}
		w.(http.Flusher).Flush()
		s.Unlock()
		time.Sleep(10 * time.Millisecond)
		s.Lock()
	}
}

func (s *apiServer) list(path, token, selector string) fields {
	version, first := len(s.events)+1, 0
	_, _ = fmt.Sscan(token, &version, &first)
	live := map[string]fields{}
	for _, e := range s.events[:version-1] {
		o := unstructured.Unstructured{Object: e.Object}
		live[string(o.GetUID())] = e.Object
		if e.Type == "DELETED" || e.path != path || selector != "" && selector != "metadata.name="+o.GetName() {
			delete(live, string(o.GetUID()))
		}
	}
	meta, items := fields{"resourceVersion": strconv.Itoa(version)}, []fields{}
	for i, uid := range slices.Sorted(maps.Keys(live))[first:] {
		if i == 2 {
			meta["continue"] = fmt.Sprint(version, first+2)
			break
		}
		items = append(items, live[uid])
	}
	return fields{"apiVersion": "v1", "kind": "List", "metadata": meta, "items": items}
}

func (s *apiServer) output(dir string, anonymize bool) Output {
	return Output{Dir: dir, Anonymize: anonymize, Note: func(note string) { s.locked(func() { s.notes = append(s.notes, note) }) }}
}

// record starts a recorder, and returns what stops it.
func (s *apiServer) record(dir string, anonymize bool) (stop func()) {
	ctx, cancel := context.WithCancel(s.Context())
	done := make(chan error)
	go func() {
		_, err := Watch(ctx, Cluster{Kubeconfig: s.kubeconfig}, s.output(dir, anonymize))
		done <- err
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		s.must(<-done)
	})
	s.Cleanup(stop)
	s.caughtUp(dir)
	return stop
}

func (s *apiServer) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("still waiting for %s; the notes are %q", what, s.notes)
		}
	}
}

func (s *apiServer) awaitNote(part string) {
	s.Helper()
	s.await(part, func() (found bool) {
		s.locked(func() { found = strings.Contains(strings.Join(s.notes, "\n"), part) })
		return found
	})
}

// caughtUp waits until every event is on disk.
func (s *apiServer) caughtUp(dir string) {
	s.Helper()
	s.await("the recorder", func() bool {
		journal, _ := os.ReadFile(filepath.Join(dir, recording.JournalFile))
		r, err := recording.Open(s.Context(), dir, strings.NewReader(string(journal)))
		return err == nil && !slices.ContainsFunc(Cluster{}.resources(), func(watched resource) bool {
			version, _ := strconv.Atoi(r.Cursors[watched.kind].Version)
			return slices.ContainsFunc(s.events[max(version-1, 0):], func(e event) bool {
				return strings.HasSuffix(e.path, "/"+watched.Resource) && strings.Contains(e.path, watched.GroupVersion().String()+"/")
			})
		})
	})
}

func load(t *testing.T, dir string) *traces.Inputs {
	t.Helper()
	in, err := traces.Load(t.Context(), traces.Sources{Trace: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func jobNames(in *traces.Inputs) string {
	var names []string
	for _, job := range in.Jobs {
		names = append(names, job.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}
