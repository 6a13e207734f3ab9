package cluster

import (
	"errors"
	"math/bits"
)

// A Feed collects the nodes or queues that have changed, each once.
type Feed struct {
	topic   Topic
	bit     uint32 // its own, in what they have unlisted
	listed  []listing
	drained []int32
}

// watched is what feeds need of a node or a queue.
type watched struct {
	// fingerprint is 0 for a queue.
	fingerprint uint64
	// unlisted has, for each topic, a bit for each feed that heeds it and does not have it.
	unlisted [topicCount]uint32
}

type listing struct {
	*watched
	index int32
	// before is the fingerprint before the first change.
	before uint64
}

// Watch returns a new feed of the topic's changes from now on.
func (c *State) Watch(topic Topic) *Feed {
	feed := c.WatchSome(topic)
	for _, node := range c.Nodes {
		node.unlisted[topic] |= feed.bit
	}
	for _, queue := range c.Queues {
		queue.unlisted[topic] |= feed.bit
	}
	return feed
}

// WatchSome is Watch for the nodes that are later given to [Feed.Heed].
func (c *State) WatchSome(topic Topic) *Feed {
	feed := &Feed{topic: topic, bit: 1 << len(c.feeds[topic])}
	if feed.bit == 0 {
		panic(errors.New("too many actions and plugins follow the cluster"))
	}
	c.feeds[topic] = append(c.feeds[topic], feed)
	return feed
}

// Heed takes a node that the feed has not heeded so far to have changed since the run began.
func (f *Feed) Heed(node *Node) {
	f.listed = append(f.listed, listing{&node.watched, int32(node.Index), 0})
}

// Empty is true only if Drain would return nothing.
func (f *Feed) Empty() bool { return len(f.listed) == 0 }

// Drain returns the indexes of what has changed since the last call. They are valid until the next.
func (f *Feed) Drain() []int32 {
	drained := f.drained[:0]
	for _, l := range f.listed {
		l.unlisted[f.topic] |= f.bit
		if l.fingerprint != l.before || f.topic != NodeUsage {
			drained = append(drained, l.index)
		}
	}
	f.listed, f.drained = f.listed[:0], drained
	return drained
}

// publish is called before the change.
func (c *State) publish(topic Topic, w *watched, index int) {
	for left := &w.unlisted[topic]; *left != 0; *left &= *left - 1 {
		feed := c.feeds[topic][bits.TrailingZeros32(*left)]
		feed.listed = append(feed.listed, listing{w, int32(index), w.fingerprint})
	}
}
