package traces

import (
	"context"
	"hash/maphash"
	"os"

	"github.com/scoria-sim/scoria/traces/internal/google"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
	"github.com/scoria-sim/scoria/traces/internal/mapping"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/openb"
	"github.com/scoria-sim/scoria/traces/internal/recording"
	"github.com/scoria-sim/scoria/traces/internal/slurm"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A skimmer finds the nodes or queues of a file many times faster than its reader does.
// It passes over what it does not understand, and leaves every error to the reader.
type skimmer struct {
	// mark is some text that each of them has, or "" if a file's size says nothing of their number.
	mark string
	skim func(*input.File, input.Found)
}

// skimmerFor returns none for a format that is read quickly enough.
func (l *loader) skimmerFor(ctx context.Context, p part, format string) (s skimmer, ok bool) {
	rows := func(header table.Signature) (skimmer, bool) {
		return skimmer{"\n", func(file *input.File, found input.Found) {
			t, err := table.Open(file, header)
			for err == nil && t.Next() && found(nil, t.Place().Line) {
			}
		}}, true
	}
	switch format {
	case "kubernetes":
		kind := map[part]string{fleet: "Node", queues: "Queue"}[p]
		return skimmer{"metadata", func(file *input.File, found input.Found) { manifest.Skim(file, kind, found) }}, true
	case Recording:
		kind := map[part]string{fleet: recording.NodeKind, queues: recording.QueueKind}[p]
		return skimmer{"", func(file *input.File, found input.Found) {
			recording.Skim(ctx, file, kind, func(entry []byte) bool {
				name := manifest.NameIn(entry, "object")
				return len(name) == 0 || found(name, 0)
			})
		}}, true
	case "scontrol", slurmConf:
		return skimmer{"NodeName=", slurm.SkimNodes}, true
	case "google2011-machines":
		return skimmer{"\n", google.SkimMachines}, true
	case "scoria-nodes":
		return rows(native.NodesHeader())
	case "openb-nodes":
		return rows(openb.NodesHeader())
	case "philly-machines":
		return l.mappedSkimmer(mapping.PhillyMachines()), true
	case anyTable:
		return l.mappedSkimmer(mapping.ForNodes()), true
	}
	return s, false
}

func (l *loader) mappedSkimmer(shipped mapping.Mapping) skimmer {
	m := shipped.With(l.nodeColumns)
	if m.Has("count") {
		return skimmer{"", m.SkimNodes}
	}
	return skimmer{"\n", m.SkimNodes}
}

// checkCount refuses too many nodes or queues before any is read. Files that look too
// short for that are left alone, and so is a pipe, which can be read only once.
func (l *loader) checkCount(ctx context.Context, p part) (refusal error) {
	most, tooMany := limit.Nodes, limit.ErrNodes
	if p == queues {
		most, tooMany = limit.Queues, limit.ErrQueues
	} else if p != fleet {
		return nil
	}
	var paths []string
	for _, given := range *l.sources.list(p) {
		parts, _ := p.expand(given)
		paths = append(paths, parts...)
	}
	// One that is dumped twice counts once.
	names, seed, nameless := map[uint64]struct{}{}, maphash.MakeSeed(), 0
	for i := 0; i < len(paths) && refusal == nil; i++ {
		if info, err := os.Stat(paths[i]); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := open(ctx, paths[i])
		if err != nil {
			continue
		}
		f, err := l.formatOf(p, file)
		s, ok := l.skimmerFor(ctx, p, f.name)
		if ok && err == nil && (s.mark == "" || file.Rows != nil || file.Expected(s.mark)*len(paths) > most/2) {
			s.skim(file, func(name []byte, line int) bool {
				if name == nil {
					nameless++
				} else {
					names[maphash.Bytes(seed, name)] = struct{}{}
				}
				if len(names)+nameless > most {
					refusal = file.At(line).Wrap(tooMany)
				}
				return refusal == nil
			})
		}
		_ = file.Close()
	}
	return refusal
}
