package explain_test

import (
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/explain/terminal"
)

func init() { explain.Text = terminal.Text }
