package tetris_test

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/study/scenariotest"
)

func TestTetris(t *testing.T) {
	recipe := policytest.Recipe(t, "tetris")
	const header, node = "job,submit,duration,cpu,memory ", "name,cpu,memory n,10,10Gi"
	// A pod goes where what it asks for is free.
	scenariotest.Tables(t, recipe, "name,cpu,memory x,10,10Gi y,10,10Gi", header+"a,0,100,8,1Gi b,1,100,1,8Gi c,2,10,1,0.1Gi d,3,10,0.1,1Gi", "").
		WantStays(t, "a x 0-100, b y 1-101, c y 2-12, d x 3-13")
	// With equal work, the job that matches what is free goes first, and with equal sizes the shorter.
	scenariotest.Tables(t, recipe, node, header+"a,0,100,6,1Gi b,1,10,4,3Gi c,1,10,1,6Gi d,1,10,4,3Gi", "").
		WantStays(t, "a n 0-100, c n 1-11, b n 11-21, d n 21-31")
	scenariotest.Tables(t, recipe, node, header+"a,0,50,6,1Gi b,0,10,6,1Gi", "").WantStays(t, "b n 0-10, a n 10-60")

	// The short job already has a share, so it comes second unless fairness is off.
	const jobs = "job,submit,duration,cpu,replicas,min_available a,0,5,5,1,1 b,1,10,5,2,1 c,2,100,5,1,1"
	scenariotest.Tables(t, strings.Replace(recipe, "0.25", "0", 1), node, jobs, "").WantStays(t, "a n 0-5, b n 1-11, b n 5-15, c n 11-111")
	scenariotest.Tables(t, strings.Replace(recipe, "0.25", "0.5", 1), node, jobs, "").WantStays(t, "a n 0-5, b n 1-11, c n 5-105, b n 11-21")
}
