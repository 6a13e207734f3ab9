// Package examples holds what docs/plugins.md shows: three programs, each Scoria
// with one policy added, and configurations that need no Go.
package examples
