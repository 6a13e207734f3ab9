package kube

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	bus "volcano.sh/apis/pkg/apis/bus/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A gap is kept with its object until that is part of a job, which counts it
// once however many of its pods have it.
type gap struct {
	kind         input.GapKind
	what, remedy string
}

func (o *object) noteGap(g gap) {
	if !slices.Contains(o.gaps, g) {
		o.gaps = append(o.gaps, g)
	}
}

// notModelled notes, if the object has it, something that can change where or
// when a pod runs, and that a replay ignores.
func (o *object) notModelled(has bool, what string) {
	if has {
		o.noteGap(gap{kind: input.Unmodelled, what: what})
	}
}

// countGaps counts the job under each gap that any of its objects has.
func (g *gang) countGaps() {
	var counted []gap
	count := func(o *object) {
		for _, gap := range o.gaps {
			if !slices.Contains(counted, gap) {
				counted = append(counted, gap)
				o.At.NoteGap(gap.kind, gap.what, gap.remedy)
			}
		}
	}
	count(g.origin)
	for _, p := range g.pods {
		count(p.origin)
	}
}

const (
	networkTopology = "network topology"
	numaPolicy      = "a NUMA policy"
	volumeClaims    = "where volume claims let a pod go"
	deviceSharing   = "device sharing"
	foreignGang     = "another scheduler's gang"
)

// unmodelledKeys says what is asked for by a label or an annotation that starts so.
var unmodelledKeys = []struct{ prefix, what string }{
	{"kueue.x-k8s.io/", "admission by Kueue"},
	{"scheduling.x-k8s.io/pod-group", foreignGang},
	{"pod-group.scheduling.sigs.k8s.io", foreignGang},
	{"gang.scheduling.koordinator.sh/", foreignGang},
	{"yunikorn.apache.org/task-group", foreignGang},
	{"gpu-fraction", deviceSharing},
	{"volcano.sh/network-topology-", networkTopology},
	{"volcano.sh/task-topology", "task topology"},
	{"volcano.sh/resource-strategy-", "a pod's own resource strategy"},
	{"volcano.sh/jdb-", "a job's disruption budget"},
	{scheduling.NumaPolicyKey, numaPolicy},
	{scheduling.RevocableZone, "a revocable zone"},
	{scheduling.CooldownTime, "a cooldown time"},
}

// sharedDevice matches the resources that stand for a part of one card. A
// replay counts them for the node as a whole, so it finds room where no card has any.
var sharedDevice = regexp.MustCompile(`^(volcano\.sh/v?gpu-|nvidia\.com/gpu(mem|cores)|aliyun\.com/gpu-|koordinator\.sh/gpu-|tencent\.com/vcuda-|huawei\.com/(npu-core|.*-memory))`)

func (o *object) noteUnmodelledKeys(meta *metav1.ObjectMeta) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(meta.Labels)), maps.Keys(meta.Annotations))
	for _, known := range unmodelledKeys {
		o.notModelled(slices.ContainsFunc(keys, func(key string) bool {
			return strings.HasPrefix(key, known.prefix) && meta.Annotations[key] != string(batch.None)
		}), known.what)
	}
}

func (o *object) noteUnmodelledPod(pod *corev1.Pod, requests sim.Amounts) {
	spec := &pod.Spec
	claims := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }
	shares := func(a sim.Amount) bool { return sharedDevice.MatchString(a.Resource) }
	grace := spec.TerminationGracePeriodSeconds
	o.noteUnmodelledKeys(&pod.ObjectMeta)
	o.notModelled(slices.ContainsFunc(requests, shares), deviceSharing)
	o.notModelled(slices.ContainsFunc(spec.Volumes, claims), volumeClaims)
	o.notModelled(len(spec.ResourceClaims) > 0, "resource claims")
	o.notModelled(len(spec.SchedulingGates) > 0, "scheduling gates")
	o.notModelled(spec.SchedulingGroup != nil, foreignGang)
	o.notModelled(grace != nil && *grace > corev1.DefaultTerminationGracePeriodSeconds, "a pod's own grace period")
	// In a dump these have had their effect, and the scheduler has given a pod its nodeName.
	o.notModelled(spec.NodeName != "" && (!o.Dumped || o.Kind != "Pod"), "a fixed nodeName")
	o.notModelled(spec.RuntimeClassName != nil && !o.Dumped, "a runtime class's overhead and node selector")
	o.notModelled(spec.ActiveDeadlineSeconds != nil && !o.Dumped, "activeDeadlineSeconds")
}

// noteUnmodelledJob is told whether the job's run times already show when each
// pod ends. If so, it makes no difference that one pod's end would end the others.
func (o *object) noteUnmodelledJob(job *batch.Job, endsKnown bool) {
	o.notModelled(job.Spec.NetworkTopology != nil, networkTopology)
	o.notModelled(len(job.Spec.Volumes) > 0, volumeClaims)
	o.notModelled(job.Spec.MinSuccess != nil && !endsKnown, "minSuccess")
	for _, spec := range job.Spec.Tasks {
		o.notModelled(spec.PartitionPolicy != nil, "a partition policy")
		o.notModelled(spec.TopologyPolicy != "" && spec.TopologyPolicy != batch.None, numaPolicy)
	}
	for _, policy := range policiesOf(job) {
		for _, event := range slices.Concat(policy.Events, []bus.Event{policy.Event}) {
			// No pod fails in a replay, so a policy on failure would never apply.
			idle := event == "" || event == bus.PodFailedEvent || event == bus.TaskFailedEvent || event == bus.TaskCompletedEvent && endsKnown
			together := restarts(policy) && (event == bus.PodEvictedEvent || event == bus.AnyEvent)
			o.notModelled(!idle && !together, "a policy that restarts or ends a job")
		}
	}
}
