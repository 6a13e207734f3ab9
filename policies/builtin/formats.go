package builtin

import (
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/kube"
	"github.com/scoria-sim/scoria/policies/slurm"
	"github.com/scoria-sim/scoria/policies/volcano"
)

// Formats are the schedulers whose configurations Scoria reads. Volcano's stays last,
// since it takes every file that no other recognizes.
var Formats = config.Formats{
	kube.Format,
	slurm.Format,
	volcano.Format,
}
