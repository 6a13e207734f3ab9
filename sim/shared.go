package sim

// Shared returns the run's one value of a type, and whether it is new and so still zero. It is for
// Scoria's own actions, some of which keep a cache together.
func Shared[T any](s *Session) (value *T, fresh bool) {
	for _, shared := range s.shared {
		if value, found := shared.(*T); found {
			return value, false
		}
	}
	value = new(T)
	s.shared = append(s.shared, value)
	return value, true
}
