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
		node.readIn, c.nodes = c.serial, append(c.nodes, reading[*Node]{node, node.standing})
	}
}

func (s *Session) readJob(job *Job) {
	if c := &s.recording; c.Recall != nil && job.readIn != c.serial {
		job.readIn, c.others = c.serial, append(c.others, reading[*Job]{job, s.jobPrint(job)})
	}
}

func (s *Session) readProspect(p *prospect) {
	if c := &s.recording; c.Recall != nil && p.readIn != c.serial {
		p.readIn, c.prospects = c.serial, append(c.prospects, reading[*prospect]{p, p.print})
	}
}

func (s *Session) readYielding(yielding string) {
	if r := s.recording.Recall; r != nil && r.yielding == nil {
		r.yielding = new(yielding)
	}
}

// readRoomFor notes and returns the nodes that may have room for the pod, if the
// work is being recorded and they are known.
func (s *Session) readRoomFor(pod *Pod) (nodes []*Node, known bool) {
	if s.recording.Recall == nil {
		return nil, false
	}
	if pod.Shape.BestEffort {
		s.spoil()
		return nil, false
	}
	nodes = s.eviction.nodes[:0]
	for i := range members(s.prospects.of(pod, nobody).fits) {
		s.readNode(s.nodes[i])
		nodes = append(nodes, s.nodes[i])
	}
	s.eviction.nodes = nodes
	return nodes, true
}

func (s *Session) readPreemptive(pod *Pod, answer bool) {
	c := &s.recording
	if c.Recall == nil {
		return
	}
	if pod.Job.Queue.allocated[Pods] != c.allocated[Pods] {
		// It can be asked again only of the queue as the work found it.
		s.spoil()
	} else if n := len(c.preemptive); n == 0 || c.preemptive[n-1].of.Role != pod.Role {
		read := reading[*Pod]{of: pod}
		if answer {
			read.print = 1
		}
		c.preemptive = append(c.preemptive, read)
	}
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
