package cell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"
)

// items splits a list at its commas, dropping blanks.
func items(text string) []string {
	var list []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			list = append(list, item)
		}
	}
	return list
}

// pair splits key=value, in which both must be what Kubernetes allows of a label.
func pair(text string) (key, value string, err error) {
	key, value, _ = strings.Cut(text, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if len(validation.IsQualifiedName(key)) > 0 || len(validation.IsValidLabelValue(value)) > 0 {
		return "", "", fmt.Errorf("%.80q is not key=value, in letters, digits and -_. as Kubernetes requires; separate several with commas", text)
	}
	return key, value, nil
}

// Labels parses a=b,c=d.
func Labels(text string) (map[string]string, error) {
	set := map[string]string{}
	for _, item := range items(text) {
		key, value, err := pair(item)
		if err != nil {
			return nil, err
		}
		if old, twice := set[key]; twice && old != value {
			return nil, fmt.Errorf("the label %s has two values", key)
		}
		set[key] = value
	}
	return set, nil
}

// Selector parses a label selector. It returns nil for one that selects everything.
func Selector(text string) (labels.Selector, error) {
	if requirement := plainIn(text); requirement != nil {
		return labels.NewSelector().Add(*requirement), nil
	}
	selector, err := labels.Parse(text)
	if err != nil {
		return nil, errors.New("expected a label selector, such as zone=a,pool!=gpu or zone in (a,b)")
	}
	if selector.Empty() {
		return nil, nil
	}
	return selector, nil
}

// plainIn returns the requirement if the text is just one, such as rack in (a,b). A trace may have
// another of those in every row, and the full parser takes three times as long.
func plainIn(text string) *labels.Requirement {
	key, list, _ := strings.Cut(text, " in (")
	list, closed := strings.CutSuffix(list, ")")
	values := strings.Split(list, ",")
	if !closed || slices.Contains(values, "") {
		return nil
	}
	slices.Sort(values)
	requirement, err := labels.NewRequirement(key, selection.In, slices.Compact(values))
	if err != nil {
		return nil
	}
	return requirement
}

// Taints parses key=value:Effect,… in which the value may be left out.
func Taints(text string) ([]corev1.Taint, error) {
	var taints []corev1.Taint
	for _, item := range items(text) {
		t, err := toleration(item)
		if err != nil {
			return nil, err
		}
		if t.Key == "" || t.Effect == "" {
			return nil, errors.New("expected taints with a key and an effect, such as dedicated=ml:NoSchedule")
		}
		taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
	}
	return taints, nil
}

// Tolerations parses tolerations, which are written as taints. No value or no
// effect matches any, and so does the key *.
func Tolerations(text string) ([]corev1.Toleration, error) {
	var tolerations []corev1.Toleration
	for _, item := range items(text) {
		t, err := toleration(item)
		if err != nil {
			return nil, err
		}
		tolerations = append(tolerations, t)
	}
	return tolerations, nil
}

func toleration(text string) (t corev1.Toleration, err error) {
	subject, effect, _ := strings.Cut(text, ":")
	if t.Effect, err = taintEffect(strings.TrimSpace(effect)); err != nil {
		return t, err
	}
	t.Operator = corev1.TolerationOpExists
	if subject == "*" {
		return t, nil
	}
	if strings.Contains(subject, "=") {
		t.Operator = corev1.TolerationOpEqual
	}
	t.Key, t.Value, err = pair(subject)
	return t, err
}

func taintEffect(text string) (corev1.TaintEffect, error) {
	for _, effect := range []corev1.TaintEffect{"", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute} {
		if strings.EqualFold(text, string(effect)) {
			return effect, nil
		}
	}
	return "", fmt.Errorf("expected the effect NoSchedule, PreferNoSchedule or NoExecute, not %.80q", text)
}

// FormatTaints writes taints so that [Taints] reads them back.
func FormatTaints(taints []corev1.Taint) string {
	list := make([]string, len(taints))
	for i := range taints {
		list[i] = taints[i].ToString()
	}
	return strings.Join(list, ",")
}

// FormatTolerations writes tolerations so that [Tolerations] reads them back.
func FormatTolerations(tolerations []corev1.Toleration) string {
	list := make([]string, len(tolerations))
	for i, t := range tolerations {
		list[i] = cmp.Or(t.Key, "*")
		if t.Operator != corev1.TolerationOpExists {
			list[i] += "=" + t.Value
		}
		if t.Effect != "" {
			list[i] += ":" + string(t.Effect)
		}
	}
	return strings.Join(list, ",")
}

// Model writes a GPU model such as "Tesla V100" as NVIDIA's feature discovery does in its label.
func Model(written string) string { return strings.ReplaceAll(strings.TrimSpace(written), " ", "-") }
