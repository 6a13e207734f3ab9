package podspec

import (
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A budget is a PodDisruptionBudget.
type budget struct {
	*sim.Budget
	selector labels.Selector
}

// ReadBudget keeps the last of those that had one name in turn.
func (r *Reader) ReadBudget(o *api.Object) error {
	var written policyv1.PodDisruptionBudget
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	spec, known := &written.Spec, r.budgets[o.Namespace]
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		return api.RefusedIn("spec.maxUnavailable", "it has both minAvailable and maxUnavailable")
	}
	for path, limit := range map[string]*intstr.IntOrString{"spec.minAvailable": spec.MinAvailable, "spec.maxUnavailable": spec.MaxUnavailable} {
		if limit != nil && !sim.ValidLimit(*limit) {
			return api.RefusedIn(path, "%.80q is not a number of pods or a percentage", limit)
		}
	}
	if i := slices.IndexFunc(known, func(b budget) bool { return b.Name == o.FullName() }); i >= 0 {
		if !o.Dumped {
			return fmt.Errorf("%w a PodDisruptionBudget of this name", api.ErrDuplicate)
		}
		known = slices.Delete(known, i, i+1)
	}
	selector := labels.Nothing() // to both schedulers, an empty selector matches no pod
	if spec.Selector.Size() > 0 {
		if err := r.NoteSelector(spec.Selector); err != nil {
			return manifest.In("spec.selector", err)
		}
		selector, _ = metav1.LabelSelectorAsSelector(spec.Selector)
	}
	r.budgets[o.Namespace] = append(known, budget{&sim.Budget{Name: o.FullName(), MinAvailable: spec.MinAvailable, MaxUnavailable: spec.MaxUnavailable}, selector})
	o.Use()
	return nil
}

func (r *Reader) budgetsOf(c *sim.Constraints) (selecting []*sim.Budget) {
	for _, b := range r.budgets[c.Namespace] {
		if len(c.Labels) > 0 && b.selector.Matches(labels.Set(c.Labels)) {
			selecting = append(selecting, b.Budget)
		}
	}
	return selecting
}
