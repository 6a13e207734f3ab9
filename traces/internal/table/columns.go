package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A Column is a handle on a column. If the table lacks it, its cells are empty.
type Column struct {
	Name  string
	index int
	// constant, if not nil, is the text of every cell of a column that is not in the file.
	// A pointer keeps a column small enough for registers.
	constant *string
}

// Present reports whether the table has the column.
func (c Column) Present() bool { return c.index >= 0 || c.constant != nil && *c.constant != "" }

// Absent returns a column that no table has.
func Absent(name string) Column { return Column{Name: name, index: -1} }

// Constant returns a column that has the same text in every row.
func Constant(name, text string) Column { return Column{name, -1, &text} }

// Claimed reports whether a reader has asked for the column of the given index.
func (t *Table) Claimed(index int) bool { return t.claimed[index] }

// Column claims the column of the given name, whatever its case and spacing.
func (t *Table) Column(name string) Column {
	c := Absent(name)
	for i, written := range t.Header {
		if fold(written) != fold(name) {
			continue
		}
		if c.Present() {
			t.Check(fmt.Errorf("the header has the column %q twice", name))
		}
		c.index, t.claimed[i] = i, true
	}
	if !c.Present() {
		t.absent = append(t.absent, name)
	}
	return c
}

// OptionalColumn is [Table.Column] for a name that no other column is taken to misspell.
func (t *Table) OptionalColumn(name string) Column {
	absent := t.absent
	c := t.Column(name)
	t.absent = absent
	return c
}

// Resources claims cpu, memory and every other column that is named as a
// Kubernetes resource, and returns those present in order of name.
func (t *Table) Resources() []Column {
	names := []string{"cpu", "memory", "ephemeral-storage", sim.GPU}
	for _, name := range t.Header {
		// Case matters in a resource's name, unless capitals in the domain, where
		// none can be, show that the header was recased.
		if domain, _, _ := strings.Cut(name, "/"); domain != strings.ToLower(domain) && strings.Contains(name, "/") {
			name = strings.ToLower(name)
		}
		if cell.IsResource(name) && !slices.ContainsFunc(names, func(known string) bool { return fold(known) == fold(name) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var columns []Column
	for _, name := range names {
		if c := t.Column(name); c.Present() {
			columns = append(columns, c)
		}
	}
	return columns
}

// CheckHeader ends the claiming of columns. It refuses a column that looks like
// a misspelling or a required one that is missing, and warns of any other that
// nobody claimed.
func (t *Table) CheckHeader(required ...Column) error {
	for i, written := range t.Header {
		if t.claimed[i] || strings.HasPrefix(written, "__index_level_") { // pandas' index, in Arrow and Parquet
			continue
		}
		if meant := t.meant(written); meant != "" {
			t.Check(fmt.Errorf("unknown column %.80q; did you mean %q?", written, meant))
		} else if written != "" {
			t.Place().Warnf("column "+written, "the column %.80q is not one that Scoria knows, and is ignored", written)
		} else {
			t.unnamed = append(t.unnamed, i)
		}
	}
	for _, c := range required {
		if !c.Present() {
			t.Check(fmt.Errorf("the header has no column %q", c.Name))
		}
	}
	return t.err
}

// meant returns the absent column that an unknown one probably stands for.
func (t *Table) meant(written string) string {
	name := fold(written)
	if usual := UsualName(written); slices.Contains(t.absent, usual) {
		return usual
	}
	for _, absent := range t.absent {
		// As in "mem" and "duration (h)", where ignoring the column would lose data.
		if len(name) >= 3 && strings.HasPrefix(absent, name) && !strings.Contains(absent, "_") || strings.HasPrefix(name, fold(absent)+"(") {
			return absent
		}
	}
	return text.Misspelt(strings.ToLower(written), t.absent)
}

// synonym matches a folded name such as numgpus, gpucount or reqmem(gb).
var synonym = lazy.Regexp(`^(?:n|no\.?of|num|numberof|total|req|requested|requests?\.?|alloc|allocated|plan)?` +
	`(?:(gpus?)|(v?cpus?|(?:cpu)?cores|procs|processors)|(mem|memory|ram)|(nodes|workers|instances)|(runtime|elapsed))` +
	`(?:num|count|cnt|total|req|requested|requests?|milli|size|per(?:pod|node|replica|worker|task)|[(\[]?(?:[kmgt]i?b?|bytes|s|secs?|seconds)[)\]]?)?$`)

// UsualName returns the column that a name stands for in other programs' tables,
// or "". Ignoring such a column would make jobs smaller than they are.
func UsualName(written string) string {
	groups := synonym().FindStringSubmatch(fold(written))
	for i, name := range []string{sim.GPU, "cpu", "memory", "replicas", "duration"} {
		if groups != nil && groups[i+1] != "" {
			return name
		}
	}
	return ""
}
