package world

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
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
	// Pool is nil unless the autoscaler decides when the node is in the fleet.
	Pool *Pool
	// Price is what an hour in the fleet costs.
	Price float64
}

// ComesOrGoes reports whether the node may be absent at any time.
func (n *NodeSpec) ComesOrGoes() bool {
	return n.Join != 0 || n.Leave != 0 || len(n.Outages) > 0 || n.Pool != nil
}

// Presence returns the spans during which the node is in the fleet, in order.
// The last one ends at [Never] if the node stays. For a pool's node, see [Record.Presence].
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
	// NodeGroups is the queue's affinity, which the plugin nodegroup reads, or nil.
	NodeGroups *NodeGroups
	// Account is nil unless the queue is one of Slurm's accounts.
	Account *Account
}

// NodeGroups names the groups of nodes that a queue's pods must have or would
// like, and those that they must or would rather avoid.
type NodeGroups struct {
	Required, Preferred, Forbidden, Avoided []string
}

// NoQueue is the queue of the jobs that another scheduler places, beside the one that is simulated.
// Their pods take room on nodes, but no queue's limits, admission or eviction applies to them.
const NoQueue = "(none)"

// A JobSpec describes a job: roles of like pods.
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
	// DistinctNodes puts each pod on a node of its own, as a batch system does
	// with a job's nodes. No configuration turns it off.
	DistinctNodes bool
	// Together pods work only while the job's minimum of them runs. When one is lost, all
	// leave their nodes and the job begins again from its checkpoint.
	Together bool
	// PlainPods exist whether or not the job is admitted. Others are made only once it is.
	PlainPods bool
	// SharesWork pools the pods' durations into one amount of work, which those that run work off
	// side by side. They all finish when it is done.
	SharesWork bool
	// CutOff marks a job that was still running when its record ended.
	CutOff bool
	// Underway marks a job that was already running when its record began. Its pods
	// that were then on a node start there, if it has room, whatever the scheduler.
	Underway        bool
	HasRecordedWait bool
	// Traits is nil for none.
	Traits *Traits
	// MinResources is what admission counts, where a PodGroup states it. If nil,
	// it is what the job's minimum of pods declares.
	MinResources *Amounts
	// Batch is nil unless the trace is Slurm's.
	Batch *Batch
	// Estimate is the run time that the user announced, or 0.
	Estimate Time
	// MaxWait is the job's own sla-waiting-time, or 0.
	MaxWait Time
	// RecordedWait is how long the job really waited, if HasRecordedWait.
	RecordedWait Time
}

// A RoleSpec describes the like pods of a job, which Volcano calls a task.
type RoleSpec struct {
	Name string
	// MinAvailable may be above Replicas, as a PodGroup's minTaskMember may. Under
	// gang, the job then never runs.
	Replicas, MinAvailable int32
	Duration               Time
	// Delay is how long after the job's submit time its pods arrive.
	Delay Time
	// Template should be shared by all roles whose pods are alike, which makes
	// a run faster and changes no result.
	Template *Template
	// Pods, if not nil, gives each replica a name, a duration and a delay of its own.
	Pods []PodSpec
	// DependsOn is nil unless the role's pods wait for other roles. They then have no delay.
	DependsOn *DependsOn
	// Priority is the pods' priority. Most traces give them their job's.
	Priority int32
	// Parallelism, unless 0, is how many pods arrive at first. Each of the others comes when one finishes.
	Parallelism int32
	// Ordered pods each arrive when the one before is bound, as a StatefulSet's do.
	Ordered bool
	// Unlabelled pods have no label at all, which Volcano's plugin pdb heeds.
	Unlabelled bool
	// Unpreemptable pods are never evicted.
	Unpreemptable bool
	// NeverPreempts is preemptionPolicy: Never.
	NeverPreempts bool
	// Critical pods are system pods, which conformance protects.
	Critical bool
	// Roleless pods have no volcano.sh/task-spec, so Volcano does not know them to be alike.
	Roleless bool
}

// A PodSpec is what sets one pod of a role apart.
type PodSpec struct {
	Name            string
	Duration, Delay Time
	// Node is where the pod really ran and RecordedStart is from when, if its trace says.
	Node          string
	RecordedStart Time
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

// PodDelay returns how long after its job the pod of the given index arrives, unless it [RoleSpec.Follows] another.
func (r *RoleSpec) PodDelay(index int) Time {
	if r.Pods != nil {
		return r.Pods[index].Delay
	}
	return r.Delay
}

// Follows reports whether the pod of the given index arrives when another is bound or finishes.
func (r *RoleSpec) Follows(index int) bool { return r.DependsOn != nil || r.FollowsSibling(index) }

// FollowsSibling reports whether that other is of its own role.
func (r *RoleSpec) FollowsSibling(index int) bool {
	return r.Ordered && index > 0 || r.Parallelism > 0 && index >= int(r.Parallelism)
}

// Late reports whether the pod of the given index may arrive after its job.
func (r *RoleSpec) Late(index int) bool { return r.PodDelay(index) > 0 || r.Follows(index) }

// AtOnce returns the most of the role's pods that have arrived and not finished at one time.
func (r *RoleSpec) AtOnce() int32 { return min(r.Replicas, cmp.Or(r.Parallelism, r.Replicas)) }

// Prompt returns how many of the role's pods are not late.
func (r *RoleSpec) Prompt() int32 {
	if r.Pods == nil && r.Delay == 0 && r.Parallelism == 0 && !r.Ordered && r.DependsOn == nil {
		return r.Replicas
	}
	var prompt int32
	for i := range int(r.Replicas) {
		if !r.Late(i) {
			prompt++
		}
	}
	return prompt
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
	// Scheduler is the pod's schedulerName, or "" if the trace has none.
	Scheduler string
	// Owner is the selector of the ReplicaSet or StatefulSet that controls the pod, or nil.
	Owner *metav1.LabelSelector
	// Budgets select the pod. All the pods of one share its pointer.
	Budgets []*Budget
}

// A Budget is a PodDisruptionBudget. At most one of its limits is set.
type Budget struct {
	Name                         string
	MinAvailable, MaxUnavailable *intstr.IntOrString
}

// ValidLimit reports whether a budget's limit is a number of pods or a percentage.
func ValidLimit(limit intstr.IntOrString) bool {
	pods, err := intstr.GetScaledValueFromIntOrPercent(&limit, 100, true)
	return err == nil && pods >= 0 && (limit.Type == intstr.Int || pods <= 100)
}
