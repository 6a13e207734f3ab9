package input

// A block of rows is large enough to be worth handing to another core, and small
// enough to stay in its cache.
const (
	blockCells  = 4096
	blockBytes  = 64 << 10
	blocksAhead = 4
)

type block struct {
	cells []string
	rows  []rowEnd
	// err follows the rows, and is on errLine.
	err     error
	errLine int
}

// newBlock has room for the row that fills it, since memory that is outgrown costs a short run dearly.
func newBlock() *block { return &block{cells: make([]string, 0, 2*blockCells)} }

type rowEnd struct{ cells, line int }

// Ahead returns the same rows, which another goroutine reads, unzips, hashes and
// cuts until they end or the file is closed. Nothing else may read the file meanwhile.
func (f *File) Ahead(rows Rows) Rows {
	a := &rowsAhead{block: newBlock(), full: make(chan *block, blocksAhead), empty: make(chan *block, blocksAhead)}
	for range blocksAhead - 1 {
		a.empty <- newBlock()
	}
	go func() {
		for ended := false; !ended; {
			select {
			case b := <-a.empty:
				ended = b.fill(rows)
				a.full <- b
			case <-f.closed:
				return
			}
		}
	}()
	return a
}

func (b *block) fill(rows Rows) (ended bool) {
	b.cells, b.rows = b.cells[:0], b.rows[:0]
	for size := 0; size < blockBytes && len(b.cells) < blockCells; {
		cells, line, err := rows.Next()
		if err != nil {
			b.err, b.errLine = err, line
			return true
		}
		b.cells = append(b.cells, cells...)
		b.rows = append(b.rows, rowEnd{len(b.cells), line})
		for _, cell := range cells {
			size += len(cell)
		}
	}
	return false
}

type rowsAhead struct {
	full, empty chan *block
	block       *block
	row, cell   int // the next in the block
}

func (a *rowsAhead) Next() ([]string, int, error) {
	for a.row == len(a.block.rows) {
		if a.block.err != nil {
			return nil, a.block.errLine, a.block.err
		}
		a.empty <- a.block
		a.block, a.row, a.cell = <-a.full, 0, 0
	}
	end := a.block.rows[a.row]
	cells := a.block.cells[a.cell:end.cells:end.cells]
	a.row, a.cell = a.row+1, end.cells
	return cells, end.line, nil
}
