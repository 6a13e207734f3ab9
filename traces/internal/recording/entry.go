// Package recording is the folder that "scoria record" writes and --trace reads.
//
// The journal has a header, and then batches of entries, each closed by a mark.
// What follows the last mark was cut off by a crash, and does not count. Now and
// then the finished entries move to a part, which never changes again, and the
// journal begins anew with the live ones. Its header lists the parts with their
// hashes, so renaming the new journal into place is the one step that commits.
//
// A part can be read without holding the others: it has the specs and the owners of
// its pods, and no gang comes in an earlier part than any of its pods.
package recording

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
)

// Format is the version of the folder. Raise it for any change that an older
// program would misread, and go on reading the older ones.
const Format = 1

// The files of a recording, beside its parts.
const (
	JournalFile = "recording.jsonl"
	ConfigFile  = "scheduler.conf"
)

func partFile(index int) string { return fmt.Sprintf("part-%06d.jsonl.gz", index+1) }

// The sources of a recording.
const (
	Watch      = "watch"
	Prometheus = "prometheus"
)

// An Origin is what must stay the same for a recording to go on.
type Origin struct {
	Source string `json:"source"`
	// Cluster tells one cluster from another, and Key the key that anonymizes the
	// names. Each is a hash, or empty.
	Cluster string `json:"cluster,omitzero"`
	Key     string `json:"key,omitzero"`
}

type header struct {
	Format int `json:"format"`
	Origin
	// Parts has the SHA-256 of each part.
	Parts []string `json:"parts"`
}

// A Mark says how far the recording has come.
type Mark struct {
	Start sim.Time `json:"start"`
	End   sim.Time `json:"end"`
	// Cursors says, by kind, from where a watch can go on.
	Cursors map[string]Cursor `json:"cursors,omitzero"`
}

// A Cursor is the last resourceVersion that a watch gave, and when it came.
type Cursor struct {
	Version string   `json:"version"`
	Heard   sim.Time `json:"heard"`
}

// An object's kind is written as Kubernetes does, with its group after a dot.
// These are the ones that the format treats apart.
const (
	PodKind    = "Pod"
	NodeKind   = "Node"
	QueueKind  = "Queue.scheduling.volcano.sh"
	GroupKind  = "PodGroup.scheduling.volcano.sh"
	JobKind    = "Job.batch.volcano.sh"
	ClassKind  = "PriorityClass.scheduling.k8s.io"
	BudgetKind = "PodDisruptionBudget.policy"
	// SpecKind is a spec that pods share. Its UID is its hash.
	SpecKind = "PodSpec"
	// ConfigKind is the scheduler's configuration.
	ConfigKind = "SchedulerConfig"
	// GapKind is a time in which pods may have come and gone unseen.
	GapKind = "Gap"
)

// An Entry is the state of one object. Its times are Unix times, or 0 for none.
type Entry struct {
	Kind string `json:"kind,omitzero"`
	UID  string `json:"uid,omitzero"`
	// Since is when the object was created, or when it came into this state if its
	// earlier states are kept. Until is when that ended, and finishes the entry.
	Since sim.Time `json:"since,omitzero"`
	Until sim.Time `json:"until,omitzero"`
	// Held is set while scheduling gates or a suspension keep the object from the
	// scheduler, and Released is when they last ceased to.
	Held     bool     `json:"held,omitzero"`
	Released sim.Time `json:"released,omitzero"`

	// Object is the object as the API writes it, with only the fields that are kept.
	Object jsontext.Value `json:"object,omitzero"`
	// Pod stands for Object in a pod's entry, since pods are most of a recording.
	Pod Pod `json:"pod,omitzero"`
}

// A Pod is a pod and what became of it.
type Pod struct {
	Namespace   string                  `json:"namespace"`
	Name        string                  `json:"name"`
	Labels      map[string]string       `json:"labels,omitzero"`
	Annotations map[string]string       `json:"annotations,omitzero"`
	Owners      []metav1.OwnerReference `json:"owners,omitzero"`
	// Spec is the UID of an entry of [SpecKind].
	Spec string `json:"spec"`

	Node string `json:"node,omitzero"`
	// Bound and Ended are when the pod took its room on the node, and gave it up.
	Bound   sim.Time `json:"bound,omitzero"`
	Ended   sim.Time `json:"ended,omitzero"`
	Outcome string   `json:"outcome,omitzero"`
	// Eviction is the reason that the cluster gave, if it evicted the pod.
	Eviction string `json:"eviction,omitzero"`
}

// A Gang names the Volcano Job or the PodGroup that pods belong to.
type Gang struct{ Kind, Namespace, Name string }

// Compare orders gangs by name.
func (g Gang) Compare(other Gang) int {
	return cmp.Or(cmp.Compare(g.Namespace, other.Namespace), cmp.Compare(g.Name, other.Name), cmp.Compare(g.Kind, other.Kind))
}

// Watched reports whether the recorder could list the objects of a kind.
func (m *Mark) Watched(kind string) bool { return m.Cursors[kind].Version != "" }

// GangOf returns the gang that a pod names, if gangs of that kind are recorded.
func (m *Mark) GangOf(pod *Pod) (Gang, bool) {
	if job := pod.Annotations[batch.JobNameKey]; job != "" && m.Watched(JobKind) {
		return Gang{JobKind, pod.Namespace, job}, true
	}
	group := pod.Annotations[scheduling.KubeGroupNameAnnotationKey]
	return Gang{GroupKind, pod.Namespace, group}, group != "" && m.Watched(GroupKind)
}

// How a pod ended.
const (
	Succeeded = "succeeded"
	Failed    = "failed"
	Deleted   = "deleted"
	// Vanished pods went during a gap, whose middle stands for their end.
	Vanished = "vanished"
)

// describesCluster reports whether an entry is one of the few that a reader needs
// before the work. They come first in a part.
func (e *Entry) describesCluster() bool { return slices.Contains(clusterKinds, e.Kind) }

var clusterKinds = []string{NodeKind, QueueKind, ClassKind, BudgetKind, SpecKind, ConfigKind, GapKind}

// A line of the journal is an entry or a mark.
type line struct {
	Entry
	Mark *Mark `json:"mark,omitzero"`
}
