package folder

import (
	"os"
	"path/filepath"
	"testing"
)

// FuzzManifest checks that a folder gives the table that was saved, or an error.
func FuzzManifest(f *testing.F) {
	path := filepath.Join(f.TempDir(), "out")
	if err := save(f.Context(), path, "first", false); err != nil {
		f.Fatal(err)
	}
	written, err := os.ReadFile(filepath.Join(path, manifestName))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(written)
	f.Add([]byte(`{"producer": "scoria", "format": 1, "files": [{"name": "../t.arrow"}]}`))
	f.Fuzz(func(t *testing.T, manifest []byte) {
		must(t, os.WriteFile(filepath.Join(path, manifestName), manifest, 0o666))
		opened, err := Open(path)
		if err != nil {
			return
		}
		for _, name := range opened.Tables() {
			if read, err := opened.Table(name); err == nil && read.Columns[0].Text(0) != "first" {
				t.Errorf("the table %s is not the one that was saved", name)
			}
		}
	})
}
