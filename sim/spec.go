package sim

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A NodeSpec describes one machine of the fleet.
type NodeSpec struct {
	Name string
	// Capacity is what the node can allocate. It must list "pods" to hold any.
	Capacity Amounts
	// Reserved is held throughout by pods outside the trace, such as DaemonSets'.
	Reserved Amounts
	Labels   map[string]string
	Taints   []corev1.Taint
	Images   []corev1.ContainerImage
	// Cordoned nodes count in the fleet's size, but predicates keeps pods off them.
	Cordoned bool
	// Join and Leave bound the node's time in the fleet. A Leave of 0 means never.
	Join, Leave Time
	// Outages are further absences, in order and apart from each other.
	Outages []Span
}

// Presence returns the spans during which the node is in the fleet, in order.
// The last one ends at [Never] if the node stays.
func (n *NodeSpec) Presence() []Span {
	start, leave := n.Join, n.Leave
	if leave == 0 {
		leave = Never
	}
	var spans []Span
	for _, outage := range n.Outages {
		if end := min(outage.Start, leave); start < end {
			spans = append(spans, Span{start, end})
		}
		start = max(start, outage.End)
	}
	if start < leave {
		spans = append(spans, Span{start, leave})
	}
	return spans
}

// A QueueSpec describes a Volcano queue.
type QueueSpec struct {
	Name string
	// Parent is "root" if empty.
	Parent string
	// Weight is 1 if 0.
	Weight, Priority                int32
	Capability, Guarantee, Deserved Amounts
	// Unreclaimable queues keep their pods when another queue reclaims.
	Unreclaimable bool
	// Closed queues admit and allocate nothing under proportion or capacity.
	Closed bool
	// Hierarchy and HierarchyWeights are hierarchical DRF's annotations, such as
	// "root/eng/prod" and "1/2/8".
	Hierarchy, HierarchyWeights string
}

// A JobSpec describes a job: roles of like pods that arrive together.
type JobSpec struct {
	Name string
	// Queue is "default" if empty.
	Queue    string
	User     string
	Submit   Time
	Priority int32
	// MinAvailable is how many pods, of any roles, the job needs at once.
	MinAvailable int32
	Roles        []RoleSpec
	// MinResources is what admission counts, where a PodGroup states it. If nil,
	// it is what the job's minimum of pods declares.
	MinResources *Amounts
	// Estimate is the run time that the user announced, or 0.
	Estimate Time
	// MaxWait is the job's own sla-waiting-time, or 0.
	MaxWait Time
	// RecordedWait is how long the job really waited, if HasRecordedWait.
	RecordedWait    Time
	HasRecordedWait bool
	// CutOff marks a job that was still running when its record ended.
	CutOff bool
}

// A RoleSpec describes the like pods of a job, which Volcano calls a task.
type RoleSpec struct {
	Name                   string
	Replicas, MinAvailable int32
	Duration               Time
	// Template should be shared by all roles whose pods are alike, which makes
	// a run faster and changes no result.
	Template *Template
	// Pods, if not nil, gives each replica a name and a duration of its own.
	Pods []PodSpec
	// Priority is the pods' priority. Most traces give them their job's.
	Priority int32
	// Unpreemptable pods are never evicted.
	Unpreemptable bool
	// NeverPreempts is preemptionPolicy: Never.
	NeverPreempts bool
	// Critical pods are system pods, which conformance protects.
	Critical bool
}

// A PodSpec is what sets one pod of a role apart.
type PodSpec struct {
	Name     string
	Duration Time
}

// PodName returns the name of a pod, given its role's index and its own.
func (j *JobSpec) PodName(role, index int) string {
	return string(j.AppendPodName(make([]byte, 0, 64), role, index))
}

// AppendPodName appends what [JobSpec.PodName] returns.
func (j *JobSpec) AppendPodName(text []byte, role, index int) []byte {
	spec := &j.Roles[role]
	if spec.Pods != nil {
		return append(text, spec.Pods[index].Name...)
	}
	text = append(append(text, j.Name...), '-')
	text = append(append(text, spec.Name...), '-')
	return strconv.AppendInt(text, int64(index), 10)
}

// PodDuration returns how long the pod of the given index runs.
func (r *RoleSpec) PodDuration(index int) Time {
	if r.Pods != nil {
		return r.Pods[index].Duration
	}
	return r.Duration
}

// A Template is what a pod asks of a node.
type Template struct {
	// Requests leaves out "pods", of which every pod takes one.
	Requests Amounts
	// Declared, if not nil, is what admission counts in place of Requests: the
	// requests as written, without those that only a limit implies.
	Declared *Amounts
	// Assumed, if not nil, is the CPU and memory that leastrequested and
	// mostrequested count, with Kubernetes' defaults for each container that
	// asks for none. If nil, the pod is taken to have one container.
	Assumed Amounts
	// Constraints is nil for none. Share it as templates are shared.
	Constraints *Constraints
}

// Constraints is everything about a pod but its size that bears on its node.
type Constraints struct {
	// NodeSelector is nil for none.
	NodeSelector labels.Selector
	Tolerations  []corev1.Toleration
	Affinity     *corev1.Affinity
	Spread       []corev1.TopologySpreadConstraint
	// HostPorts lists the container ports that have a host port.
	HostPorts []corev1.ContainerPort
	// Images has one entry for each container, init containers included.
	Images []string
	// Namespace and Labels are what other pods' affinities and spread match.
	Namespace string
	Labels    map[string]string
}
