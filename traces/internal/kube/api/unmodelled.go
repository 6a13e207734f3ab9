package api

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A Gap is kept with its object until that is part of a job, which counts it
// once however many of its pods have it.
type Gap struct {
	Kind         input.GapKind
	What, Remedy string
}

// NoteGap gives the object a gap, once.
func (o *Object) NoteGap(g Gap) {
	if !slices.Contains(o.Gaps, g) {
		o.Gaps = append(o.Gaps, g)
	}
}

// NotModelled notes, if the object has it, something that can change where or
// when a pod runs, and that a replay ignores.
func (o *Object) NotModelled(has bool, what string) {
	if has {
		o.NoteGap(Gap{Kind: input.Unmodelled, What: what})
	}
}

// These are not modelled, and objects of several kinds can ask for them.
const (
	NetworkTopology = "network topology"
	NUMAPolicy      = "a NUMA policy"
	VolumeClaims    = "where volume claims let a pod go"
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
	{"volcano.sh/network-topology-", NetworkTopology},
	{"volcano.sh/task-topology", "task topology"},
	{"volcano.sh/resource-strategy-", "a pod's own resource strategy"},
	{"volcano.sh/jdb-", "a job's disruption budget"},
	{scheduling.NumaPolicyKey, NUMAPolicy},
	{scheduling.RevocableZone, "a revocable zone"},
	{scheduling.CooldownTime, "a cooldown time"},
}

// sharedDevice matches the resources that stand for a part of one card. A
// replay counts them for the node as a whole, so it finds room where no card has any.
var sharedDevice = lazy.Regexp(`^(volcano\.sh/v?gpu-|nvidia\.com/gpu(mem|cores)|aliyun\.com/gpu-|koordinator\.sh/gpu-|tencent\.com/vcuda-|huawei\.com/(npu-core|.*-memory))`)

// NoteUnmodelledKeys notes what labels and annotations ask for that a replay ignores.
func (o *Object) NoteUnmodelledKeys(meta *metav1.ObjectMeta) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(meta.Labels)), maps.Keys(meta.Annotations))
	for _, known := range unmodelledKeys {
		o.NotModelled(slices.ContainsFunc(keys, func(key string) bool {
			return strings.HasPrefix(key, known.prefix) && meta.Annotations[key] != string(batch.None)
		}), known.what)
	}
}

// NoteUnmodelledPod does the same for a whole pod.
func (o *Object) NoteUnmodelledPod(pod *corev1.Pod, requests sim.Amounts) {
	spec := &pod.Spec
	claims := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }
	shares := func(a sim.Amount) bool { return sharedDevice().MatchString(a.Resource) }
	grace := spec.TerminationGracePeriodSeconds
	o.NoteUnmodelledKeys(&pod.ObjectMeta)
	o.NotModelled(slices.ContainsFunc(requests, shares), deviceSharing)
	o.NotModelled(slices.ContainsFunc(spec.Volumes, claims), VolumeClaims)
	o.NotModelled(len(spec.ResourceClaims) > 0, "resource claims")
	o.NotModelled(len(spec.SchedulingGates) > 0, "scheduling gates")
	o.NotModelled(spec.SchedulingGroup != nil, foreignGang)
	o.NotModelled(grace != nil && *grace > corev1.DefaultTerminationGracePeriodSeconds, "a pod's own grace period")
	// In a dump these have had their effect, and the scheduler has given a pod its nodeName.
	o.NotModelled(spec.NodeName != "" && (!o.Dumped || o.Kind != "Pod"), "a fixed nodeName")
	o.NotModelled(spec.RuntimeClassName != nil && !o.Dumped, "a runtime class's overhead and node selector")
	o.NotModelled(spec.ActiveDeadlineSeconds != nil && !o.Dumped, "activeDeadlineSeconds")
}
