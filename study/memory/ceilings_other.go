//go:build !linux

package memory

// ceilings is empty, since macOS and Windows add swap as it is needed.
func ceilings() []ceiling { return nil }
