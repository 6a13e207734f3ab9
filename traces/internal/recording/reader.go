package recording

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Recording is a folder as it was when its journal was read. The recorder may go on.
type Recording struct {
	*journal
	// Cluster has the entries that describe it, with each object's states in order.
	Cluster []*Entry
	dir     string
	work    []*Entry // of the journal
}

// Open reads what a recording says of the cluster, given the contents of its journal.
func Open(ctx context.Context, dir string, contents io.Reader) (*Recording, error) {
	j, err := readJournal(filepath.Join(dir, JournalFile), contents)
	if err != nil {
		return nil, err
	}
	if j.Start == 0 {
		return nil, fmt.Errorf("%s is a recording with nothing in it yet", dir)
	}
	r := &Recording{journal: j, dir: dir}
	for index := range j.Parts {
		if err := r.scanPart(ctx, index, func(e *Entry) bool {
			if e.describesCluster() {
				r.Cluster = append(r.Cluster, e)
			}
			return e.describesCluster()
		}); err != nil {
			return nil, err
		}
	}
	for _, e := range append(j.finished, j.liveEntries()...) {
		if e.describesCluster() {
			r.Cluster = append(r.Cluster, e)
		} else {
			r.work = append(r.work, e)
		}
	}
	return r, nil
}

// Work visits the other entries, those of each part and then those of the journal.
// Meanwhile the next two parts are decoded.
func (r *Recording) Work(ctx context.Context, visit func([]*Entry) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type part struct {
		entries []*Entry
		err     error
	}
	var ahead []chan part
	for index := range r.Parts {
		for next := len(ahead); next < min(index+3, len(r.Parts)); next++ {
			decoded := make(chan part, 1)
			ahead = append(ahead, decoded)
			go func() {
				var p part
				p.err = r.scanPart(ctx, next, func(e *Entry) bool {
					if !e.describesCluster() {
						p.entries = append(p.entries, e)
					}
					return true
				})
				decoded <- p
			}()
		}
		p := <-ahead[index]
		if p.err != nil {
			return p.err
		}
		if err := visit(p.entries); err != nil {
			return err
		}
	}
	return visit(r.work)
}

// scanPart visits the entries of a part, for as long as visit returns true.
func (r *Recording) scanPart(ctx context.Context, index int, visit func(*Entry) bool) error {
	path := filepath.Join(r.dir, partFile(index))
	zipped, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("the recording is not whole; copy it again: %w", err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(zipped)) != r.Parts[index] {
		return damaged(path, 1, errors.New("it is not the part that the journal lists"))
	}
	text, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return damaged(path, 1, err)
	}
	lines, number := scanLines(text), 1
	options := json.JoinOptions(jsontext.AllowDuplicateNames(true), json.WithUnmarshalers(json.JoinUnmarshalers(shared[map[string]string](), shared[[]metav1.OwnerReference]())))
	for ; ctx.Err() == nil && lines.Scan(); number++ {
		e := new(Entry)
		if err := json.Unmarshal(lines.Bytes(), e, options); err != nil {
			return damaged(path, number, err)
		}
		if !visit(e) {
			break
		}
	}
	if err := lines.Err(); err != nil {
		return damaged(path, number, err)
	}
	return ctx.Err()
}

// shared decodes each text once. The pods of a job have the same labels, annotations and owners.
func shared[T any]() *json.Unmarshalers {
	known := map[string]T{}
	return json.UnmarshalFunc(func(text []byte, value *T) error {
		var found bool
		if *value, found = known[string(text)]; found {
			return nil
		}
		err := json.Unmarshal(text, value, jsontext.AllowDuplicateNames(true))
		known[string(text)] = *value
		return err
	})
}
