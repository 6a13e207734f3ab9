package cell

// Nearest returns the known name that is a slip of the keys away, or "".
func Nearest(name string, known []string) string {
	best, tooFar := "", 2
	if len(name) > 5 {
		tooFar = 3
	}
	for _, candidate := range known {
		for slips := range tooFar {
			if within(name, candidate, slips) {
				best, tooFar = candidate, slips
				break
			}
		}
	}
	return best
}

// within reports whether so many letters added, dropped, changed or swapped turn a into b.
func within(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= slips
	}
	if slips--; slips < 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b, slips) || within(a, b[1:], slips) || within(a[1:], b[1:], slips) || swapped && within(a[2:], b[2:], slips)
}
