package kube

import (
	"reflect"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
)

// What follows are facts about this version of Kubernetes, with its default feature gates.
const kubernetesVersion = "v1.35"

const (
	kind  = "KubeSchedulerConfiguration"
	group = "kubescheduler.config.k8s.io/"
)

// removedIn has the release that dropped each older version that Scoria reads.
var removedIn = map[string]string{group + "v1beta2": "v1.28", group + "v1beta3": "v1.29"}

// The extension points that bear on a replay.
const (
	multiPoint = "multiPoint"
	queueSort  = "queueSort"
	preFilter  = "preFilter"
	filter     = "filter"
	postFilter = "postFilter"
	preScore   = "preScore"
	score      = "score"
	bind       = "bind"
)

var points = []string{"preEnqueue", queueSort, preFilter, filter, postFilter, preScore, score, "reserve", "permit", "preBind", bind, "postBind"}

const prioritySort, claims = "PrioritySort", "DynamicResources"

// An inTree is one of Kubernetes' own plugins.
type inTree struct {
	name string
	// points are those that it extends. An asterisk marks one that fails without the one before.
	points string
	weight int32
	// storage plugins concern volumes or resource claims, and gated ones are off by default.
	storage, gated bool
	args           reflect.Type
}

// inTrees are in the order of the default multiPoint.
var inTrees = []inTree{
	{name: "SchedulingGates", points: "preEnqueue"},
	{name: prioritySort, points: "queueSort"},
	{name: plugin.Unschedulable, points: "filter"},
	{name: "NodeName", points: "filter"},
	{name: plugin.Taints, points: "filter preScore score*", weight: 3},
	{name: plugin.NodeAffinity, points: "preFilter filter preScore score", weight: 2, args: reflect.TypeFor[configv1.NodeAffinityArgs]()},
	{name: plugin.Ports, points: "preFilter filter*"},
	{name: plugin.Fit, points: "preFilter filter* preScore score", weight: 1, args: reflect.TypeFor[configv1.NodeResourcesFitArgs]()},
	{name: "VolumeRestrictions", points: "preFilter filter", storage: true},
	{name: "NodeVolumeLimits", points: "preFilter filter", storage: true},
	{name: "VolumeBinding", points: "preFilter filter preScore score reserve preBind", storage: true, args: reflect.TypeFor[configv1.VolumeBindingArgs]()},
	{name: "VolumeZone", points: "preFilter filter", storage: true},
	{name: plugin.Spread, points: "preFilter filter* preScore score*", weight: 2, args: reflect.TypeFor[configv1.PodTopologySpreadArgs]()},
	{name: plugin.PodAffinity, points: "preFilter filter* preScore score*", weight: 2, args: reflect.TypeFor[configv1.InterPodAffinityArgs]()},
	{name: claims, points: "preEnqueue preFilter filter postFilter score reserve preBind", weight: 2, storage: true, args: reflect.TypeFor[configv1.DynamicResourcesArgs]()},
	{name: plugin.Preemption, points: "preEnqueue postFilter", args: reflect.TypeFor[configv1.DefaultPreemptionArgs]()},
	{name: plugin.Balanced, points: "preScore score", weight: 1, args: reflect.TypeFor[configv1.NodeResourcesBalancedAllocationArgs]()},
	{name: plugin.Images, points: "score", weight: 1},
	{name: "DefaultBinder", points: "bind"},
	{name: "NodeDeclaredFeatures", points: "preFilter filter", gated: true},
	{name: "GangScheduling", points: "preEnqueue reserve permit", gated: true},
}

func findInTree(name string) (inTree, bool) {
	if i := slices.IndexFunc(inTrees, func(t inTree) bool { return t.name == name }); i >= 0 {
		return inTrees[i], true
	}
	return inTree{}, false
}

func isInTree(name string) bool {
	_, found := findInTree(name)
	return found
}

func (t inTree) extends(point string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(t.points, "*", "")), point)
}

func (t inTree) needsPreparing(point string) bool {
	return slices.Contains(strings.Fields(t.points), point+"*")
}

// defaultWeight is as of the file's version: v1beta3 raised three of them.
func (c *document) defaultWeight(t inTree) int32 {
	if c.written.APIVersion == group+"v1beta2" && t.name != plugin.Spread {
		return min(t.weight, 1)
	}
	return t.weight
}

const volumeLimits = "NodeVolumeLimits"

// successors has what took the place of each plugin that is gone.
var successors = map[string]string{
	"NodeResourcesLeastAllocated": "the scoringStrategy of NodeResourcesFit",
	"NodeResourcesMostAllocated":  "the scoringStrategy of NodeResourcesFit",
	"RequestedToCapacityRatio":    "the scoringStrategy of NodeResourcesFit",
	"SelectorSpread":              plugin.Spread,
	"NodeLabel":                   plugin.NodeAffinity,
	"ServiceAffinity":             plugin.PodAffinity,
	"NodePreferAvoidPods":         plugin.Taints,
	"AzureDiskLimits":             volumeLimits,
	"CinderLimits":                volumeLimits,
	"EBSLimits":                   volumeLimits,
	"GCEPDLimits":                 volumeLimits,
}

// lingers reports whether a plugin that is gone from v1 is in the file's version.
func (c *document) lingers(name string) bool {
	return removedIn[c.written.APIVersion] != "" && (name == "SelectorSpread" || successors[name] == volumeLimits)
}
