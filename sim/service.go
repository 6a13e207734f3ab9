package sim

import "github.com/scoria-sim/scoria/sim/work"

// SpeedsPlugin stands for the table of speeds, where a plugin would be named.
const SpeedsPlugin = work.SpeedsPlugin

// What follows tells a policy how far a job has got, and how fast it goes. Work is in time at speed 1.

// Attained returns how much of its duration a pod has behind it: what checkpoints and
// suspensions have kept, and its work since.
func (s *Session) Attained(pod *Pod) Time { return s.work.Attained(pod) }

// Remaining returns the work that a pod has left, or its even part of what its job shares.
func (s *Session) Remaining(pod *Pod) Time { return s.work.Remaining(pod) }

// JobRemaining returns how long the job would still take at speed 1, with all its pods on nodes.
func (s *Session) JobRemaining(job *Job) Time { return s.work.JobRemaining(job) }

// Speed returns the speed at which a pod works, as of the last cycle's end, and from when: a later time while
// it restores its work. The speed is 0 if it does not work.
func (s *Session) Speed(pod *Pod) (speed float64, from Time) { return s.work.Speed(pod) }

// Service returns the job's attained service: the GPU-seconds for which it has been on nodes,
// whatever work came of them. For a job that asks for no GPU, they are CPU-seconds.
func (s *Session) Service(job *Job) float64 { return s.work.Service(job) }

// ServiceRate returns by how much [Session.Service] rises in a second, as the job is placed now.
func (s *Session) ServiceRate(job *Job) float64 { return s.work.ServiceRate(job) }

// SpeedOn returns the speed that the table gives the job if all its pods are on the node.
func (s *Session) SpeedOn(job *Job, node *Node) float64 { return s.work.SpeedOn(job, node) }

// Spreads returns the spreads, narrowest first, outside which the table gives the job another speed.
func (s *Session) Spreads(job *Job) []string { return s.work.Spreads(job) }

// RoomWithin returns a filter that keeps a job's pods within a spread. It sends the first to a
// node, or a value of the label, that has room for so many pods like it.
func (s *Session) RoomWithin(spread string, pods int) Filter { return s.work.RoomWithin(spread, pods) }

// FirstStart returns when the job's work first began, or [Never].
func (s *Session) FirstStart(job *Job) Time { return s.record.Jobs[job.Index].Start }

// Released returns when the job came before the scheduler: at its submit time, or later if it waited for other jobs.
func (s *Session) Released(job *Job) Time { return s.record.Released(job.Index) }
