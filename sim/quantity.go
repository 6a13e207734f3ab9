package sim

import "github.com/scoria-sim/scoria/internal/text"

// Quantity returns an amount of a resource, given in CPUs, devices or bytes.
// Bytes get a binary suffix, as in Kubernetes.
func Quantity(resource string, amount float64) string {
	if !InBytes(resource) {
		return text.Number(amount)
	}
	suffix := ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if amount >= 1024 {
			amount, suffix = amount/1024, larger
		}
	}
	return text.Number(amount) + suffix
}

// InBytes reports whether a resource is measured in bytes.
func InBytes(resource string) bool { return resource != "pods" && Unit(resource) == 1 }
