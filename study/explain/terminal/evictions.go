package terminal

import (
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/explain"
)

func (p *page) eviction(e *explain.Eviction) {
	if e.For == "" {
		p.section("At %s, the action %s suspended it on %s.", explain.Clock(e.Time), e.Action, e.Node)
		return
	}
	offered := ""
	if len(e.Plugins) > 0 {
		offered = " It was offered by " + text.List(e.Plugins) + "."
	}
	p.section("At %s, the action %s evicted it from %s for pod %s of job %s, in queue %s.%s", explain.Clock(e.Time), e.Action, e.Node, e.For, e.ForJob, e.ForQueue, offered)
	if e.Why != "" {
		p.say("%s", e.Why)
		return
	}
	if len(e.Others) == 0 {
		p.say("No other pod there was open to %s.", e.Action)
		return
	}
	p.say("Victims go in reverse order. Of the other pods there that were open to %s:", e.Action)
	var fates []string
	pods := map[string][]string{}
	for _, other := range e.Others {
		fate := fateOf(other)
		if pods[fate] == nil {
			fates = append(fates, fate)
		}
		pods[fate] = append(pods[fate], other.Pod)
	}
	grid := text.NewGrid("", "")
	for _, fate := range fates {
		grid.Add(fate, some(pods[fate], 34))
	}
	p.table(grid)
}

func fateOf(b explain.Bystander) string {
	switch {
	case b.Earlier:
		return "already evicted"
	case b.Order != nil:
		return "ranked above it in " + b.Order.String()
	}
	return "not offered by " + text.List(b.SparedBy)
}

func (p *page) fate(f explain.Fate) {
	switch {
	case f.Loop != nil:
		p.loop(*f.Loop)
	case f.Dropped:
		p.say("The job could not start as it arrived, so --fill dropped it: %s.", f.Blocker.Text)
	case f.Blocker != nil:
		p.say("The job was left waiting: %s.", f.Blocker.Text)
	}
}

func (p *page) loop(l explain.Loop) {
	offered := ""
	if len(l.Plugins) > 0 {
		offered = " on the offer of " + text.List(l.Plugins) + ","
	}
	p.section("Eviction loop: from %s on, pods of the jobs %s were %s and replaced over and over,%s with no work finished. The run was ended there.",
		explain.Clock(l.Start), some(l.Jobs, 200), text.List(l.Outcomes), offered)
}
