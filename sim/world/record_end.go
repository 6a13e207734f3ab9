package world

// LastEnd returns when the last stay ended, or 0 if none has.
func (r *Record) LastEnd() Time {
	if len(r.Ends) == 0 {
		return 0
	}
	return r.Stays[r.Ends[len(r.Ends)-1]].End
}
