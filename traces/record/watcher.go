package record

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// A watcher follows one resource. It is both the source and the store of a reflector.
//
// A reflector lists whenever a watch fails, but a list cannot show what has come
// and gone. So the watcher answers with an empty list at its cursor, from which the
// reflector watches on. Only if the server has forgotten that does it really list.
type watcher struct {
	*session
	resource
	client dynamic.ResourceInterface

	// resuming is set if the last list was that empty one.
	resuming, expired bool
	listedAt          sim.Time
	complaint         string
}

func (w *watcher) run(ctx context.Context) {
	source := &cache.ListWatch{ListWithContextFunc: w.list, WatchFuncWithContext: w.watch}
	cache.NewReflector(cache.ToListWatcherWithWatchListSemantics(source, w), &unstructured.Unstructured{}, w, 0).RunWithContext(ctx)
}

// IsWatchListSemanticsUnSupported has the reflector list, and not ask a watch for the present state.
func (w *watcher) IsWatchListSemanticsUnSupported() bool { return true }

func (w *watcher) narrow(options metav1.ListOptions) metav1.ListOptions {
	if w.name != "" {
		options.FieldSelector = "metadata.name=" + w.name
	}
	return options
}

func (w *watcher) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	w.Lock()
	cursor := w.Cursors[w.kind]
	resuming := cursor.Version != "" && !w.expired
	w.resuming = resuming
	if options.Continue == "" {
		w.listedAt = instant(time.Now())
	}
	w.Unlock()
	if resuming {
		empty := &unstructured.UnstructuredList{}
		empty.SetResourceVersion(cursor.Version)
		return empty, nil
	}
	// Whole objects are large, so they come in pages, of which little is kept.
	page, err := w.client.List(ctx, w.narrow(metav1.ListOptions{Limit: 500, Continue: options.Continue}))
	if err != nil {
		w.complain(ctx, err)
		return nil, err
	}
	for i := range page.Items {
		page.Items[i].Object = w.keep(w.kind, page.Items[i].Object)
	}
	return page, nil
}

func (w *watcher) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	events, err := w.client.Watch(ctx, w.narrow(options))
	w.complain(ctx, err)
	if err != nil {
		return nil, err
	}
	return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
		if event.Type == watch.Error {
			w.complain(ctx, apierrors.FromObject(event.Object))
		}
		return event, true
	}), nil
}

// complain takes the outcome of each request, and tells the user when that changes.
func (w *watcher) complain(ctx context.Context, err error) {
	w.Lock()
	defer w.Unlock()
	if ctx.Err() != nil {
		return
	}
	isPods, complaint := w.kind == recording.PodKind, ""
	if isPods {
		w.following = err == nil
	}
	switch {
	case apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		w.expired = true
		return
	case err == nil && isPods && w.complaint != "":
		w.note("The cluster answers again.")
	case err == nil, apierrors.IsNotFound(err): // the cluster has no such kind, or not yet
	case apierrors.IsForbidden(err):
		complaint = "forbidden"
		err = fmt.Errorf("there is no right to list and watch %s, so they are not recorded", w.GroupResource())
	case isPods:
		complaint = "lost"
		err = fmt.Errorf("the cluster does not answer, and is being tried again: %w", err)
	}
	if complaint != "" && complaint != w.complaint {
		w.note("Warning: " + err.Error() + ".")
	}
	w.complaint = complaint
}

// Replace takes a list. What is no longer in it went at some time since the cursor.
func (w *watcher) Replace(items []any, version string) error {
	w.Lock()
	defer w.Unlock()
	if w.resuming {
		return nil
	}
	gone, heard := maps.Clone(w.Live(w.kind)), w.Cursors[w.kind].Heard
	seen := sighting{at: instant(time.Now())}
	for _, item := range items {
		e, err := w.put(w.kind, item.(*unstructured.Unstructured).Object, seen)
		w.check(err)
		delete(gone, e.UID)
	}
	for _, uid := range slices.Sorted(maps.Keys(gone)) {
		w.finish(*gone[uid], (heard+w.listedAt)/2, recording.Vanished)
	}
	switch {
	case w.kind == recording.PodKind && w.Start == 0:
		w.Start = w.listedAt
	case w.kind == recording.PodKind:
		w.noteGap(heard, seen.at)
	case w.kind == recording.ConfigKind && len(items) == 0 && heard == 0:
		w.note(fmt.Sprintf("There is no ConfigMap %s/%s, so the scheduler's configuration is not recorded. If it has one, name it with --config-map.", w.namespace, w.name))
	}
	w.expired = false
	w.advance(version, w.listedAt)
	return nil
}

func (w *watcher) advance(version string, at sim.Time) {
	w.Cursors[w.kind] = recording.Cursor{Version: version, Heard: at}
	if w.kind == recording.PodKind {
		w.End = max(w.End, at)
	}
}

// event stores an object's new state, and moves the cursor in the same commit.
func (w *watcher) event(item any, deleted bool) error {
	object := item.(*unstructured.Unstructured)
	seen := sighting{at: instant(time.Now()), watched: true}
	kept := w.keep(w.kind, object.Object)
	w.Lock()
	defer w.Unlock()
	e, err := w.put(w.kind, kept, seen)
	w.check(err)
	if at := seen.at; deleted && err == nil {
		// The stamp is a deadline, but it is the better time for an event that comes late.
		if stamp := object.GetDeletionTimestamp(); stamp != nil && w.kind == recording.PodKind {
			at = min(at, seen.when(stamp.Time))
		}
		w.finish(e, at, recording.Deleted)
	}
	w.advance(object.GetResourceVersion(), seen.at)
	return nil
}

// The rest of [cache.ReflectorStore].

func (w *watcher) Add(item any) error    { return w.event(item, false) }
func (w *watcher) Update(item any) error { return w.event(item, false) }
func (w *watcher) Delete(item any) error { return w.event(item, true) }
func (w *watcher) Resync() error         { return nil }

func (w *watcher) Bookmark(version string) error {
	w.Lock()
	defer w.Unlock()
	w.advance(version, instant(time.Now()))
	return nil
}
