package explain

import "strconv"

// clock writes an instant as the tables have it, so that it can be looked up.
func clock(seconds float64) string { return strconv.FormatFloat(seconds, 'f', -1, 64) + " s" }
