package text

import "strings"

// longestName bounds the work of comparing two names.
const longestName = 128

// Nearest returns the known name that is most like the given one, or "" if none is close.
func Nearest(name string, known []string) string { return nearest(name, known, len(name)/2) }

// DidYouMean returns a clause that suggests the [Nearest] name, or "".
func DidYouMean(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// Misspelt is a stricter [Nearest], for a name that may well be one of its own:
// the known name must be only a slip of the keys away, or two for a long name.
func Misspelt(name string, known []string) string {
	if len(name) > 5 {
		return nearest(name, known, 2)
	}
	return nearest(name, known, 1)
}

func nearest(name string, known []string, most int) string {
	best := ""
	for _, candidate := range known {
		if max(len(name), len(candidate)) > min(3*min(len(name), len(candidate)), longestName) {
			continue
		}
		if d := Distance(name, candidate); d <= most {
			best, most = candidate, d-1
		}
	}
	return best
}

// Distance counts the characters to add, drop, change or swap, whatever their case.
func Distance(a, b string) int {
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

// IsTypo tells a slip of the hand from a name of its own. Vendors name their
// forks by adding to a name, as in "proportionpf".
func IsTypo(name string, known []string) bool {
	near := Nearest(name, known)
	if near == "" {
		return false
	}
	d := Distance(name, near)
	return d <= 1 || name == near+"ing" || d <= len(near)/3 && !strings.Contains(name, near)
}
