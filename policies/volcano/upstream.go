package volcano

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
	// needs gives the switch, or the other argument, without which an argument does nothing.
	needs map[string]string
	// unused arguments are read, and then change no decision.
	unused []string
	// decoded are the arguments for which a value of the wrong type is fatal, and not ignored.
	decoded []string
}

var volcanoActions = map[string]volcanoPolicy{
	"enqueue":  {retired: []string{"overcommit-factor"}},
	"allocate": {arguments: []string{"predicateErrorCacheEnable"}},
	"backfill": {arguments: []string{"predicateErrorCacheEnable"}, unused: []string{"predicateErrorCacheEnable"}},
	"reclaim":  {arguments: []string{"predicateErrorCacheEnable"}, unused: []string{"predicateErrorCacheEnable"}},
	"preempt": {
		arguments: strings.Fields(`predicateErrorCacheEnable enableTopologyAwarePreemption
			topologyAwarePreemptWorkerNum minCandidateNodesPercentage minCandidateNodesAbsolute maxCandidateNodesAbsolute`),
		needs: map[string]string{
			"topologyAwarePreemptWorkerNum": "enableTopologyAwarePreemption",
			"minCandidateNodesPercentage":   "enableTopologyAwarePreemption",
			"minCandidateNodesAbsolute":     "enableTopologyAwarePreemption",
			"maxCandidateNodesAbsolute":     "enableTopologyAwarePreemption",
		},
	},
	"gangpreempt": {},
	"gangreclaim": {},
	"shuffle":     {},
}

var volcanoPlugins = map[string]volcanoPolicy{
	"priority":    {hooks: strings.Fields("enableJobOrder enableTaskOrder enableJobStarving enablePreemptable")},
	"gang":        {hooks: strings.Fields("enableJobOrder enableJobReady enableJobPipelined enableJobStarving enablePreemptable enableReclaimable")},
	"conformance": {hooks: strings.Fields("enablePreemptable enableReclaimable")},
	"pdb":         {hooks: strings.Fields("enablePreemptable enableReclaimable")},
	"drf":         {hooks: strings.Fields("enableJobOrder enableQueueOrder enablePreemptable enableReclaimable enableHierarchy")},
	"proportion":  {hooks: strings.Fields("enableQueueOrder enableJobEnqueued enabledOverused enabledAllocatable enableReclaimable enablePreemptive")},
	"capacity": {
		hooks:     strings.Fields("enableQueueOrder enableJobEnqueued enabledAllocatable enableReclaimable enablePreemptive enableHierarchy"),
		arguments: strings.Fields("ancestorReclaimLevel capacity.DynamicResourceAllocationEnable capacity.DRAConsumableCapacityEnable"),
		needs:     map[string]string{"ancestorReclaimLevel": hierarchySwitch},
	},
	"overcommit": {hooks: []string{"enableJobEnqueued"}, arguments: []string{"overcommit-factor"}},
	"sla":        {hooks: strings.Fields("enableJobOrder enableJobEnqueued enableJobPipelined"), arguments: []string{"sla-waiting-time"}},
	"predicates": {
		hooks: []string{"enablePredicate"},
		arguments: strings.Fields(`predicate.NodeAffinityEnable predicate.NodePortsEnable predicate.TaintTolerationEnable
			predicate.PodAffinityEnable predicate.PodTopologySpreadEnable predicate.NodeVolumeLimitsEnable
			predicate.VolumeZoneEnable predicate.VolumeBindingEnable predicate.CacheEnable
			volumebinding.weight volumebinding.bindTimeoutSeconds volumebinding.shape dynamicresources.filterTimeoutSeconds`),
		needs: map[string]string{
			"volumebinding.weight":             "predicate.VolumeBindingEnable",
			"volumebinding.bindTimeoutSeconds": "predicate.VolumeBindingEnable",
			"volumebinding.shape":              "predicate.VolumeBindingEnable",
		},
		decoded: strings.Fields("volumebinding.weight volumebinding.bindTimeoutSeconds volumebinding.shape dynamicresources.filterTimeoutSeconds"),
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
		needs:     map[string]string{strategyWeight: "enableNodeOrder", "resources": "enableNodeOrder", "sra": "enableNodeOrder", "proportional": "enablePredicate"},
		decoded:   strings.Fields("resourceStrategyFitWeight resources sra proportional"),
	},
	"nodegroup": {
		hooks:     strings.Fields("enablePredicate enableNodeOrder enableHierarchy"),
		arguments: strings.Fields("strict enablePreferredOrder"),
		needs:     map[string]string{"strict": "enablePredicate", "enablePreferredOrder": "enableNodeOrder"},
	},
	"cdp": {}, "deviceshare": {}, "extender": {}, "network-topology-aware": {}, "numa-aware": {},
	"rescheduling": {}, "resourcequota": {}, "task-topology": {}, "tdm": {}, "usage": {},
}
