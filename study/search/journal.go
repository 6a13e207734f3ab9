package search

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/study/experiment"
)

// A journal has a line for each finished run, so that a study can resume.
type journal struct{ file *os.File }

// openJournal returns the outcomes that an earlier attempt recorded. Each study
// and each build of the program has a journal of its own, so none is misread.
func openJournal(dir string, d experiment.Design) (*journal, []*experiment.Outcome, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, journalError(err)
	}
	name := fmt.Sprintf("%s-%08x.jsonl", d.Fingerprint(), programChecksum())
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, nil, journalError(err)
	}
	data, readErr := io.ReadAll(file)
	var outcomes []*experiment.Outcome
	whole := int64(0)
	// A kill or a full disk may have cut the last line short.
	for line := range bytes.Lines(data) {
		o := new(experiment.Outcome)
		if !bytes.HasSuffix(line, []byte("\n")) || json.Unmarshal(line, o) != nil {
			break
		}
		outcomes, whole = append(outcomes, o), whole+int64(len(line))
	}
	_, seekErr := file.Seek(whole, io.SeekStart)
	if err := errors.Join(readErr, seekErr, file.Truncate(whole)); err != nil {
		return nil, nil, journalError(errors.Join(err, file.Close()))
	}
	return &journal{file}, outcomes, nil
}

// programChecksum tells builds apart, as a version does not while someone edits
// a plugin. It is 0 for a program that cannot be read.
func programChecksum() uint32 {
	path, _ := os.Executable()
	program, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = program.Close() }()
	sum := crc32.NewIEEE()
	_, _ = io.Copy(sum, program)
	return sum.Sum32()
}

func (j *journal) add(o *experiment.Outcome) error {
	if j == nil {
		return nil
	}
	if err := json.NewEncoder(j.file).Encode(o); err != nil {
		return journalError(err)
	}
	return nil
}

// close removes a journal that has nothing to resume from.
func (j *journal) close() {
	if j == nil {
		return
	}
	info, err := j.file.Stat()
	_ = j.file.Close() // every line was checked as it was written
	if err == nil && info.Size() == 0 {
		_ = os.Remove(j.file.Name())
		_ = os.Remove(filepath.Dir(j.file.Name()))
	}
}

func journalError(err error) error {
	return fmt.Errorf("cannot record the study's progress: %w", folder.Cause(err))
}
