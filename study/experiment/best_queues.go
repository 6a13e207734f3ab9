package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// A File is one that a study's folder has beside its tables.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// QueuesFile returns the queues of a run, whose quotas are the given ones, in the form in which
// its scheduler takes them: Volcano's Queues, or the commands that change Slurm's accounting.
func QueuesFile(run scenario.Run, quotas []whatif.Quota) (*File, error) {
	queues := run.Workload.World.Queues
	var out strings.Builder
	if run.Config.SchedulerName() != "Slurm" {
		// Volcano makes these two itself.
		plain := func(q sim.QueueSpec) bool {
			return (q.Name == "root" || q.Name == "default") && q.Weight == 1 && len(q.Capability)+len(q.Deserved)+len(q.Guarantee) == 0
		}
		err := traces.WriteQueues(&out, list.Keep(queues, func(q sim.QueueSpec) bool { return q.Name != sim.NoQueue && !plain(q) }))
		return &File{"queues.yaml", out.String()}, err
	}
	out.WriteString("#!/bin/sh -e\n")
	for _, q := range quotas {
		holders, err := q.Holders(queues)
		if err != nil {
			return nil, err
		}
		for _, h := range holders {
			words := []string{strings.Replace(q.Of, "queue", "account", 1), "where", "name=" + h.Name}
			if q.Of == "user" {
				words = append(words, "account="+h.Queue.Name)
			}
			if h.Partition != "" {
				words = append(words, "partition="+h.Partition)
			}
			setting, known := q.Sacctmgr(h.Value)
			if !known {
				continue
			}
			words = slices.Concat([]string{"sacctmgr", "--immediate", "modify"}, words, []string{"set", setting})
			for i, word := range words {
				words[i] = text.ShellWord(word)
			}
			fmt.Fprintln(&out, strings.Join(words, " "))
		}
	}
	return &File{"sacctmgr.sh", out.String()}, nil
}
