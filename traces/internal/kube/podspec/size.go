package podspec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// What Kubernetes' scoring assumes of a container that asks for no CPU or memory.
const (
	assumedCPU    = 100
	assumedMemory = 200 << 20
)

// Size works out what a pod asks for, by Kubernetes' rule for init containers,
// sidecars and overhead. It fills in the requests that limits imply, as the API
// server does, but first notes what was declared without them.
func Size(o *api.Object, path string, pod *corev1.Pod) (size sim.Template, err error) {
	if err := checkContainers(o, path+"spec", &pod.Spec); err != nil {
		return size, err
	}
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	declared, err1 := o.Amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))
	implyRequests(pod)
	requests, err2 := o.Amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))
	options.NonMissingContainerRequests = corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(assumedCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(assumedMemory, resource.BinarySI),
	}
	padded, err3 := o.Amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))

	size.Requests = api.Schedulable(requests)
	if declared = api.Schedulable(declared); !slices.Equal(declared, size.Requests) {
		size.Declared = &declared
	}
	cpu, _ := padded.Of("cpu")
	memory, _ := padded.Of("memory")
	requestedCPU, _ := size.Requests.Of("cpu")
	requestedMemory, _ := size.Requests.Of("memory")
	if cpu != cmp.Or(requestedCPU, assumedCPU) || memory != cmp.Or(requestedMemory, assumedMemory) {
		size.Assumed = sim.Amounts{{Resource: "cpu", Value: cpu}, {Resource: "memory", Value: memory}}
	}
	return size, cmp.Or(err1, err2, err3)
}

// containers returns the init containers, then the others.
func containers(spec *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func implyRequests(pod *corev1.Pod) {
	imply := func(r *corev1.ResourceRequirements, from corev1.ResourceList) {
		requests := corev1.ResourceList{}
		maps.Copy(requests, from)
		maps.Copy(requests, r.Requests)
		r.Requests = requests
	}
	for _, container := range containers(&pod.Spec) {
		imply(&container.Resources, container.Resources.Limits)
	}
	// A limit on the whole pod implies a request only where no container has one.
	if whole := pod.Spec.Resources; whole != nil && len(whole.Limits) > 0 {
		imply(whole, resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}))
		imply(whole, whole.Limits)
	}
}

// checkContainers refuses the resources that Kubernetes would.
func checkContainers(o *api.Object, path string, spec *corev1.PodSpec) error {
	if len(spec.Containers) == 0 {
		return api.RefusedIn(path+".containers", "a pod needs at least one container")
	}
	for i, container := range containers(spec) {
		own := manifest.Item(path+".initContainers", i) + ".resources"
		if i >= len(spec.InitContainers) {
			own = manifest.Item(path+".containers", i-len(spec.InitContainers)) + ".resources"
		}
		requests, err1 := o.Written(own+".requests", "requests", container.Resources.Requests)
		limits, err2 := o.Written(own+".limits", "limits", container.Resources.Limits)
		err := cmp.Or(err1, err2)
		if err == nil && !o.Dumped {
			err = manifest.In(own, checkRequests(requests, limits))
		}
		if err != nil {
			return fmt.Errorf("container %.80q: %w", container.Name, err)
		}
	}
	return nil
}

func checkRequests(requests, limits sim.Amounts) error {
	if err := cmp.Or(manifest.In("requests", checkAmounts(requests)), manifest.In("limits", checkAmounts(limits))); err != nil {
		return err
	}
	for _, request := range requests {
		most, limited := limits.Of(request.Resource)
		if limited && request.Value > most {
			return api.RefusedIn("requests."+request.Resource, "the request for %s is above its limit", request.Resource)
		}
		if (isExtended(request.Resource) || strings.HasPrefix(request.Resource, corev1.ResourceHugePagesPrefix)) && (!limited || request.Value != most) {
			return api.RefusedIn("requests."+request.Resource, "a request for %s needs a limit that is equal to it", request.Resource)
		}
	}
	return nil
}

// isExtended reports whether a resource is from outside Kubernetes' own domain.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
}

func checkAmounts(amounts sim.Amounts) error {
	for _, amount := range amounts {
		if !cell.IsResource(amount.Resource) {
			return api.RefusedIn(amount.Resource, "%.80q is not cpu, memory or a resource with a domain, such as %s", amount.Resource, sim.GPU)
		}
		if isExtended(amount.Resource) && amount.Value%1000 != 0 {
			return api.RefusedIn(amount.Resource, "%s must be a whole number", amount.Resource)
		}
	}
	return nil
}
