package slurm

import "github.com/scoria-sim/scoria/sim"

// A View is what sprio and sshare would show.
type View struct {
	// Jobs has each waiting job's Priority and weighted factors, and Shares the RawUsage and
	// FairShare of each "account/user".
	Jobs, Shares map[string]map[string]float64
}

// Watched is the scheduler, which shows a view before the passes of every period.
func (config *Config) Watched(see func(sim.Time, View)) sim.Scheduler {
	scheduler := config.Scheduler()
	scheduler.Actions[0].Open = func(s *sim.Session) func() {
		c := newController(config, s)
		return func() {
			if due, periodic := c.catchUp(); due {
				see(s.Now(), c.view())
				c.passes(periodic)
			}
			s.TickAt(c.nextPeriod)
		}
	}
	return scheduler
}

func (c *controller) view() View {
	v := View{map[string]map[string]float64{}, map[string]map[string]float64{}}
	for _, j := range c.queue {
		factors := map[string]float64{"Priority": float64(j.priority)}
		for _, term := range c.termsAt(j, c.s.Now()) {
			factors[term.Name] = term.Weight * term.Value
		}
		v.Jobs[j.of.Spec.Name] = factors
	}
	c.ledger.Shares(func(account, user string, usage, factor float64) {
		v.Shares[account+"/"+user] = map[string]float64{"RawUsage": usage, "FairShare": factor}
	})
	return v
}
