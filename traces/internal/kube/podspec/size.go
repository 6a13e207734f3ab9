package kube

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
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// What Kubernetes' scoring assumes of a container that asks for no CPU or memory.
const (
	assumedCPU    = 100
	assumedMemory = 200 << 20
)

// amounts converts the resources at a path, in order of name. Messages call it field.
func (o *object) amounts(path, field string, list corev1.ResourceList) (sim.Amounts, error) {
	var amounts sim.Amounts
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity := list[name]
		value, err := cell.Amount(quantity, string(name))
		if err != nil {
			return nil, manifest.In(path+"."+string(name), fmt.Errorf("%s has %s of %.80q: %w", field, &quantity, name, err))
		}
		amounts = append(amounts, sim.Amount{Resource: string(name), Value: value})
	}
	return amounts, nil
}

// written is like amounts, for a field that a person wrote and may have slipped in.
func (o *object) written(path, field string, list corev1.ResourceList) (sim.Amounts, error) {
	amounts, err := o.amounts(path, field, list)
	for _, amount := range amounts {
		if cell.TinyMemory(amount) {
			o.WarnIn(path+".memory", "tiny memory", "in %s, "+cell.TinyMemoryWarning, field, amount.Value)
		}
	}
	return amounts, err
}

// isSchedulable is false for a quota's bookkeeping, such as count/pods and limits.cpu.
func isSchedulable(name string) bool {
	return (name == "pods" || cell.IsResource(name)) && !strings.HasPrefix(name, "requests.") && !strings.HasPrefix(name, "limits.")
}

// schedulable keeps the amounts above 0 of resources that pods can ask for.
func schedulable(amounts sim.Amounts) sim.Amounts {
	return slices.DeleteFunc(amounts, func(a sim.Amount) bool { return a.Value == 0 || !isSchedulable(a.Resource) })
}

// size works out what a pod asks for, by Kubernetes' rule for init containers,
// sidecars and overhead. It fills in the requests that limits imply, as the API
// server does, but first notes what was declared without them.
func (o *object) size(path string, pod *corev1.Pod) (size sim.Template, err error) {
	if err := o.checkContainers(path+"spec", &pod.Spec); err != nil {
		return size, err
	}
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	declared, err1 := o.amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))
	implyRequests(pod)
	requests, err2 := o.amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))
	options.NonMissingContainerRequests = corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(assumedCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(assumedMemory, resource.BinarySI),
	}
	padded, err3 := o.amounts(path+"spec", "the pod", resourcehelper.PodRequests(pod, options))

	size.Requests = schedulable(requests)
	if declared = schedulable(declared); !slices.Equal(declared, size.Requests) {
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
func (o *object) checkContainers(path string, spec *corev1.PodSpec) error {
	if len(spec.Containers) == 0 {
		return refusedIn(path+".containers", "a pod needs at least one container")
	}
	for i, container := range containers(spec) {
		own := manifest.Item(path+".initContainers", i) + ".resources"
		if i >= len(spec.InitContainers) {
			own = manifest.Item(path+".containers", i-len(spec.InitContainers)) + ".resources"
		}
		requests, err1 := o.written(own+".requests", "requests", container.Resources.Requests)
		limits, err2 := o.written(own+".limits", "limits", container.Resources.Limits)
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
			return refusedIn("requests."+request.Resource, "the request for %s is above its limit", request.Resource)
		}
		if (isExtended(request.Resource) || strings.HasPrefix(request.Resource, corev1.ResourceHugePagesPrefix)) && (!limited || request.Value != most) {
			return refusedIn("requests."+request.Resource, "a request for %s needs a limit that is equal to it", request.Resource)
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
			return refusedIn(amount.Resource, "%.80q is not cpu, memory or a resource with a domain, such as %s", amount.Resource, sim.GPU)
		}
		if isExtended(amount.Resource) && amount.Value%1000 != 0 {
			return refusedIn(amount.Resource, "%s must be a whole number", amount.Resource)
		}
	}
	return nil
}

// add returns sum + times × more, in order of name. A sum that is too large to
// count stays at the largest amount that any one quantity may have.
func add(sum, more sim.Amounts, times int32) sim.Amounts {
	for _, amount := range more {
		i := slices.IndexFunc(sum, func(a sim.Amount) bool { return a.Resource == amount.Resource })
		if i < 0 {
			i, sum = len(sum), append(sum, sim.Amount{Resource: amount.Resource})
		}
		sum[i].Value = int64(min(float64(sum[i].Value)+float64(float64(amount.Value)*float64(times)), limit.Amount))
	}
	build.Sort(sum)
	return sum
}

// withPod returns the amounts with the one pod that each pod takes.
func withPod(amounts sim.Amounts) sim.Amounts {
	return append(slices.Clip(amounts), sim.Amount{Resource: "pods", Value: 1})
}
