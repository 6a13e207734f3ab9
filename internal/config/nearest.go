package config

import "strings"

// longestName bounds the work of comparing two names.
const longestName = 128

// nearest returns the known name that is most like the given one, or "" if none is close.
func nearest(name string, known []string) string {
	best, least := "", len(name)/2+1
	for _, candidate := range known {
		if max(len(name), len(candidate)) > min(3*min(len(name), len(candidate)), longestName) {
			continue
		}
		if d := distance(name, candidate); d < least {
			best, least = candidate, d
		}
	}
	return best
}

func didYouMean(name string, known []string) string {
	if near := nearest(name, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// isTypo tells a slip of the hand from a name of its own. Vendors name their
// forks by adding to a name, as in "proportionpf".
func isTypo(name string, known []string) bool {
	near := nearest(name, known)
	if near == "" {
		return false
	}
	d := distance(name, near)

	return d <= 1 || name == near+"ing" || d <= len(near)/3 && !strings.Contains(name, near)
}

// distance counts the characters to add, drop, change or swap, whatever their case.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current[0] = i + 1
		for j := range len(b) {
			changed := previous[j]
			if a[i] != b[j] {
				changed++
			}
			current[j+1] = min(changed, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}

// DidYouMean returns a clause that suggests the nearest of the known names, or "".
func DidYouMean(name string, known []string) string { return didYouMean(name, known) }
