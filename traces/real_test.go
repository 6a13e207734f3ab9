package traces

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// countRecords counts a file's rows or nodes without the readers' help.
func countRecords(t *testing.T, path string) (count int) {
	t.Helper()
	text, err := os.ReadFile(path)
	if zipped, notZipped := gzip.NewReader(bytes.NewReader(text)); notZipped == nil {
		text, err = io.ReadAll(zipped)
	}
	if err != nil {
		t.Fatal(err)
	}
	if nodes := bytes.Count(text, []byte("NodeName=")); nodes > 0 {
		return nodes
	}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != ';' {
			count++
		}
	}
	if strings.Contains(path, "swf") || strings.Contains(path, "google") {
		return count
	}
	return count - 1 // the header
}

// The manifests, whose objects are not rows, have a test of their own.
func TestEveryRealRowIsUsedOrCounted(t *testing.T) {
	refused := map[string]string{"meta-2021-four-columns.txt": "lacks Submit, and AllocTRES or NCPUS"}
	skipped := map[string]int{
		"openb_pod_list_default.csv": 897, "openb_pod_list_gpuspec33.csv": 897, "HPC2N-alea-sample.swf": 25,
		"aalto-2019.txt": 3, "meta-invalid-utf8.txt": 9, "ub-2021-01-all-fields.txt": 9, "ub-2021-10-pipe-in-submitline.txt": 6,
		"uio-2025-gpu.txt": 214, "xdmod-phillips.txt.gz": 239,
		"part-00000-of-00001.csv.gz": 7348, "part-00000-of-00500.csv.gz": 11573,
	}
	var paths []string
	for _, pattern := range []string{"openb/*", "swf/*.swf*", "swf/*/*", "sacct/*.txt*", "sacct/nodes/*", "gpu/*", "google2011/*/*"} {
		paths = append(paths, sharedData(t, "data/"+pattern)...)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sources := Sources{DefaultDuration: sim.Hour}
			if err := sources.Assign(t.Context(), path); err != nil {
				t.Fatal(err)
			}
			in, err := Load(t.Context(), sources)
			if err != nil && refused[name] != "" {
				wantText(t, err.Error(), refused[name])
				return
			} else if err != nil || refused[name] != "" {
				t.Fatalf("got the error %v, want %q", err, refused[name])
			}
			wantValid(t, in)
			left := 0
			for _, skip := range in.Files[0].Skipped {
				left += skip.Count
			}
			wantEqual(t, "skipped", left, skipped[name])
			wantEqual(t, "rows", in.Files[0].Used+left, countRecords(t, path))
		})
	}
}
