package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// TokenVariable is the environment variable from which the command takes a bearer token.
const TokenVariable = "SCORIA_PROMETHEUS_TOKEN"

// Prometheus says where the series of kube-state-metrics are, and which to read.
type Prometheus struct {
	URL   *url.URL
	Token string
	// Match has label matchers that pick one cluster's series, such as cluster="east".
	Match string
	Since time.Duration
	// Progress, if not nil, is told how much of that time has been read.
	Progress func(time.Duration)
}

// A history builds a recording from the series, a window at a time.
type history struct {
	*recorder
	Prometheus
	interval sim.Time // between scrapes
	gaps     []sim.Span
	pods     map[string]*scrapedPod // those that may still be there
	stored   sim.Time               // those last seen before this are stored
	nodes    map[string]*scrapedNode
	// found has the series that the server turned out to have.
	found map[string]bool
}

// Import builds a recording from the series that Prometheus has kept.
func Import(ctx context.Context, p Prometheus, out Output) (_ Summary, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot record from %s: %w", p.URL.Host, err)
		}
	}()
	h := &history{Prometheus: p, pods: map[string]*scrapedPod{}, nodes: map[string]*scrapedNode{}, found: map[string]bool{}}
	now := instant(time.Now())
	if err := h.findInterval(ctx, now); err != nil {
		return Summary{}, err
	}
	if h.recorder, err = out.open(recording.Origin{Source: recording.Prometheus}); err != nil {
		return Summary{}, err
	}
	from := now - sim.Time(p.Since.Microseconds())
	var covered sim.Span
	for at, length := from, sim.Hour; at < now && err == nil; {
		var w window
		w, err = h.fetch(ctx, sim.Span{Start: at, End: min(at+length, now)})
		switch {
		case errors.Is(err, errTooMuch) && length > 4*h.interval:
			length, err = min(length, now-at)/2, nil
		case err == nil:
			at, err = w.End, cmp.Or(h.add(w, &covered), h.Commit())
			if p.Progress != nil {
				p.Progress(time.Duration(at-from) * time.Microsecond)
			}
		}
	}
	if err == nil && covered.Start == 0 {
		err = errors.New("it has no scrape of kube-state-metrics in that time; give a longer --since")
	}
	// Without its start the folder is not read, so one that is half made cannot pass for whole.
	if err = cmp.Or(err, h.putPods(covered, sim.Never), h.putNodes(covered)); err == nil {
		h.Start, h.End = covered.Start, covered.End
		h.tellLimits(from)
	}
	summary, closing := h.close()
	return summary, cmp.Or(err, closing)
}

func (h *history) selector(metric, matchers string) string {
	return metric + "{" + strings.Trim(matchers+","+strings.Trim(h.Match, "{} "), ",") + "}"
}

// findInterval takes the median time between the last hour's scrapes.
func (h *history) findInterval(ctx context.Context, now sim.Time) error {
	var intervals []sim.Time
	for _, length := range []string{"5m", "1h"} {
		nodes, err := h.query(ctx, h.selector("kube_node_info", "")+"["+length+"]", now)
		if err != nil {
			return err
		}
		clusters := map[string]bool{}
		for _, node := range nodes {
			clusters[node.label("cluster")] = true
			for i := 1; i < len(node.Values); i++ {
				intervals = append(intervals, unix(node.Values[i].at)-unix(node.Values[i-1].at))
			}
		}
		if names := slices.Sorted(maps.Keys(clusters)); len(names) > 1 {
			return fmt.Errorf("it has the series of several clusters (%s); choose one, as in --match 'cluster=%q'", text.Some(names, 5), names[len(names)-1])
		}
		if len(intervals) > 0 {
			slices.Sort(intervals)
			h.interval = max(intervals[len(intervals)/2], sim.Second/10)
			return nil
		}
	}
	return fmt.Errorf("it has no %s from the last hour; it must scrape kube-state-metrics", h.selector("kube_node_info", ""))
}

// A window is all that the series say of some time.
type window struct {
	sim.Span
	// scrapes has the time of the latest scrape at each step.
	scrapes []series
	// facts has the last value of each series that describes a pod or a node.
	facts []series
	// first and last have the times at which each series of a signal was seen.
	first, last map[signal][]series
}

// A signal is a series whose times matter.
type signal struct{ metric, matchers, condition string }

var (
	podSeen      = signal{metric: "kube_pod_info"}
	podEnded     = signal{"kube_pod_status_phase", `phase=~"Succeeded|Failed"`, " == 1"}
	podEvicted   = signal{"kube_pod_status_reason", `reason="Evicted"`, " == 1"}
	nodeSeen     = signal{metric: "kube_node_info"}
	nodeTainted  = signal{metric: "kube_node_spec_taint"}
	nodeCordoned = signal{"kube_node_spec_unschedulable", "", " == 1"}
	nodeUnready  = signal{"kube_node_status_condition", `condition="Ready",status!="true"`, " == 1"}
)

const facts = "kube_pod_(created|start_time|status_scheduled_time|completion_time|scheduler|labels|annotations|nodeselectors|tolerations|" +
	"(init_)?container_resource_requests|init_container_info|overhead_.+|spec_volumes_persistentvolumeclaims_info)|" +
	"kube_node_(labels|status_allocatable)"

// fetch leaves the samples to the server, and asks only for a value or two of each series.
func (h *history) fetch(ctx context.Context, span sim.Span) (w window, err error) {
	w = window{Span: span, first: map[signal][]series{}, last: map[signal][]series{}}
	ask := func(format string, args ...any) (results []series) {
		if err == nil {
			results, err = h.query(ctx, fmt.Sprintf(format, args...), span.End)
		}
		return results
	}
	// Windows overlap, and steps are shorter than the interval, so that no scrape is missed.
	length := promDuration(span.End - span.Start + h.interval)
	steps := length + ":" + promDuration(h.interval*3/4)
	w.scrapes = ask("max(timestamp(%s))[%s]", h.selector(nodeSeen.metric, ""), steps)
	if len(w.scrapes) == 0 {
		return w, err
	}
	w.facts = ask("last_over_time(%s[%s])", h.selector("", fmt.Sprintf("__name__=~%q", facts)), length)
	for _, s := range []signal{podSeen, podEnded, podEvicted, nodeSeen, nodeTainted, nodeCordoned, nodeUnready} {
		times := fmt.Sprintf("timestamp(%s%s)[%s]", h.selector(s.metric, s.matchers), s.condition, steps)
		w.first[s] = ask("min_over_time(%s)", times)
		if len(w.first[s]) > 0 && s != podEnded && s != podEvicted {
			w.last[s] = ask("max_over_time(%s)", times)
		}
	}
	return w, err
}

// missed reports whether more than one scrape is missing between two times.
func (h *history) missed(from, until sim.Time) bool { return until-from > h.interval*5/2 }

func (h *history) add(w window, covered *sim.Span) error {
	for _, s := range w.scrapes {
		for _, step := range s.Values {
			at := unix(step.value)
			if covered.End > 0 && h.missed(covered.End, at) {
				h.gaps = append(h.gaps, sim.Span{Start: covered.End, End: at})
				h.noteGap(covered.End, at)
			}
			covered.Start, covered.End = cmp.Or(covered.Start, at), max(covered.End, at)
		}
	}
	h.addPods(w)
	h.addNodes(w)
	return h.putPods(*covered, covered.End-3*h.interval)
}

// wentAt returns when something went that was last seen at a time, and whether that was in a gap.
func (h *history) wentAt(last sim.Time) (sim.Time, bool) {
	for _, gap := range h.gaps {
		if gap.Start-h.interval < last && last <= gap.Start+h.interval {
			return (gap.Start + gap.End) / 2, true
		}
	}
	return last + h.interval/2, false
}

func (h *history) tellLimits(from sim.Time) {
	if h.Start-from > max(sim.Minute, 3*h.interval) {
		h.note(fmt.Sprintf("The series go back only %s.", text.Duration((h.End - h.Start).Seconds())))
	}
	lacks := []string{"priorities", "affinities", "topology spread", "host ports", "gangs' minimums", "queues' shares", "scheduling gates", "preemptions", "the scheduler's configuration"}
	for _, optional := range [][2]string{
		{"kube_pod_annotations", "pods' queues and groups"}, {"kube_node_labels", "nodes' labels"},
		{"kube_pod_nodeselectors", "node selectors"}, {"kube_pod_scheduler", "pods' schedulers"},
	} {
		if !h.found[optional[0]] {
			lacks = append(lacks, fmt.Sprintf("%s (there is no %s)", optional[1], optional[0]))
		}
	}
	h.note(fmt.Sprintf("The series are scraped every %s, so a pod that lived for less may be missing, and an end may be off by as much. They cannot tell %s.",
		text.Duration(h.interval.Seconds()), text.List(lacks)))
}
