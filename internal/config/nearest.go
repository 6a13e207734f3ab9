package config

import (
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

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
