package search

import (
	"context"
	"fmt"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/experiment"
)

// Merge joins the shards in the given folders into the study that one command
// would have made. It needs none of their inputs.
func Merge(ctx context.Context, paths []string) (*experiment.Study, error) {
	var merged *session
	var first experiment.Saved
	have := map[int]string{}
	for _, path := range paths {
		part, err := openPath(path)
		if err != nil {
			return nil, err
		}
		shard := part.Shard
		if merged == nil {
			first = part
			merged = newSession(ctx, part.Design, Runner{})
			merged.Jobs, merged.Nodes, merged.Changes, merged.Fit, merged.Shard = part.Jobs, part.Nodes, part.Changes, part.Fit, experiment.Shard{}
		}
		switch {
		case shard.Count == 0:
			return nil, fmt.Errorf("%s is a whole study, not a shard", path)
		case shard.Count != first.Shard.Count:
			return nil, fmt.Errorf("%s is one of %d shards, and %s one of %d", path, shard.Count, paths[0], first.Shard.Count)
		case !part.SameStudy(first):
			return nil, fmt.Errorf("%s and %s are shards of different studies: their inputs, configurations, flags or versions of Scoria differ", paths[0], path)
		case have[shard.Index] != "":
			return nil, fmt.Errorf("%s and %s are both shard %s", have[shard.Index], path, &shard)
		}
		have[shard.Index] = path
		merged.learn(part.Outcomes)
	}
	var missing []string
	for index := 1; index <= first.Shard.Count; index++ {
		if have[index] == "" {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(first.Shard.Count))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("missing shards: %s; make each with --shard, and merge again", text.Some(missing, 200))
	}
	return merged.conduct()
}

// SameStudy tells the folders that hold a part of the same study as the model from the others.
func SameStudy(model string, paths []string) (same, others []string, err error) {
	asked, err := openPath(model)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		part, err := openPath(path)
		switch {
		case err != nil:
			return nil, nil, err
		case part.SameStudy(asked):
			same = append(same, path)
		default:
			others = append(others, path)
		}
	}
	return same, others, nil
}

func openPath(path string) (experiment.Saved, error) {
	f, err := folder.Open(path)
	if err != nil {
		return experiment.Saved{}, err
	}
	return experiment.Open(f)
}
