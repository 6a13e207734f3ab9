// Package view is the one model of what Scoria says of a run or a study: its
// finding, figures, tables and charts. It draws that for a terminal, and package
// report draws it as a page. Its texts are not safe to print until they are drawn.
package view

import "github.com/scoria-sim/scoria/study/experiment"

// A Page is all that is said of one run or study.
type Page struct {
	// Name is the folder's, and Kind is such as "A comparison".
	Name, Kind string
	// Subject says what was simulated, and Notes say more of that.
	Subject string
	Notes   []string
	// Finding has no advice on the page of a run.
	Finding  experiment.Recommendation
	Figures  []Figure
	Sections []Section
	// Method says what the intervals mean.
	Method string
}

// A Figure is a quantity that heads the page, with one value or a few.
type Figure struct {
	Label  string
	Values []Value
}

// A Value is a number with its unit, and what it is of.
type Value struct {
	Text, Of string
	// Main marks the one to remember. Values that merely stand side by side have none.
	Main bool
}

// A Section is shown in the order of its fields.
type Section struct {
	Title, Intro string
	// Missing says which parts could not be made, and why.
	Missing  []string
	Charts   []Chart
	Tables   []*Table
	Listings []Listing
	Notes    []string
}

// A Listing is the text of a file.
type Listing struct{ Title, Text string }

// Add appends the sections that have a title. The others have nothing to say.
func (p *Page) Add(sections ...Section) {
	for _, s := range sections {
		if s.Title != "" {
			p.Sections = append(p.Sections, s)
		}
	}
}

// Missing lists what all the sections lack.
func (p *Page) Missing() (all []string) {
	for _, s := range p.Sections {
		all = append(all, s.Missing...)
	}
	return all
}
