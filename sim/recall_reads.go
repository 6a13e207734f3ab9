package sim

import (
	"math"
)

// What follows notes the reads of the work that a [Recall] is recording, if any.
// Only the first read of a thing counts: the work itself may have changed it since.

// spoil gives up on a recording whose work read something that cannot be checked.
func (s *Session) spoil() {
	if r := s.recording.Recall; r != nil {
		r.valid = false
	}
}

func (s *Session) readNode(node *Node) {
	if c := &s.recording; c.Recall != nil && node.readIn != c.serial {
		node.readIn, c.nodes = c.serial, append(c.nodes, reading[*Node]{node, node.occupancy})
	}
}

// readTaken notes that a node is taken. If the work has not read it whole, it has not
// changed it either.
func (s *Session) readTaken(node *Node) {
	if c := &s.recording; c.Recall != nil && node.readIn != c.serial && node.takenIn != c.serial {
		node.takenIn, c.taken = c.serial, append(c.taken, reading[*Node]{node, node.occupancy})
	}
}

func (s *Session) readJob(job *Job) {
	if c := &s.recording; c.Recall != nil && job.readIn != c.serial {
		job.readIn, c.others = c.serial, append(c.others, reading[*Job]{job, s.jobPrint(job)})
	}
}

func (s *Session) readProspect(p *prospect, withVictims bool) {
	switch c := &s.recording; {
	case c.Recall == nil:
	case p.readIn != c.serial:
		p.readIn, p.readAt, c.prospects = c.serial, len(c.prospects), append(c.prospects, prospectReading{p, p.print, withVictims})
	case !withVictims:
		c.prospects[p.readAt].withVictims = false
	}
}

// Of more nodes than mostRoomy, one would soon change, and a ranking finds the best sooner.
const mostRoomy = 16

// readRoomFor notes and returns the nodes that may have room for the pod, if the
// work is being recorded and they are known.
func (s *Session) readRoomFor(pod *Pod) (nodes []*Node, known bool) {
	if s.recording.Recall == nil {
		return nil, false
	}
	p := s.prospects.of(pod, nobody)
	if pod.Shape.BestEffort || p.counts[0] > mostRoomy {
		s.spoil()
		return nil, false
	}
	s.eviction.nodes = s.prospects.appendOpen(s.eviction.nodes[:0], p, false)
	return s.eviction.nodes, true
}

// readAllocatable narrows the room, at the start of the work, that gives this answer.
func (s *Session) readAllocatable(pod *Pod, answer bool) {
	c, queue := &s.recording, pod.Job.Queue
	if c.Recall == nil {
		return
	}
	if !c.limited {
		c.limited, c.room = true, s.allocateRoom(queue, c.room)
		c.room.Add(queue.allocated, 1)
		c.room.Add(c.allocated, -1)
		c.least, c.most = filled(c.least, len(c.room), math.MinInt64), filled(c.most, len(c.room), math.MaxInt64)
	}
	for r, request := range pod.Shape.Requests {
		switch asked := request + queue.allocated[r] - c.allocated[r]; {
		case request == 0 || Resource(r) == Pods:
		case answer:
			c.least[r] = max(c.least[r], asked)
		case asked > c.room[r]:
			c.most[r] = min(c.most[r], asked-1)
			return
		}
	}
	if !answer {
		s.spoil()
	}
}
