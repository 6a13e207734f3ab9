package sim

import (
	"context"
	"errors"
)

type (
	Session struct{}
	Job     struct{}
	Queue   struct{}
	Pod     struct{}
	Node    struct{}
	Columns struct{}
)

// Run replays the world under the scheduler until no event is left.
func Run(context.Context, *World, Scheduler, Options) (*Record, error) {
	return nil, errors.New("the event loop is not written yet")
}
