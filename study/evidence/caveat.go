// Package evidence judges what a result rests on. Every command and the report
// take their caveats from here, and a study gives no advice that they cannot carry.
package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Caveat is a weakness of the evidence that could change an answer.
type Caveat struct {
	// Topic says what is wrong in a clause, which is the same for every run that has the weakness.
	Topic string `json:"topic"`
	// Problem is a sentence with the figures, and Remedy one that says what to supply.
	Problem string `json:"problem"`
	Remedy  string `json:"remedy,omitempty"`
	// Grave is set if the evidence cannot carry a recommendation.
	Grave bool `json:"grave,omitzero"`
}

func (c Caveat) String() string {
	if c.Remedy == "" {
		return c.Problem
	}
	return c.Problem + " " + c.Remedy
}

// Sentences returns each caveat as it is printed. A remedy is given once.
func Sentences(caveats []Caveat) []string {
	var sentences []string
	for i, c := range caveats {
		if slices.ContainsFunc(caveats[:i], func(earlier Caveat) bool { return earlier.Remedy == c.Remedy }) {
			c.Remedy = ""
		}
		sentences = append(sentences, c.String())
	}
	return sentences
}

// Merge keeps one caveat on each topic, a grave one if there is any, and puts
// the grave ones first.
func Merge(caveats []Caveat) []Caveat {
	var merged []Caveat
	for _, grave := range []bool{true, false} {
		for _, c := range caveats {
			if c.Grave == grave && !slices.ContainsFunc(merged, func(other Caveat) bool { return other.Topic == c.Topic }) {
				merged = append(merged, c)
			}
		}
	}
	return merged
}

// A scale says from what share of the work a weakness is worth a caveat, and
// from what share it is grave. docs/studies.md gives the reasons.
type scale struct{ notable, grave float64 }

// weigh returns the caveat, or none if the share is too small to matter.
func (s scale) weigh(share float64, c Caveat) []Caveat {
	if !(share > 0) || share < s.notable {
		return nil
	}
	c.Grave = share >= s.grave
	return []Caveat{c}
}

// outOf writes such as "80 of 95 jobs".
func outOf(part, whole int) string {
	return fmt.Sprintf("%s of %s", text.Count(part), text.Plural(max(part, whole), "job"))
}

func shareOf(part, whole int) float64 { return float64(part) / float64(cmp.Or(whole, 1)) }
