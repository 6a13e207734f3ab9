package kube

import (
	"bytes"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
)

// These find quantities in an object's JSON before, or after, Kubernetes' own
// decoding, which does not say which one it failed on.
var (
	quantityField = regexp.MustCompile(`"(?:requests|limits|overhead|allocatable|allocated\w*|capacity|capability|deserved|resource|minResources)"\s*:\s*\{([^{}]*)|"(?:sizeLimit|divisor)"\s*:[^,}]*`)
	keyAndValue   = regexp.MustCompile(`"([^"]*)"\s*:\s*(?:"\s*([^"]*?)\s*"|([^\s,]*))`)
	hugeExponent  = regexp.MustCompile(`^[-+]?[\d.]*[eE][-+]?\d{3,}$`)
)

// findQuantity names the first quantity in an object that matches, and gives its
// offset. The name is "" if none does.
func findQuantity(text []byte, matches func(quantity string) bool) (name string, offset int) {
	for _, field := range quantityField.FindAllSubmatchIndex(text, -1) {
		start := max(field[0], field[2])
		for _, span := range keyAndValue.FindAllIndex(text[start:field[1]], -1) {
			pair := keyAndValue.FindSubmatch(text[start+span[0] : start+span[1]])
			if quantity := string(pair[2]) + string(pair[3]); matches(quantity) {
				return fmt.Sprintf("%.80q of %.80q", quantity, pair[1]), start + span[1]
			}
		}
	}
	return "", 0
}

func malformed(quantity string) bool {
	_, err := resource.ParseQuantity(quantity)
	return err != nil
}

// hugeQuantity names a quantity such as 1e-999999999, which Kubernetes would
// take minutes to decode. The search is slow, so a cheap test goes first.
func hugeQuantity(text []byte) (name string, offset int) {
	for i := 0; i+4 < len(text); i++ {
		if text[i]|' ' == 'e' && text[i+2]-'0' <= 9 && text[i+3]-'0' <= 9 {
			after := bytes.TrimLeft(text[i+1:], "+-0123456789")
			before := bytes.TrimRight(text[:i], "+-.0123456789")
			if len(after) > 0 && len(before) > 0 && isBoundary(after[0]) && isBoundary(before[len(before)-1]) {
				return findQuantity(text, hugeExponent.MatchString)
			}
		}
	}
	return "", 0
}

func isBoundary(b byte) bool { return b <= ' ' || b == '"' || b == ':' || b == ',' || b == '}' }
