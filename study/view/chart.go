package view

// A Chart is a [Plot], [Bars], [Intervals] or a [Map].
type Chart interface{ Outline() Frame }

// A Frame is what every chart has.
type Frame struct {
	Title string
	// Wide asks for the page's whole width, where two charts would stand side by side.
	Wide bool
	X, Y Axis
}

// Outline implements [Chart].
func (f Frame) Outline() Frame { return f }

// An Axis covers the data, and each of Include.
type Axis struct {
	Label   string
	Unit    Unit
	Include []float64
	// Names, if there are any, stand at 0, 1, 2 and so on, in place of numbers.
	Names []string
}

// A Unit says how values are spaced and written.
type Unit int

// The units.
const (
	Number Unit = iota
	// Count has only whole ticks.
	Count
	// Share runs from 0 to 1, and is written in percent.
	Share
	// Time is in seconds.
	Time
	// LogTime is in seconds, on a logarithmic scale that begins with 0.
	LogTime
	// Date is Unix time, in seconds.
	Date
)

// A Color is written 0xRRGGBB.
type Color uint32

// Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
const (
	Blue      Color = 0x0072B2
	Orange    Color = 0xE69F00
	Green     Color = 0x009E73
	Vermilion Color = 0xD55E00
	Sky       Color = 0x56B4E9
	Purple    Color = 0xCC79A7
	Yellow    Color = 0xF0E442

	Ink  Color = 0x1F2933
	Grey Color = 0x8A939D
)

// A Mark is how a series is drawn.
type Mark int

// The marks. Those after Dashed are symbols, so that no meaning rests on colour alone.
const (
	Line Mark = iota
	Dashed
	Dot
	Ring
	Cross
	Square
	Triangle
	// Halo and Box go around another symbol.
	Halo
	Box
)

// A Style is the look of some data. Unless it has a name, it is not in the legend.
type Style struct {
	Name  string
	Color Color
	Mark  Mark
}

// A Plot has lines and symbols.
type Plot struct {
	Frame
	Series []Series
	Tips   []Tip
}

// A Series is points in a style. Those that are not finite are left out.
type Series struct {
	Style
	X, Y []float64
	// High, if set, has the upper edge of a pale band over a line.
	High []float64
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// A Tip is what a reader is told on pointing at a place. A Y of NaN stands for any height.
type Tip struct {
	X, Y  float64
	Lines []string
}

// Bars has rows of horizontal bars.
type Bars struct {
	Frame
	Rows []BarRow
}

// A BarRow is the bars of one thing.
type BarRow struct {
	Name string
	Bars []Bar
	Tip  []string
}

// A Bar is parts laid end to end, with a text after them.
type Bar struct {
	Parts []Part
	Text  string
}

// A Part is a length of a bar. Its name is the one in the legend.
type Part struct {
	Name  string
	Color Color
	Value float64
}

// Intervals has rows of estimates, against a line at 0.
type Intervals struct {
	Frame
	Rows []Interval
}

// An Interval is an estimate with its range, which may be NaN.
type Interval struct {
	Name             string
	Value, Low, High float64
	Style            Style
	Tip              []string
}

// A Map shades a grid of shares from 0 to 1. Its columns divide X evenly.
type Map struct {
	Frame
	Color Color
	// Cells has the rows from the top. Blank says what NaN means there.
	Cells [][]float64
	Blank string
	// Rows and Columns say what each covers, and Quantity follows a cell's value, as in "50% in use".
	Rows, Columns []string
	Quantity      string
}
