package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/scoria-sim/scoria/internal/text"
)

// AllColumns is the name that selects every column.
const AllColumns = "all"

// Names returns the names of the columns.
func (t Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Select returns the named columns, in the order given. A name that no column
// has stands for a family, as wait does for wait.mean and wait_p95.
func (t Table) Select(names []string) (Table, error) {
	selected := Table{Name: t.Name, Rows: t.Rows}
	for _, name := range names {
		_, exact := t.Column(name)
		matching := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool {
			inFamily := name == AllColumns || strings.HasPrefix(c.Name, name+".") || strings.HasPrefix(c.Name, name+"_")
			return c.Name != name && (exact || !inFamily)
		})
		if len(matching) == 0 {
			return t, fmt.Errorf("the table %s has no column %q; it has %s", t.Name, name, strings.Join(t.Names(), ", "))
		}
		for _, column := range matching {
			if _, twice := selected.Column(column.Name); !twice {
				selected.Columns = append(selected.Columns, column)
			}
		}
	}
	return selected, nil
}

// Fit returns the columns that fit a terminal of the given width when they are
// aligned, and names the others. The first column and the essential ones stay,
// even if they do not fit.
func (t Table) Fit(width int, essential []string) (fitted Table, others []string) {
	const gap = 2
	room, kept := width+gap, make([]bool, len(t.Columns))
	for i, column := range t.Columns {
		if i == 0 || slices.Contains(essential, column.Name) {
			kept[i], room = true, room-t.widthOf(column)-gap
		}
	}
	fitted = Table{Name: t.Name, Rows: t.Rows}
	for i, column := range t.Columns {
		if !kept[i] && room >= 0 {
			room -= t.widthOf(column) + gap
			kept[i] = room >= 0
		}
		if kept[i] {
			fitted.Columns = append(fitted.Columns, column)
		} else {
			others = append(others, column.Name)
		}
	}
	return fitted, others
}

func (t Table) widthOf(column Column) int {
	width := uniseg.StringWidth(text.Safe(column.Name))
	for row := range t.Rows {
		width = max(width, uniseg.StringWidth(text.Safe(column.rounded(row))))
	}
	return width
}
