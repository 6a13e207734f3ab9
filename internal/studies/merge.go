package studies

import (
	"context"
	"fmt"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
)

// Merge joins the shards in the given folders into the study that one command
// would have made. It needs none of their inputs.
func Merge(ctx context.Context, paths []string) (*Study, error) {
	var merged *session
	var count int
	have := map[int]string{}
	for _, path := range paths {
		f, err := folder.Open(path)
		if err != nil {
			return nil, err
		}
		part, err := Read(f)
		if err != nil {
			return nil, err
		}
		shard := part.Shard
		if merged == nil {
			merged, count = newSession(ctx, part.Design, Runner{}), shard.Count
			merged.Jobs, merged.Nodes, merged.Changes, merged.Shard = part.Jobs, part.Nodes, part.Changes, Shard{}
		}
		switch {
		case shard.Count == 0:
			return nil, fmt.Errorf("%s is a whole study, not a shard", path)
		case shard.Count != count:
			return nil, fmt.Errorf("%s is one of %d shards, and %s one of %d", path, shard.Count, paths[0], count)
		case part.fingerprint() != merged.fingerprint():
			return nil, fmt.Errorf("%s and %s are shards of different studies: their inputs, configurations, flags or versions of Scoria differ", paths[0], path)
		case have[shard.Index] != "":
			return nil, fmt.Errorf("%s and %s are both shard %s", have[shard.Index], path, &shard)
		}
		have[shard.Index] = path
		merged.learn(part.outcomes)
	}
	var missing []string
	for index := 1; index <= count; index++ {
		if have[index] == "" {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("missing shards: %s; make each with --shard, and merge again", listOf(missing, 10*shownChoices))
	}
	return merged.conduct()
}
