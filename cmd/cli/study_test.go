package cli

import (
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// stall is a plugin that stops a study at a known run. If there is a file stall-N
// for its argument N, it creates the file "started" and waits for Ctrl-C. At 7, it panics.
func stall() policies.Plugin {
	return policies.Plugin{Name: "stall", Arguments: []policies.Argument{{Name: "stall.at"}},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			at := args.Int("stall.at")
			return func(*sim.Session) sim.Hooks { return sim.Hooks{BeginCycle: func() { stallAt(at) }} }, nil
		}}
}

func stallAt(at int) {
	if at == 7 {
		panic("stalled for good")
	}
	if _, err := os.Stat(fmt.Sprint("stall-", at)); err != nil {
		return
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	if err := os.WriteFile("started", nil, 0o666); err != nil {
		panic(err)
	}
	<-interrupted
	time.Sleep(500 * time.Millisecond) // for the command to see the signal too
	panic("interrupted")
}
