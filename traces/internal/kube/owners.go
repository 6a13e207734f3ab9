package kube

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/controller"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

var (
	podTemplate = lazy.Regexp(`"containers"\s*:\s*\[`)
	// These kinds make pods with no pod template in their spec.
	templateless = []string{"SparkApplication", "FlinkDeployment", "TrainJob", "JobFlow", "Workflow", "TaskRun", "InferenceService", "VirtualMachineInstance"}
	// These have a pod template, but only for other objects to use.
	blueprint = lazy.Regexp(`(Template|Runtime|Configuration|^Workload)$`)
)

// An owner is an object that makes pods.
type owner struct {
	*api.Object
	// text is kept if it can be read as work.
	text []byte
	// selector is set if its pods get the default topology spread.
	selector *metav1.LabelSelector
	// group is what Volcano would make for its pods.
	group scheduling.PodGroupSpec
}

// readOther skips an object of another kind, unless it makes pods. Whether it is
// work of its own depends on whether any of those turns up.
func (r *TraceReader) readOther(o *api.Object) {
	var written struct {
		Metadata metav1.ObjectMeta
		Spec     json.RawMessage
		Status   struct{ DesiredNumberScheduled *int }
	}
	var spec struct {
		Replicas *int
		Selector *metav1.LabelSelector
	}
	// Any kind may come here, so a field of another type is no mistake.
	_ = json.Unmarshal(o.JSON, &written)
	_ = json.Unmarshal(written.Spec, &spec)
	isZero := func(count *int) bool { return count != nil && *count == 0 }
	readable := controller.Reads(o.Object) && !o.Recorded
	makesPods := readable || podTemplate().Match(written.Spec) && !blueprint().MatchString(o.Kind) || slices.Contains(templateless, o.Kind)
	if o.Recorded { // it comes without its template, and only with its pods
		makesPods, spec.Replicas = true, nil
		r.accounted[keyOf(o)] = true
	}
	if !makesPods || isZero(spec.Replicas) || isZero(written.Status.DesiredNumberScheduled) {
		o.Skip()
		return
	}
	o.NoteUnmodelledKeys(&written.Metadata)
	made := &owner{Object: o, group: controller.DefaultGroup(written.Metadata.Annotations)}
	if controller.Spreads(o.Kind) && spec.Selector != nil && r.specs.NoteSelector(spec.Selector) == nil {
		made.selector = spec.Selector
	}
	if readable {
		made.text = o.JSON
	}
	o.JSON = nil
	r.controllers = append(r.controllers, made)
	r.noteOwners(o)
}

func keyOf(o *api.Object) manifest.Key {
	return manifest.Key{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// noteOwners records that an object accounts for the work of those that made it.
func (r *TraceReader) noteOwners(o *api.Object) {
	for _, owner := range o.Owners {
		r.accounted[owner] = true
		// Dumps often lack the ReplicaSet or the Job, whose name is its maker's with a suffix.
		maker := map[string]string{"ReplicaSet": "Deployment", "Job": "CronJob"}[owner.Kind]
		if end := strings.LastIndexByte(owner.Name, '-'); maker != "" && end > 0 {
			r.accounted[manifest.Key{Kind: maker, Namespace: owner.Namespace, Name: owner.Name[:end]}] = true
		}
	}
}

// settleOwners reads the work that no pod stands for, and hands what the rest
// asks for down to its pods.
func (r *TraceReader) settleOwners() error {
	r.ownerOf = make(map[manifest.Key]*owner, len(r.controllers))
	for _, o := range r.controllers {
		r.ownerOf[keyOf(o.Object)] = o
		switch {
		case r.accounted[keyOf(o.Object)]:
			o.Use()
		case o.text != nil:
			o.JSON, r.tooLate = o.text, time.Time{}
			if err := r.readWork(o.Object, r.readWorkload); err != nil {
				return o.Wrap(err)
			}
		default:
			o.Skip()
			o.At.NoteGap(input.LeftOut, "a kind that is not read ("+o.Kind+")", "Give its pods and PodGroup too, or write it as a Volcano Job.")
		}
	}
	for _, p := range r.pods {
		for _, key := range p.origin.Owners {
			if o := r.ownerOf[key]; o != nil {
				p.origin.Gaps, p.constraints.Owner = append(p.origin.Gaps, o.Gaps...), cmp.Or(p.constraints.Owner, o.selector)
			} else if hash := p.constraints.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; key.Kind == "ReplicaSet" && hash != "" && !p.origin.Recorded {
				// A Deployment's ReplicaSet selects the pods that have its hash.
				p.constraints.Owner = &metav1.LabelSelector{MatchLabels: map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}}
				_ = r.specs.NoteSelector(p.constraints.Owner) // one that is not valid selects nothing
			}
		}
	}
	return nil
}

// trainingOwner returns the Kubeflow job that an object was made for, if any was.
func (r *TraceReader) trainingOwner(o *api.Object) (manifest.Key, bool) {
	for _, key := range o.Owners {
		if between := r.ownerOf[key]; key.Kind == "Job" && between != nil && len(between.Owners) > 0 {
			key = between.Owners[0] // an MPIJob's launcher is a batch Job
		}
		if controller.Trains(key.Kind) {
			return key, true
		}
	}
	return manifest.Key{}, false
}
