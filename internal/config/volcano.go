package config

import "strings"

// What Volcano has, whether or not a registry models it.

const volcanoVersion = "v1.15.1"

var volcanoKeys = []string{"actions", "tiers", "configurations", "metrics"}

// A volcanoPolicy describes one of Volcano's plugins or actions. Hooks and
// arguments are listed only for those that Scoria models.
type volcanoPolicy struct {
	// hooks names the switches that do something for the plugin.
	hooks     []string
	arguments []string
	// retired arguments were read by earlier versions.
	retired []string
	// decodes is set if a value of the wrong type is fatal, and not ignored.
	decodes bool
}

var volcanoActions = map[string]volcanoPolicy{
	"enqueue":  {retired: []string{"overcommit-factor"}},
	"allocate": {arguments: []string{"predicateErrorCacheEnable"}},
	"backfill": {arguments: []string{"predicateErrorCacheEnable"}},
	"reclaim":  {arguments: []string{"predicateErrorCacheEnable"}},
	"preempt": {arguments: strings.Fields(`predicateErrorCacheEnable enableTopologyAwarePreemption
		topologyAwarePreemptWorkerNum minCandidateNodesPercentage minCandidateNodesAbsolute maxCandidateNodesAbsolute`)},
	"gangpreempt": {},
	"gangreclaim": {},
	"shuffle":     {},
}

var volcanoPlugins = map[string]volcanoPolicy{
	"priority":    {hooks: strings.Fields("enableJobOrder enableTaskOrder enableJobStarving enablePreemptable")},
	"gang":        {hooks: strings.Fields("enableJobOrder enableJobReady enableJobPipelined enableJobStarving enablePreemptable enableReclaimable")},
	"conformance": {hooks: strings.Fields("enablePreemptable enableReclaimable")},
	"drf":         {hooks: strings.Fields("enableJobOrder enableQueueOrder enablePreemptable enableReclaimable enableHierarchy")},
	"proportion":  {hooks: strings.Fields("enableQueueOrder enableJobEnqueued enabledOverused enabledAllocatable enableReclaimable enablePreemptive")},
	"capacity": {
		hooks:     strings.Fields("enableQueueOrder enableJobEnqueued enabledAllocatable enableReclaimable enablePreemptive enableHierarchy"),
		arguments: strings.Fields("ancestorReclaimLevel capacity.DynamicResourceAllocationEnable capacity.DRAConsumableCapacityEnable"),
	},
	"overcommit": {hooks: []string{"enableJobEnqueued"}, arguments: []string{"overcommit-factor"}},
	"sla":        {hooks: strings.Fields("enableJobOrder enableJobEnqueued enableJobPipelined"), arguments: []string{"sla-waiting-time"}},
	"predicates": {
		hooks: []string{"enablePredicate"},
		arguments: strings.Fields(`predicate.NodeAffinityEnable predicate.NodePortsEnable predicate.TaintTolerationEnable
			predicate.PodAffinityEnable predicate.PodTopologySpreadEnable predicate.NodeVolumeLimitsEnable
			predicate.VolumeZoneEnable predicate.VolumeBindingEnable predicate.CacheEnable
			volumebinding.weight volumebinding.bindTimeoutSeconds volumebinding.shape dynamicresources.filterTimeoutSeconds`),
		retired: strings.Fields("predicate.GPUSharingEnable predicate.GPUNumberEnable predicate.VGPUEnable predicate.ProportionalEnable predicate.DynamicResourceAllocationEnable"),
	},
	"nodeorder": {
		hooks: []string{"enableNodeOrder"},
		arguments: strings.Fields(`leastrequested.weight mostrequested.weight balancedresource.weight nodeaffinity.weight
			podaffinity.weight tainttoleration.weight imagelocality.weight podtopologyspread.weight`),
	},
	"binpack": {hooks: []string{"enableNodeOrder"}, arguments: strings.Fields("binpack.weight binpack.cpu binpack.memory binpack.resources")},
	"resource-strategy-fit": {
		hooks:     []string{"enableNodeOrder", "enablePredicate"},
		arguments: strings.Fields("resourceStrategyFitWeight resources sra proportional"),
		decodes:   true,
	},
	"cdp": {}, "deviceshare": {}, "extender": {}, "network-topology-aware": {}, "nodegroup": {}, "numa-aware": {},
	"pdb": {}, "rescheduling": {}, "resourcequota": {}, "task-topology": {}, "tdm": {}, "usage": {},
}
