package folder

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scoria-sim/scoria/internal/table"
)

// A Draft is a folder that is being written. Nothing shows at its path until
// [Draft.Commit], and no other command can claim that path until [Draft.Close].
type Draft struct {
	name     string // as the user wrote it
	force    bool
	revision int
	site     *site
	files    []file
}

// Create claims a path for a new folder. Call it before the work, so that a
// refusal comes at once. With force, the folder may replace an earlier result.
func Create(path string, force bool) (*Draft, error) {
	s, err := claim(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{name: path, force: force, revision: Revision, site: s}
	if err := d.checkTarget(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// CheckClaimable fails if a folder could not be written at the path, whatever it holds.
func CheckClaimable(path string) error {
	s, err := claim(path)
	if err == nil {
		s.release()
	}
	return err
}

// Close gives up the claim, and discards the draft unless it was committed. A nil
// draft has nothing to close.
func (d *Draft) Close() {
	if d != nil {
		d.site.release()
	}
}

// Kept returns a folder, which may not exist yet, for work in progress. It
// outlives a command that is interrupted or killed, and goes when one commits.
func (d *Draft) Kept() string { return d.site.kept() }

// checkTarget refuses to fill anything but an empty folder or, with force, one
// that holds only what Scoria wrote, as it wrote it.
func (d *Draft) checkTarget() error {
	entries, err := os.ReadDir(d.name)
	if errors.Is(err, fs.ErrNotExist) && exists(d.site.target) {
		return fmt.Errorf("%s is a link to a folder that does not exist: create that, or choose another --out", d.name)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(slices.DeleteFunc(entries, incidental)) == 0 {
		return nil
	}
	earlier, err := readManifest(d.name)
	if err != nil {
		return fmt.Errorf("%w; it will not be replaced, so choose another --out", err)
	}
	if !d.force {
		return fmt.Errorf("%s already holds results: add --force to replace them, or choose another --out", d.name)
	}
	return earlier.checkUntouched()
}

// WriteFile adds a file. Its name may have folders, set apart by slashes.
func (d *Draft) WriteFile(name string, data []byte) error {
	written, err := d.write(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	d.files = append(d.files, written)
	return err
}

// An Arrow is a table that can write itself as an Arrow file.
type Arrow struct {
	Name  string
	Write func(context.Context, io.Writer) error
}

// WriteTables adds tables, as [Draft.WriteArrows] does.
func (d *Draft) WriteTables(ctx context.Context, tables ...table.Table) error {
	arrows := make([]Arrow, len(tables))
	for i, t := range tables {
		arrows[i] = Arrow{t.Name, t.WriteArrow}
	}
	return d.WriteArrows(ctx, arrows)
}

// WriteArrows adds tables, writing all at once. The first table of a folder is
// the one that is shown by default.
func (d *Draft) WriteArrows(ctx context.Context, tables []Arrow) error {
	group, ctx := errgroup.WithContext(ctx)
	written := make([]file, len(tables))
	for i, t := range tables {
		group.Go(func() (err error) {
			written[i], err = d.write(t.Name+tableSuffix, func(w io.Writer) error { return t.Write(ctx, w) })
			return err
		})
	}
	err := group.Wait()
	d.files = append(d.files, written...)
	return err
}

func (d *Draft) write(name string, write func(io.Writer) error) (file, error) {
	written, err := writeFile(filepath.Join(d.site.draft(), name), write)
	if err != nil {
		return file{}, fmt.Errorf("cannot write %s, so nothing was saved: %w", filepath.Join(d.name, name), Cause(err))
	}
	written.Name = name
	return written, nil
}

func writeFile(path string, write func(io.Writer) error) (file, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return file{}, err
	}
	out, err := os.Create(path)
	if err != nil {
		return file{}, err
	}
	written, err := writeTo(out, write)
	return written, errors.Join(err, out.Close())
}

func writeTo(out *os.File, write func(io.Writer) error) (file, error) {
	sum := newChecksum()
	buffered := bufio.NewWriterSize(io.MultiWriter(out, sum), 1<<16)
	err := write(buffered)
	flushErr := buffered.Flush()
	size, seekErr := out.Seek(0, io.SeekCurrent)
	return file{Size: size, CRC32C: sum.Sum32()}, errors.Join(err, flushErr, seekErr)
}

// Commit writes the manifest, with the details as JSON, and puts the folder in
// its place.
func (d *Draft) Commit(ctx context.Context, kind string, details any) error {
	encoded, err := json.Marshal(details)
	if err != nil {
		return err
	}
	m := manifest{Producer: producer, Format: Format, Version: Version(), Revision: d.revision, Kind: kind, Details: encoded, Files: d.files}
	if _, err := d.write(manifestName, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(m)
	}); err != nil {
		return err
	}
	// The work may have taken a night, in which anything can have been put there.
	if err := errors.Join(ctx.Err(), d.checkTarget()); err != nil {
		return err
	}
	if err := d.site.publish(); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.name, err)
	}
	return nil
}
