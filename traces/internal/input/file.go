// Package input opens the files that users give, and keeps the account of what
// became of their contents.
package input

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const headBytes = 64 << 10

// likelyRatio is more than gzip makes of any real trace.
const likelyRatio = 32

// Rows is a source of rows, the first of which is the header.
type Rows interface {
	// Next returns a row and its line, or io.EOF. It may reuse the slice.
	Next() (cells []string, line int, err error)
}

// A File is an input being read. Its Reader gives the contents unzipped, and
// as UTF-8 if they began with a byte-order mark.
type File struct {
	*bufio.Reader
	// Name is the path as the user gave it.
	Name string
	// Head is the start of the contents, by which formats are recognised.
	Head []byte
	// Rows, if not nil, is the table that a binary file holds.
	Rows Rows
	// Used counts the rows or objects that went into the inputs.
	Used int
	// Skipped counts the others, by reason, in order of first occurrence.
	Skipped []Skip

	warnings     []warning
	hash         hash.Hash
	text, closer io.Closer
	size         int64       // of the contents: exact if they are plain, and else a guess or 0
	plain        io.ReaderAt // nil unless the contents are on disk as they are
	zipped       bool
}

// Open opens a file. Reading fails once ctx is cancelled.
func Open(ctx context.Context, path string) (*File, error) {
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := disk.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder, where a file is expected", path)
	}
	if err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	f, err := New(ctx, path, disk)
	if err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	switch f.closer = disk; {
	case !info.Mode().IsRegular():
	case f.zipped:
		f.size = unzippedSize(disk, info.Size())
	default:
		f.size, f.plain = info.Size(), disk
	}
	return f, nil
}

// unzippedSize returns the size that a gzip file states in its last four bytes,
// or 0. It is wrong if the file is damaged, or was joined from several.
func unzippedSize(zipped io.ReaderAt, size int64) int64 {
	var stated uint32
	_ = binary.Read(io.NewSectionReader(zipped, size-4, 4), binary.LittleEndian, &stated)
	return min(int64(stated), likelyRatio*size)
}

// New reads a file of the given name from r.
func New(ctx context.Context, name string, r io.Reader) (*File, error) {
	f := &File{Name: name, hash: sha256.New(), closer: io.NopCloser(r)}
	stored := bufio.NewReaderSize(io.TeeReader(r, f.hash), headBytes)
	var contents io.Reader = stored
	if magic, _ := stored.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(stored)
		if err != nil {
			return nil, f.At(0).Wrap(damagedGzip(err))
		}
		f.zipped = true
		contents = readerFunc(func(p []byte) (int, error) {
			n, err := unzipped.Read(p)
			return n, damagedGzip(err)
		})
	}
	text := readAhead(transform.NewReader(contents, unicode.BOMOverride(transform.Nop)))
	f.Reader = bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return text.Read(p)
	}), headBytes)
	head, err := f.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(f.At(1+bytes.Count(head, []byte{'\n'})).Wrap(err), text.Close())
	}
	f.Head, f.text = bytes.Clone(head), text
	return f, nil
}

// readAhead leaves the reading, hashing and unzipping to another core.
func readAhead(r io.Reader) io.ReadCloser {
	ahead, pipe := io.Pipe()
	go func() {
		blocks := bufio.NewWriterSize(pipe, headBytes)
		_, err := blocks.ReadFrom(r)
		pipe.CloseWithError(cmp.Or(blocks.Flush(), err))
	}()
	return ahead
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

func damagedGzip(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the gzip data is cut off; copy the file again")
	default:
		return fmt.Errorf("the gzip data is damaged: %w", err)
	}
}

// RandomAccess returns the contents for a format that is read from its end.
func (f *File) RandomAccess() (*io.SectionReader, error) {
	if f.plain != nil {
		return io.NewSectionReader(f.plain, 0, f.size), nil
	}
	contents, err := io.ReadAll(io.LimitReader(f.Reader, limit.BlockBytes+1))
	if len(contents) > limit.BlockBytes {
		err = fmt.Errorf("this format may have at most %d bytes when gzipped or piped; give the plain file", limit.BlockBytes)
	}
	return io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents))), err
}

// SHA256 reads whatever is left and returns the hash of the file as stored.
func (f *File) SHA256() (string, error) {
	if _, err := io.Copy(io.Discard, f.Reader); err != nil {
		return "", f.At(0).Wrap(err)
	}
	return hex.EncodeToString(f.hash.Sum(nil)), nil
}

// Close closes the file. Its account stays open for readers that finish later.
func (f *File) Close() error { return errors.Join(f.text.Close(), f.closer.Close()) }
