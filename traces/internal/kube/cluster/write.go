package cluster

import (
	"io"

	"go.yaml.in/yaml/v3"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A queueManifest is a Queue without the empty fields that Volcano's own type
// would write, and in the order in which people write them.
type queueManifest struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct {
		Name        string
		Annotations map[string]string `yaml:",omitempty"`
	}
	Spec struct {
		Weight      int32
		Parent      string                               `yaml:",omitempty"`
		Priority    int32                                `yaml:",omitempty"`
		Reclaimable *bool                                `yaml:",omitempty"`
		Guarantee   struct{ Resource map[string]string } `yaml:",omitempty"`
		Deserved    map[string]string                    `yaml:",omitempty"`
		Capability  map[string]string                    `yaml:",omitempty"`
		Affinity    *affinityManifest                    `yaml:",omitempty"`
	}
	Status struct{ State scheduling.QueueState } `yaml:",omitempty"`
}

type affinityManifest struct {
	To   groupsManifest `yaml:"nodeGroupAffinity,omitempty"`
	From groupsManifest `yaml:"nodeGroupAntiAffinity,omitempty"`
}

type groupsManifest struct {
	Required  []string `yaml:"requiredDuringSchedulingIgnoredDuringExecution,omitempty"`
	Preferred []string `yaml:"preferredDuringSchedulingIgnoredDuringExecution,omitempty"`
}

// WriteQueues writes a stream of Volcano Queues.
func WriteQueues(w io.Writer, queues []sim.QueueSpec) error {
	if len(queues) == 0 {
		return nil
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	for _, queue := range queues {
		if err := encoder.Encode(manifestOf(queue)); err != nil {
			return err
		}
	}
	return encoder.Close()
}

func manifestOf(queue sim.QueueSpec) queueManifest {
	m := queueManifest{APIVersion: scheduling.SchemeGroupVersion.String(), Kind: "Queue"}
	m.Metadata.Name = queue.Name
	m.Spec.Weight, m.Spec.Parent, m.Spec.Priority = max(queue.Weight, 1), queue.Parent, queue.Priority
	m.Spec.Guarantee.Resource = quantities(queue.Guarantee)
	m.Spec.Deserved, m.Spec.Capability = quantities(queue.Deserved), quantities(queue.Capability)
	if queue.Unreclaimable {
		m.Spec.Reclaimable = new(false)
	}
	if g := queue.NodeGroups; g != nil {
		m.Spec.Affinity = &affinityManifest{groupsManifest{g.Required, g.Preferred}, groupsManifest{g.Forbidden, g.Avoided}}
	}
	if queue.Closed {
		m.Status.State = scheduling.QueueStateClosed
	}
	if queue.Hierarchy != "" {
		m.Metadata.Annotations = map[string]string{
			scheduling.KubeHierarchyAnnotationKey:       queue.Hierarchy,
			scheduling.KubeHierarchyWeightAnnotationKey: queue.HierarchyWeights,
		}
	}
	return m
}

func quantities(amounts sim.Amounts) map[string]string {
	written := map[string]string{}
	for _, amount := range amounts {
		written[amount.Resource] = cell.FormatQuantity(amount)
	}
	return written
}
