package cluster

import (
	"errors"
	"math/bits"
)

// A Feed collects the indexes of the nodes or queues that have changed, each once.
type Feed struct {
	changed []int32
	// bit is the feed's in its topic's unlisted.
	bit      uint32
	unlisted []uint32
	// For NodeUsage, drained has the fingerprint that each of the nodes last came out with.
	nodes   []*Node
	drained []uint64
}

// feeds are those of one topic.
type feeds struct {
	all []*Feed
	// unlisted has, for each node or queue, a bit for each feed that heeds it and does not have it.
	unlisted []uint32
}

// Watch returns a new feed of the topic's changes from now on.
func (c *State) Watch(topic Topic) *Feed {
	feed := c.WatchSome(topic)
	for i := range feed.unlisted {
		feed.unlisted[i] |= feed.bit
	}
	return feed
}

// WatchSome is Watch for the nodes or queues that are later given to [Feed.Heed].
func (c *State) WatchSome(topic Topic) *Feed {
	of := &c.feeds[topic]
	feed := &Feed{bit: 1 << len(of.all), unlisted: of.unlisted}
	if feed.bit == 0 {
		panic(errors.New("too many actions and plugins follow the cluster"))
	}
	if topic == NodeUsage {
		feed.nodes, feed.drained = c.Nodes, make([]uint64, len(c.Nodes))
	}
	of.all = append(of.all, feed)
	return feed
}

// Heed takes one that the feed has not heeded so far to have changed.
func (f *Feed) Heed(index int) { f.changed = append(f.changed, int32(index)) }

// Empty is true only if Drain would return nothing.
func (f *Feed) Empty() bool { return len(f.changed) == 0 }

// Drain returns what has changed since the last call. The slice is valid until the next change.
func (f *Feed) Drain() []int32 {
	changed, kept := f.changed, 0
	f.changed = f.changed[:0]
	for _, i := range changed {
		f.unlisted[i] |= f.bit
		if f.nodes != nil {
			fingerprint, drained := f.nodes[i].fingerprint, &f.drained[i]
			if fingerprint == *drained {
				continue
			}
			*drained = fingerprint
		}
		changed[kept] = i
		kept++
	}
	return changed[:kept]
}

func (c *State) publish(topic Topic, index int) {
	of := &c.feeds[topic]
	for left := &of.unlisted[index]; *left != 0; *left &= *left - 1 {
		feed := of.all[bits.TrailingZeros32(*left)]
		feed.changed = append(feed.changed, int32(index))
	}
}
