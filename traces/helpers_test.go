package traces

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const gi = 1 << 30

// texts are the contents of the files of each part, and the default duration.
type texts struct {
	fleet, trace, queues string
	defaultDuration      sim.Time
}

func save(t testing.TB, name, text string) []string {
	t.Helper()
	if text == "" {
		return nil
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func (x texts) load(t testing.TB) (*Inputs, error) {
	t.Helper()
	return Load(t.Context(), Sources{
		Fleet: save(t, "fleet", x.fleet), Trace: save(t, "trace", x.trace), Queues: save(t, "queues", x.queues),
		DefaultDuration: x.defaultDuration,
	})
}

// mustLoad also checks that the engine takes what was read.
func (x texts) mustLoad(t testing.TB) *Inputs {
	t.Helper()
	in, err := x.load(t)
	if err == nil {
		_, err = sim.NewWorld(in.Nodes, in.Jobs, in.Queues)
	}
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func (x texts) wantError(t *testing.T, parts ...string) {
	t.Helper()
	_, err := x.load(t)
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// amounts lists CPUs, GiB of memory and GPUs, as readers order them.
func amounts(cpus, gibibytes, gpus float64) (list sim.Amounts) {
	for _, a := range []sim.Amount{
		{Resource: "cpu", Value: int64(cpus * 1000)}, {Resource: "memory", Value: int64(gibibytes * gi)}, {Resource: sim.GPU, Value: int64(gpus * 1000)},
	} {
		if a.Value > 0 {
			list = append(list, a)
		}
	}
	return list
}

func pods(count int64) sim.Amount { return sim.Amount{Resource: "pods", Value: count} }

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func mustLoad(t *testing.T, sources Sources) *Inputs {
	t.Helper()
	in, err := Load(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	wantValid(t, in)
	return in
}

func wantFailure(t *testing.T, sources Sources, parts ...string) {
	t.Helper()
	_, err := Load(t.Context(), sources)
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
}
