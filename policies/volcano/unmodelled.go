package volcano

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// relianceOn returns the test for one of Volcano's plugins, actions or arguments.
func (c *document) relianceOn(name string) config.RelianceTest {
	switch name {
	case "deviceshare":
		return c.onDeviceShare
	case "extender":
		return c.onExtender
	case "usage":
		return c.onUsage
	case "rescheduling":
		return c.onRescheduling
	case "tdm":
		return onRevocableZones
	case "gangpreempt", "enableTopologyAwarePreemption":
		return onPreemption
	case "gangreclaim":
		return onReclaim
	case "resourcequota":
		return config.Perhaps("it holds jobs back if their namespaces have ResourceQuotas")
	case "network-topology-aware":
		return config.Perhaps("it scores nodes for every pod if the cluster has HyperNodes")
	case "task-topology":
		return config.Perhaps("it places the pods of jobs that have task-topology annotations")
	case "numa-aware", "cdp", "volumebinding.weight", "volumebinding.shape", "volumebinding.bindTimeoutSeconds", "dynamicresources.filterTimeoutSeconds":
		return config.Never // These act on what a pod asks for, and the trace's reader reports such pods.
	case "shuffle", "topologyAwarePreemptWorkerNum", "minCandidateNodesPercentage", "minCandidateNodesAbsolute", "maxCandidateNodesAbsolute":
		return config.Never // These act only through another omission, which is judged itself.
	}
	return config.Unknown
}

func surely(reason string) config.Reliance { return config.Reliance{Reason: reason, Certain: true} }

// sharedDevices has, for each of deviceshare's switches, the start of the names of
// the resources that it then manages.
var sharedDevices = map[string]string{
	"deviceshare.GPUSharingEnable":            "volcano.sh/gpu-",
	"deviceshare.GPUNumberEnable":             "volcano.sh/gpu-",
	"deviceshare.VGPUEnable":                  "volcano.sh/vgpu-",
	"deviceshare.AscendHAMiVNPUEnable":        "huawei.com/",
	"deviceshare.AscendMindClusterVNPUEnable": "huawei.com/",
}

func (c *document) onDeviceShare(w *sim.World) config.Reliance {
	a := c.lastListed(c.plugin("deviceshare")).arguments
	for _, key := range sortedKeys(sharedDevices) {
		resource := requested(w, func(resource string) bool { return strings.HasPrefix(resource, sharedDevices[key]) })
		on, _ := config.Convert(policies.Bool, a.Set[key])
		if on == true && resource != "" {
			return surely("pods ask for " + resource + ", which it fits to single devices")
		}
	}
	return config.Reliance{}
}

func (c *document) onExtender(w *sim.World) config.Reliance {
	a := c.lastListed(c.plugin("extender")).arguments
	if !a.IsSet("extender.urlPrefix") {
		return config.Reliance{}
	}
	managed, _ := a.Set["extender.managedResources"].([]any)
	if len(managed) > 0 && requested(w, func(resource string) bool { return slices.Contains(managed, any(resource)) }) == "" {
		return config.Reliance{Reason: "no pod asks for its managed resources, but it may still vote on jobs and queues"}
	}
	return surely("an outside service has a say in where and when these pods run")
}

func (c *document) onUsage(*sim.World) config.Reliance {
	if len(c.metrics) == 0 {
		return config.Reliance{} // It has no measurements, so it passes every node.
	}
	return surely("it filters and scores nodes for every pod by their measured load")
}

func (c *document) onRescheduling(*sim.World) config.Reliance {
	if c.action("shuffle") == nil {
		return config.Reliance{}
	}
	return surely("with shuffle, it evicts running pods by their nodes' measured load")
}

func onRevocableZones(w *sim.World) config.Reliance {
	if slices.ContainsFunc(w.Nodes, func(node sim.NodeSpec) bool { return node.Labels["volcano.sh/revocable-zone"] != "" }) {
		return surely("some nodes are in revocable zones, which it keeps ordinary pods off")
	}
	return config.Reliance{Reason: "it also orders jobs, and chooses victims, by whether they are preemptable"}
}

func onPreemption(w *sim.World) config.Reliance {
	priorities := map[int]int32{} // of each queue's first job
	for j := range w.Jobs {
		first, seen := priorities[w.QueueOf(j)]
		if !seen {
			priorities[w.QueueOf(j)] = w.Jobs[j].Priority
		} else if first != w.Jobs[j].Priority {
			return surely("jobs of one queue differ in priority, so it would choose which are evicted")
		}
	}
	return config.Reliance{Reason: "the jobs of each queue have one priority, but other plugins may offer it victims"}
}

func onReclaim(w *sim.World) config.Reliance {
	for j := range w.Jobs {
		if w.QueueOf(j) != w.QueueOf(0) {
			return surely("the jobs are in several queues, among which it would evict")
		}
	}
	return config.Reliance{}
}
