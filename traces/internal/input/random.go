package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const pieceBytes = 1 << 20

var errLargeContents = fmt.Errorf("this format may have at most %d bytes when gzipped or piped; give the plain file", limit.BlockBytes)

// RandomAccess returns the contents for a format that is read from its end.
func (f *File) RandomAccess() (*io.SectionReader, error) {
	if f.plain != nil {
		return io.NewSectionReader(f.plain, 0, f.size), nil
	}
	if f.statedSize > limit.BlockBytes {
		// The file is too large or else damaged, and it takes no memory to learn which.
		if _, err := io.CopyN(io.Discard, f, limit.BlockBytes+1); err != nil {
			return nil, err
		}
		return nil, errLargeContents
	}
	// The pieces are joined, which doubles the memory, only if they are within the limit.
	var pieces [][]byte
	for size := int64(0); ; {
		piece := bytes.NewBuffer(make([]byte, 0, pieceBytes+bytes.MinRead))
		n, err := io.CopyN(piece, f, pieceBytes)
		pieces, size = append(pieces, piece.Bytes()), size+n
		switch {
		case size > limit.BlockBytes:
			return nil, errLargeContents
		case errors.Is(err, io.EOF):
			return io.NewSectionReader(bytes.NewReader(bytes.Join(pieces, nil)), 0, size), nil
		case err != nil:
			return nil, err
		}
	}
}
