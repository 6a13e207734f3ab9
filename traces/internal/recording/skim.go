package recording

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Skim finds the text of the entries of a kind that describes the cluster, without decoding them,
// for as long as found returns true. It leaves every error to [Open].
func Skim(ctx context.Context, journal *input.File, kind string, found func(entry []byte) bool) {
	const start = `{"kind":"`
	var h header
	skim := func(r io.Reader, isPart bool) (more bool) {
		lines := scanLines(r)
		if !isPart && (!lines.Scan() || json.Unmarshal(lines.Bytes(), &h) != nil) {
			return false
		}
		for ctx.Err() == nil && lines.Scan() {
			own, _, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte(start)), []byte(`"`))
			if string(own) == kind && !found(lines.Bytes()) {
				return false
			}
			if isPart && !slices.Contains(clusterKinds, string(own)) {
				break // a part has those first
			}
		}
		return true
	}
	for index, more := 0, skim(journal, false); more && index < len(h.Parts); index++ {
		part, err := os.Open(filepath.Join(filepath.Dir(journal.Name), partFile(index)))
		if err != nil {
			return
		}
		text, err := gzip.NewReader(part)
		more = err == nil && skim(text, true)
		_ = part.Close()
	}
}
