package traces

import (
	"context"
	"hash/maphash"
	"os"
	"strconv"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/slurm"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A skimmer finds the nodes or queues of a file many times faster than its reader does.
// It passes over what it does not understand, and leaves every error to the reader.
type skimmer struct {
	// mark is some text that each of them has.
	mark string
	skim func(*input.File, input.Found)
}

// skimmerFor returns none for a format that is read quickly enough.
func skimmerFor(p part, format string) (s skimmer, ok bool) {
	switch format {
	case "kubernetes":
		kind := map[part]string{fleet: "Node", queues: "Queue"}[p]
		return skimmer{"metadata", func(file *input.File, found input.Found) { manifest.Skim(file, kind, found) }}, true
	case "scontrol", slurmConf:
		return skimmer{"NodeName=", slurm.SkimNodes}, true
	case "scoria-nodes":
		return skimmer{"\n", skimRows}, true
	}
	return s, false
}

func skimRows(file *input.File, found input.Found) {
	t, err := table.Open(file, native.NodesHeader())
	var row []byte
	for more := err == nil; more && t.Next(); {
		row = strconv.AppendInt(append(row[:0], file.Name...), int64(t.Place().Line), 10)
		more = found(row, t.Place().Line)
	}
}

// checkCount refuses too many nodes or queues before any is read. Files that look too
// short for that are left alone, and so is a pipe, which can be read only once.
func (l *loader) checkCount(ctx context.Context, p part) (refusal error) {
	most, tooMany := limit.Nodes, limit.ErrNodes
	if p == queues {
		most, tooMany = limit.Queues, limit.ErrQueues
	}
	// One that is dumped twice counts once.
	paths, names, seed := *l.sources.list(p), map[uint64]struct{}{}, maphash.MakeSeed()
	for i := 0; i < len(paths) && p != trace && refusal == nil; i++ {
		if info, err := os.Stat(paths[i]); err != nil || !info.Mode().IsRegular() || info.Size()*int64(len(paths)) < int64(most) {
			continue
		}
		file, err := open(ctx, paths[i])
		if err != nil {
			continue
		}
		f, err := l.formatOf(p, file)
		if s, ok := skimmerFor(p, f.name); ok && err == nil && file.Expected(s.mark)*len(paths) > most/2 {
			s.skim(file, func(name []byte, line int) bool {
				if names[maphash.Bytes(seed, name)] = struct{}{}; len(names) > most {
					refusal = file.At(line).Wrap(tooMany)
				}
				return refusal == nil
			})
		}
		_ = file.Close()
	}
	return refusal
}
