package recording

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/sim"
)

// partLines is how many lines the journal may have beyond twice its live entries.
// It bounds the writer's memory, and the time that a restart takes.
const partLines = 30_000

const lockFile, partialFile = "lock", "partial"

// A Writer adds to a recording. Nothing is on disk until [Writer.Commit].
type Writer struct {
	*journal
	dir     string
	lock    *flock.Flock
	file    *os.File
	pending []*Entry
	lines   int
}

// Create begins a recording in a new or empty folder, or goes on with the one that is there.
func Create(dir string, origin Origin) (_ *Writer, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if !Is(dir) && slices.ContainsFunc(files, func(f fs.DirEntry) bool { return f.Name() != lockFile && f.Name() != partialFile }) {
		return nil, fmt.Errorf("%s has files in it, and is not a recording; name a new folder", dir)
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the folder private: %w", err)
	}
	w := &Writer{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := w.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another scoria is recording in %s", dir))
	}
	if err = w.resume(origin); err == nil {
		err = w.rewrite()
	}
	if err != nil {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	return w, nil
}

func (w *Writer) resume(origin Origin) error {
	empty := &journal{header: header{Format: Format, Origin: origin}, live: map[string]map[string]*Entry{}}
	file, err := os.Open(filepath.Join(w.dir, JournalFile))
	if errors.Is(err, fs.ErrNotExist) {
		w.journal = empty
		return nil
	} else if err != nil {
		return err
	}
	w.journal, err = readJournal(file.Name(), file)
	err = errors.Join(err, file.Close())
	switch {
	case err != nil:
		return err
	case w.Source == Prometheus && w.Start == 0: // it was not finished
		w.journal = empty
	case w.Source == Prometheus || origin.Source == Prometheus:
		return fmt.Errorf("%s holds a recording already, and only a watch can go on with a watch; name a new folder", w.dir)
	case w.Key == "" && origin.Key != "":
		return fmt.Errorf("%s was begun without --anonymize; name a new folder", w.dir)
	case w.Key != "" && origin.Key == "":
		return fmt.Errorf("%s was begun with --anonymize; give that again", w.dir)
	case w.Key != origin.Key:
		return fmt.Errorf("%s was anonymized with another key; restore that, or name a new folder", w.dir)
	case w.Cluster != origin.Cluster && w.Cluster != "" && origin.Cluster != "":
		return fmt.Errorf("%s is a recording of another cluster; check --context, or name a new folder", w.dir)
	}
	return nil
}

// Live returns the unfinished entries of a kind, by UID. They must not be changed.
func (w *Writer) Live(kind string) map[string]*Entry { return w.live[kind] }

// Put replaces an object's entry, unless that is the same.
func (w *Writer) Put(e Entry) {
	if old := w.live[e.Kind][e.UID]; old == nil || !reflect.DeepEqual(old, &e) {
		w.apply(&e)
		w.pending = append(w.pending, &e)
	}
}

// Spec stores a pod's spec, and returns its UID.
func (w *Writer) Spec(spec jsontext.Value) string {
	uid := Hash(spec)
	w.Put(Entry{Kind: SpecKind, UID: uid, Object: spec})
	return uid
}

// Hash returns a short name for any text.
func Hash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:10])
}

// HasNews reports whether there are entries to commit.
func (w *Writer) HasNews() bool { return len(w.pending) > 0 }

// Commit puts the new entries and the writer's [Mark] on disk, all or none.
func (w *Writer) Commit() error {
	live := 0
	for kind, entries := range w.live {
		if kind != SpecKind { // those that no pod has any more go only in a rewrite
			live += len(entries)
		}
	}
	w.lines += len(w.pending) + 1
	if w.lines > 2*live+partLines {
		return w.rewrite()
	}
	var text bytes.Buffer
	if err := cmp.Or(appendLines(&text, w.pending...), appendLines(&text, line{Mark: &w.Mark})); err != nil {
		return err
	}
	w.pending = nil
	_, err := w.file.Write(text.Bytes())
	return cmp.Or(err, w.file.Sync())
}

// Close commits, and gives up the folder.
func (w *Writer) Close() error {
	err := w.rewrite()
	if err == nil {
		err = w.file.Close()
	}
	return errors.Join(err, w.lock.Unlock())
}

// rewrite moves the finished entries to a new part, and begins the journal anew.
func (w *Writer) rewrite() error {
	if err := w.writePart(); err != nil {
		return err
	}
	used := specsOf(slices.Collect(maps.Values(w.live[PodKind])))
	maps.DeleteFunc(w.live[SpecKind], func(uid string, _ *Entry) bool { return !used[uid] })
	var text bytes.Buffer
	live := append(slices.Clip(w.finished), w.liveEntries()...)
	err := cmp.Or(appendLines(&text, w.header), appendLines(&text, live...), appendLines(&text, line{Mark: &w.Mark}))
	if w.file != nil {
		_ = w.file.Close() // it is synced, and Windows cannot replace an open file
	}
	if err = cmp.Or(err, w.WriteFile(JournalFile, text.Bytes())); err != nil {
		return err
	}
	w.pending, w.lines = nil, len(live)
	w.file, err = os.OpenFile(filepath.Join(w.dir, JournalFile), os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func specsOf(entries []*Entry) map[string]bool {
	used := map[string]bool{}
	for _, e := range entries {
		if e.Kind == PodKind {
			used[e.Pod.Spec] = true
		}
	}
	return used
}

// awaited returns a test for the finished gangs and owners that have a live pod.
func (w *Writer) awaited() func(*Entry) bool {
	owners, oldest := map[string]bool{}, map[Gang]sim.Time{}
	for _, e := range w.live[PodKind] {
		for _, owner := range e.Pod.Owners {
			owners[string(owner.UID)] = true
		}
		if gang, named := w.GangOf(&e.Pod); named {
			oldest[gang] = min(cmp.Or(oldest[gang], e.Since), e.Since)
		}
	}
	return func(e *Entry) bool {
		if e.Kind != GroupKind && e.Kind != JobKind {
			return owners[e.UID] && !e.describesCluster()
		}
		var object struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
		}
		_ = json.Unmarshal(e.Object, &object) // without a name, it has no pods
		since, named := oldest[Gang{e.Kind, object.Metadata.Namespace, object.Metadata.Name}]
		return named && since <= e.Until
	}
}

// writePart leaves among the finished entries only those that are awaited.
func (w *Writer) writePart() error {
	var cluster, work, left []*Entry
	for _, uid := range slices.Sorted(maps.Keys(specsOf(w.finished))) {
		cluster = append(cluster, w.live[SpecKind][uid])
	}
	awaited, owners := w.awaited(), map[string]bool{}
	for _, e := range w.finished {
		switch {
		case e.describesCluster():
			cluster = append(cluster, e)
		case awaited(e):
			left = append(left, e)
		default:
			work = append(work, e)
		}
		for _, owner := range e.Pod.Owners {
			owners[string(owner.UID)] = true
		}
	}
	if len(left) == len(w.finished) {
		return nil
	}
	for _, e := range append(w.liveEntries(), left...) {
		if owners[e.UID] && !e.describesCluster() && e.Kind != PodKind && e.Kind != GroupKind && e.Kind != JobKind {
			work = append(work, e)
		}
	}
	var text, zipped bytes.Buffer
	if err := appendLines(&text, append(cluster, work...)...); err != nil {
		return err
	}
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(text.Bytes())
	if err = cmp.Or(err, zipper.Close(), w.WriteFile(partFile(len(w.Parts)), zipped.Bytes())); err != nil {
		return err
	}
	w.Parts, w.finished = append(w.Parts, fmt.Sprintf("%x", sha256.Sum256(zipped.Bytes()))), left
	return nil
}

// WriteFile replaces a file of the folder, whole or not at all.
func (w *Writer) WriteFile(name string, contents []byte) error {
	file, err := os.OpenFile(filepath.Join(w.dir, partialFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(w.dir, name)); err != nil {
		return err
	}
	// A part's name must reach the disk before the journal that lists it.
	dir, err := os.Open(w.dir)
	if err != nil {
		return err
	}
	_ = dir.Sync() // not every system can sync a folder
	return dir.Close()
}
