// Package policies is how actions and plugins are declared, so that a Volcano
// scheduler configuration can name them. Package builtin has Scoria's own.
package policies
