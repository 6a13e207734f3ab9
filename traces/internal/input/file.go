// Package input opens the files that users give, and keeps the account of what
// became of their contents.
package input

import (
	"bufio"
	"bytes"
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
	Gaps    []Gap
	// Included has the name and the text of each other file that it brought in.
	Included [][2]string
	// Converted reports whether the file is as Scoria wrote it, so that its
	// numbers mean what they say, however much they look like a slip.
	Converted func() bool

	warnings   []warning
	hash       hash.Hash
	closer     io.Closer
	closed     chan struct{}
	size       int64       // of the contents: exact if they are plain, and else a guess or 0
	plain      io.ReaderAt // nil unless the contents are on disk as they are
	zipped     bool
	statedSize int64 // what a gzip file on disk says that it holds, or 0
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
	f.closer = disk
	switch {
	case !info.Mode().IsRegular():
	case f.zipped:
		f.statedSize = unzippedSize(disk, info.Size())
		f.size = min(f.statedSize, likelyRatio*info.Size())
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
	return int64(stated)
}

// New reads a file of the given name from r.
func New(ctx context.Context, name string, r io.Reader) (*File, error) {
	f := &File{Name: name, hash: sha256.New(), closer: io.NopCloser(r), closed: make(chan struct{})}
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
	text := transform.NewReader(contents, unicode.BOMOverride(transform.Nop))
	f.Reader = bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return text.Read(p)
	}), headBytes)
	head, err := f.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, f.At(1 + bytes.Count(head, []byte{'\n'})).Wrap(err)
	}
	f.Head = bytes.Clone(head)
	return f, nil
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

// SHA256 reads whatever is left and returns the hash of the file as stored.
func (f *File) SHA256() (string, error) {
	if _, err := io.Copy(io.Discard, f.Reader); err != nil {
		return "", f.At(0).Wrap(err)
	}
	return hex.EncodeToString(f.hash.Sum(nil)), nil
}

// Close closes the file. Its account stays open for readers that finish later.
func (f *File) Close() error {
	close(f.closed)
	return f.closer.Close()
}
