// Package results works out what a run came to. [Summarize] gives its metrics
// alone, cheaply enough for a study of hundreds of runs, and a [Meter] can give
// its tables too. docs/results.md defines every figure.
//
// Times are in seconds, and amounts in CPUs, bytes, pods or devices. A figure
// that is not defined, such as the mean wait when no job ran, is NaN.
package results
