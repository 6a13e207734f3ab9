package experiment

import (
	"strings"

	"github.com/scoria-sim/scoria/study/evidence"
)

// An Advice is the kind of answer that a study gives.
type Advice string

// The kinds of advice.
const (
	// Change recommends a setting other than the baseline.
	Change Advice = "change"
	// Keep recommends the baseline, which the evidence shows to be as good as any other.
	Keep Advice = "keep"
	// Undecided is for runs that cannot tell the settings apart.
	Undecided Advice = "undecided"
	// Unreachable is for targets or constraints that no setting meets.
	Unreachable Advice = "unreachable"
	// Expect is for a sweep of loads or fleets, which has a range to tell and nothing to choose.
	Expect Advice = "expect"
	// Withheld is for evidence that cannot carry a recommendation, whatever the figures say.
	Withheld Advice = "withheld"
)

// A Recommendation is a study's conclusion.
type Recommendation struct {
	Advice Advice `json:"advice"`
	// Metric is the one that decided.
	Metric string `json:"metric,omitempty"`
	// Config and Values name the setting to have, for Change and Keep, as its rows in the comparison do.
	Config string   `json:"config,omitempty"`
	Values []string `json:"values,omitempty"`
	// Headline is the advice, with no full stop. Reason is the rest of its
	// sentence, to follow a colon, and Details are further sentences.
	Headline string   `json:"headline"`
	Reason   string   `json:"reason,omitempty"`
	Details  []string `json:"details,omitempty"`
	// Caveats are what could change the answer, the grave ones first.
	Caveats []evidence.Caveat `json:"caveats,omitempty"`
}

// Paragraphs returns the advice with its details, and then each caveat.
func (r Recommendation) Paragraphs() []string {
	sentence := r.Headline
	if r.Reason != "" {
		sentence += ": " + r.Reason
	}
	return append([]string{strings.Join(append([]string{sentence + "."}, r.Details...), " ")}, evidence.Sentences(r.Caveats)...)
}
