package sim

// WakeAt asks for a cycle at a later time, and keeps the run going until then. Like
// [Session.TickAt], it holds only until the next instant, so an action asks again in each.
func (s *Session) WakeAt(t Time) {
	if t > s.Now() {
		s.events.wake = min(s.events.wake, s.work.After(t-s.Now()))
	}
}

// TickAt is [Session.WakeAt] for a periodic timer: it lapses if no other event is to come.
func (s *Session) TickAt(t Time) {
	if t > s.Now() {
		s.events.tick = min(s.events.tick, t)
	}
}
