package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/cluster"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// podState is what a playback keeps from one pod to the next.
type podState struct {
	// texts has the pods' specs, by uid.
	texts map[string][]byte
	// alike has a pod for each likeness, to be copied for the others. Reading one takes far longer.
	alike map[string]*pod
	// owners has those that the reader has been given for this part.
	owners map[*recording.Entry]bool
	// daemons has the last pod of each DaemonSet on each node, and static pods.
	daemons map[[3]string]*daemon
	// overstays has the times at which pods ran on nodes that were away, as one that is being drained.
	overstays map[string][]sim.Span

	key  []byte
	keys []string
}

func newPodState() podState {
	return podState{
		texts: map[string][]byte{}, alike: map[string]*pod{}, owners: map[*recording.Entry]bool{},
		daemons: map[[3]string]*daemon{}, overstays: map[string][]sim.Span{},
	}
}

type daemon struct {
	*recording.Entry
	ran sim.Time
}

// addSpec also notes its selectors, since they decide which labels matter on the pods of every part.
func (p *playback) addSpec(e *recording.Entry) {
	if p.texts[e.UID] != nil {
		return
	}
	p.texts[e.UID] = e.Object
	o := &api.Object{Object: &manifest.Object{At: new(input.File).At(0), Name: e.UID, JSON: e.Object}}
	var pod corev1.Pod
	// Any error is told for the pods that have the spec.
	if strings.Contains(string(e.Object), "Selector") && manifest.Decode(o.Object, &pod.Spec) == nil {
		for _, spread := range pod.Spec.TopologySpreadConstraints {
			for _, key := range spread.MatchLabelKeys {
				p.specs.NoteKey(key)
			}
		}
		_, _ = p.specs.ReadConstraints(o, &pod)
	}
}

// whyNot returns the reason for which a pod is no part of the trace, or "".
func (p *playback) whyNot(e *recording.Entry) string {
	switch pod := &e.Pod; {
	case pod.Ended != 0 && pod.Ended < p.began:
		return beforeRecording
	case e.Held:
		return "held by a scheduling gate throughout"
	case pod.Ended != 0 && pod.Bound == 0 && pod.Outcome == recording.Vanished:
		return wentUnseen
	case pod.Ended != 0 && pod.Bound == 0:
		return neverRan
	}
	return ""
}

const wentUnseen = "pods that waited when a gap began, and were gone after it"

func (p *playback) addPods(pods []ownedPod) error {
	for _, pod := range pods {
		e := pod.entry
		if reason := p.whyNot(e); reason != "" {
			p.file.Skip(reason)
			if reason == wentUnseen {
				p.file.At(0).NoteGap(input.LeftOut, reason, "Supply a recording with shorter gaps.")
			}
			continue
		}
		if owner := pod.owner; owner != nil && !p.owners[owner] {
			p.owners[owner] = true
			if err := p.readEntry(owner); err != nil {
				return err
			}
		}
		if err := p.addPod(e); err != nil {
			return err
		}
	}
	return nil
}

func (p *playback) objectOf(pod *recording.Pod) *api.Object {
	o := &api.Object{Recorded: true, Object: &manifest.Object{At: p.file.At(0), Kind: recording.PodKind, Namespace: pod.Namespace, Name: pod.Name, Dumped: true}}
	for _, owner := range pod.Owners {
		o.Owners = append(o.Owners, manifest.Key{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name})
	}
	return o
}

func metaOf(pod *recording.Pod) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: pod.Owners}
}

// decode returns a pod as the API would give it, but for its status.
func (p *playback) decode(o *api.Object, pod *recording.Pod) (*corev1.Pod, error) {
	written := &corev1.Pod{ObjectMeta: metaOf(pod)}
	o.JSON = p.texts[pod.Spec]
	err := manifest.Decode(o.Object, &written.Spec)
	written.Spec.NodeName, o.JSON = pod.Node, nil
	return written, err
}

func (p *playback) addPod(e *recording.Entry) error {
	pod := &e.Pod
	p.latest = max(p.latest, pod.Bound) // the cluster's clock may be ahead of the recorder's
	ran := sim.Span{Start: max(pod.Bound, p.began), End: cmp.Or(pod.Ended, p.recording.End)}
	if belongsToNode(&corev1.Pod{ObjectMeta: metaOf(pod)}) {
		p.addDaemon(e, ran)
		return nil
	}
	o, like := p.objectOf(pod), p.alike[string(p.likeness(pod))]
	if like == nil {
		err := p.readWork(o, func(o *api.Object) error {
			written, err := p.decode(o, pod)
			if err == nil {
				like, err = p.newPod(o, written)
			}
			return err
		})
		if like == nil {
			return o.Wrap(err)
		}
		p.alike[string(p.key)], o = like, p.objectOf(pod)
	}
	p.noteOwners(o)
	own, m := *like, *like.member
	own.member, own.job, own.group = &m, pod.Annotations[batch.JobNameKey], pod.Annotations[scheduling.KubeGroupNameAnnotationKey]
	own.failed = pod.Ended != 0 && pod.Outcome != recording.Succeeded
	o.Gaps = slices.Clone(like.origin.Gaps)
	m.origin, m.submit = o, new(p.squeeze(max(e.Since, e.Released)))
	m.created, m.record = m.submit, record{over: pod.Ended != 0, ran: pod.Bound != 0}
	if m.ran {
		m.start, m.node = new(pod.Bound), p.set.Intern(pod.Node)
		if pod.Bound < p.began {
			m.start = new(p.began - sim.Second)
		}
		p.noteStay(e, ran)
	}
	if m.over {
		m.end = new(pod.Ended)
	}
	if pod.Outcome == recording.Vanished {
		o.NoteGap(api.Gap{Kind: input.Assumed, What: "an end in a gap of the recording", Remedy: "Supply a recording with shorter gaps."})
	}
	if pod.Eviction != "" {
		p.file.At(0).Warnf("evicted", "the pod %s was evicted (%.80s), and is replayed for only as long as it ran", pod.Name, pod.Eviction)
	}
	p.pods = append(p.pods, &own)
	return nil
}

// ownKeys are labels and annotations that name a pod or its job. They matter only to a selector.
var ownKeys = map[string]bool{
	batch.JobNameKey: true, batch.TaskIndex: true, scheduling.KubeGroupNameAnnotationKey: true,
	"batch.kubernetes.io/job-name": true, "batch.kubernetes.io/controller-uid": true, "batch.kubernetes.io/job-completion-index": true,
	"statefulset.kubernetes.io/pod-name": true, "apps.kubernetes.io/pod-index": true,
	"training.kubeflow.org/job-name": true, "training.kubeflow.org/replica-index": true,
}

// likeness is the same for pods that are read alike. A label with no domain, or one
// of ownKeys, means nothing to a scheduler unless it is selected.
func (p *playback) likeness(pod *recording.Pod) []byte {
	p.key = append(append(p.key[:0], pod.Spec...), pod.Namespace...)
	for i, pairs := range []map[string]string{pod.Labels, pod.Annotations} {
		p.keys = slices.AppendSeq(p.keys[:0], maps.Keys(pairs))
		slices.Sort(p.keys)
		p.key = append(p.key, 1)
		for _, key := range p.keys {
			value := pairs[key]
			if plain := i == 0 && !strings.ContainsAny(key, "./"); (plain || ownKeys[key]) && (i == 1 || !p.specs.IsSelected(key, value)) {
				value = ""
			}
			p.key = append(append(append(append(p.key, 0), key...), 0), value...)
		}
	}
	return p.key
}

func (p *playback) noteStay(e *recording.Entry, ran sim.Span) {
	for _, length := range p.gaps {
		if e.Until != 0 && e.Since >= p.began {
			p.unseen += float64(max(length-(e.Until-e.Since), 0)) / float64(p.recording.End-p.began)
		}
	}
	node := p.set.Node(e.Pod.Node)
	if node == nil || node.Join == 0 && node.Leave == 0 && node.Outages == nil {
		return
	}
	if !slices.ContainsFunc(node.Presence(), func(s sim.Span) bool { return s.Start <= ran.Start && ran.End <= s.End }) {
		p.overstays[node.Name] = append(p.overstays[node.Name], ran)
	}
}

func (p *playback) addDaemon(e *recording.Entry, ran sim.Span) {
	key := [3]string{e.Pod.Node, e.Pod.Namespace, e.Pod.Name}
	if owners := e.Pod.Owners; len(owners) > 0 && owners[0].Kind == "DaemonSet" {
		key[2] = owners[0].Name
	}
	if p.daemons[key] == nil {
		p.daemons[key] = new(daemon)
	} else {
		p.file.Used++ // the one that it replaces
	}
	p.daemons[key].Entry = e
	p.daemons[key].ran += ran.End - ran.Start
}

// settleNodes keeps a node for as long as pods really ran on it, and reserves the
// room of the daemons that were there for half of its time.
func (p *playback) settleNodes() error {
	for name, spans := range p.overstays {
		node := p.set.Node(name)
		cluster.SetPresence(node, append(spans, node.Presence()...), p.recording)
	}
	for _, key := range slices.SortedFunc(maps.Keys(p.daemons), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		d := p.daemons[key]
		if node := p.set.Node(d.Pod.Node); node != nil && 2*d.ran < cmp.Or(node.Leave, p.recording.End)-max(node.Join, p.began) {
			p.file.Skip("DaemonSet and static pods that were there for under half of their node's time")
			continue
		}
		o := p.objectOf(&d.Pod)
		written, err := p.decode(o, &d.Pod)
		if err == nil {
			err = p.reserve(o, written)
		}
		if err := o.Wrap(o.Excuse(err)); err != nil {
			return err
		}
	}
	return nil
}
