package config

import (
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

func didYouMean(name string, known []string) string {
	if near := text.Nearest(name, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// isTypo tells a slip of the hand from a name of its own. Vendors name their
// forks by adding to a name, as in "proportionpf".
func isTypo(name string, known []string) bool {
	near := text.Nearest(name, known)
	if near == "" {
		return false
	}
	d := text.Distance(name, near)

	return d <= 1 || name == near+"ing" || d <= len(near)/3 && !strings.Contains(name, near)
}

// DidYouMean returns a clause that suggests the nearest of the known names, or "".
func DidYouMean(name string, known []string) string { return didYouMean(name, known) }
