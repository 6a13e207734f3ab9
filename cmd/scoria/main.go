// Scoria replays job traces on a modelled fleet under a Volcano scheduler
// configuration. Run "scoria help" for its commands.
package main

import (
	"github.com/scoria-sim/scoria/cmd/cli"
	"github.com/scoria-sim/scoria/policies/builtin"
)

func main() { cli.Main(builtin.Registry()) }
