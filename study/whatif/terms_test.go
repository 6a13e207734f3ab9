package whatif

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func TestTermsOfKinds(t *testing.T) {
	changed, account := apply(t, Changes{
		Nodes: []string{"spot=0:like=T4"}, Prices: []string{"T4=3", "spot=1"}, Autoscale: []string{"spot=1..5", "spot=..2", "b2=0..x2"}, KindMTBFs: []string{"spot=10m"},
	}, inputs())
	var got []string
	for _, n := range changed.Nodes {
		line := fmt.Sprint(n.Name, " ", n.Price, " ", len(n.Outages) > 0)
		if n.Pool != nil {
			line += fmt.Sprint(" ", n.Pool.Min, " ", n.Pool.Initial, " ", n.Pool.Scaling.Boot.Seconds())
		}
		got = append(got, line)
	}
	want := []string{"a1 3 false", "a2 0 false", "b1 3 false", "b2 0 false 0 1 180", "b3 0 false", "V100-4gpu-2 0 false 0 1 180", "spot-1 1 true 1 1 180", "spot-2 1 true 1 1 180"}
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(changed.Nodes[6].Capacity, changed.Nodes[0].Capacity) {
		t.Errorf("got %q", got)
	}
	if notes := strings.Join(account.Notes, " "); !strings.Contains(notes, "no --price: 1 of 8cpu, 0 to 2 of V100-4gpu, 1 of V100-8gpu.") {
		t.Errorf("got the notes %q", notes)
	}
	for want, c := range map[string]Changes{
		"want KIND=MIN..MAX": {Autoscale: []string{"T4=3..2"}}, "such as 0..20": {Autoscale: []string{"T4=3"}}, "want KIND=PER_HOUR": {Prices: []string{"T4=$3"}},
		"--mtbf H100=1h: the fleet has no kind": {KindMTBFs: []string{"H100=1h"}},
		"runs from 0 to 1":                      {Autoscale: []string{"T4=0..2"}, Scaling: sim.Scaling{ScaleDownUtilizationThreshold: 50}},
	} {
		if _, _, err := c.Apply(inputs()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestQuotas(t *testing.T) {
	site := func() traces.Inputs {
		in := inputs()
		in.Jobs[0].Queue = "implied"
		in.Queues = []sim.QueueSpec{
			{Name: "root", Account: &sim.Account{QOS: []sim.QOS{{Name: "long"}}}},
			{Name: "labs", Deserved: sim.Amounts{{Resource: "cpu", Value: 8000}}},
			{Name: "a.b", Parent: "labs", Capability: sim.Amounts{{Resource: sim.GPU, Value: 4000}},
				Account: &sim.Account{Users: []sim.Association{{User: "ann", Shares: 1, Limits: sim.Limits{"MaxJobs": 2}}}}},
		}
		in.Nodes[0].Capacity = append(in.Nodes[0].Capacity, sim.Amount{Resource: "memory", Value: 1 << 40})
		return in
	}
	for _, c := range []struct{ change, read, want, sacctmgr string }{
		{"queue.a.b.capability.nvidia.com/gpu=6", "queue.a.b.GrpTRES.gres/gpu", "6", "GrpTRES=gres/gpu=6"},
		{"queue.*.capability.nvidia.com/gpu=none", "queue.a.b.capability.nvidia.com/gpu", "none", "GrpTRES=gres/gpu=-1"},
		{"queue.implied.capability.nvidia.com/gpu=2", "queue.*.capability.nvidia.com/gpu", "unchanged", ""},
		{"queue.a.b.grptres.mem=2Gi", "queue.a.b.capability.memory", "2Gi", "GrpTRES=mem=2048"},
		{"queue.implied.guarantee.cpu=1500m", "queue.implied.deserved.cpu", "1.5", ""},
		{"queue.implied.shares=7", "queue.implied.weight", "7", "Fairshare=7"},
		{"queue.implied.GrpJobs=3", "queue.implied.GrpJobs", "3", "GrpJobs=3"},
		{"user.ann.MaxJobs=none", "user.ann.MaxJobs", "none", "MaxJobs=-1"},
		{"qos.long.MaxTRESPU.mem=1Gi", "qos.long.MaxTRESPU.mem", "1Gi", "MaxTRESPU=mem=1024"},
	} {
		in := site()
		changed, _ := apply(t, Changes{Quotas: []string{c.change}}, in)
		w, q := must.Get(sim.NewWorld(changed.Nodes, nil, changed.Queues))(t), must.Get(ParseQuota(c.read))(t)
		if got := must.Get(q.Current(w))(t); got != c.want || !reflect.DeepEqual(in, site()) {
			t.Errorf("after %s, %s is %s, want %s", c.change, c.read, got, c.want)
		}
		if got, _ := q.Sacctmgr(must.Get(q.Holders(w.Queues))(t)[0].Value); c.sacctmgr != "" && got != c.sacctmgr {
			t.Errorf("after %s, sacctmgr is told %s, want %s", c.change, got, c.sacctmgr)
		}
	}
	for change, want := range map[string]string{
		"queue.a.b.deserved.nvidia.com/gpu=5": "deserves more than its capability", "queue.labs.guarantee.cpu=9": "guaranteed more than it deserves",
		"queue.a.b.deserved.cpu=9": "children of the queue labs", "queue.c.weight=1": "the names are", "queue.labs.capability.gpu=1": "no node has a resource",
		"queue.labs.capability.memory=64": "needs its unit", "queue.labs.capability=1": "want queue.NAME.weight", "user.ann.MaxJobsPU=1": "only a QOS",
		"qos.long.GrpTRES.gpu=1": "is no TRES", "queue.labs.weight=0": "1 or more",
	} {
		if _, _, err := (Changes{Quotas: []string{change}}).Apply(site()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", change, err, want)
		}
	}
}
