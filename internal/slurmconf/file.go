package slurmconf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A File is a slurm.conf with all that it includes.
type File struct {
	// Shown is set for the output of scontrol.
	Shown bool
	// Settings are the pairs that concern the whole cluster, in order.
	Settings Line
	// Layout has the lines on nodes and partitions as they were written.
	Layout []Line
	Nodes  []Group
	// Partitions end with one that has no name, if there are values for PartitionName=DEFAULT.
	Partitions []Group
	Problems   []Problem
}

// A Group is one line of nodes, or a partition. Its line starts with what it takes from DEFAULT.
type Group struct {
	Line
	Place
	Name string
	// Hosts are its nodes. A partition has All instead for Nodes=ALL.
	Hosts []string
	All   bool
}

// Parse reads a text, and what it includes.
func Parse(text string, open Opener) *File {
	x, f := &lexer{open: open}, &File{Shown: shownHead().MatchString(text)}
	if f.Shown {
		x.lexShown(text)
	} else {
		x.lex(text, Place{}, 0)
	}
	defaults, sets := map[string]Line{}, []Line(nil)
	for _, line := range x.lines {
		at := slices.IndexFunc(line, func(p Pair) bool { return slices.ContainsFunc(layoutKeys, p.Is) })
		if at < 0 {
			f.Settings = append(f.Settings, line...)
			continue
		}
		f.Settings, line = append(f.Settings, line[:at]...), line[at:]
		f.Layout = append(f.Layout, line)
		first, kind := line[0], strings.ToLower(line[0].Key)
		group := Group{Line: slices.Concat(defaults[kind], line[1:]), Place: first.Place, Name: first.Value}
		switch {
		case kind == "nodeset":
			sets = append(sets, line)
		case strings.EqualFold(first.Value, "DEFAULT"):
			defaults[kind] = latest(group.Line)
		case kind == "nodename":
			f.Nodes = append(f.Nodes, group)
		case kind == "partitionname":
			f.Partitions = append(f.Partitions, group)
		}
	}
	f.expand(x, sets)
	if defaults["partitionname"] != nil {
		f.Partitions = append(f.Partitions, Group{Line: defaults["partitionname"]})
	}
	f.Problems = x.problems
	return f
}

// layoutKeys start the lines whose other pairs belong to them.
var layoutKeys = []string{"NodeName", "PartitionName", "NodeSet", "DownNodes", "FrontendName", "PowerAction"}

func latest(line Line) (kept Line) {
	for _, p := range line {
		kept = append(slices.DeleteFunc(kept, func(earlier Pair) bool { return earlier.Is(p.Key) }), p)
	}
	return kept
}

// expand lists the hosts of each group.
func (f *File) expand(x *lexer, sets []Line) {
	left := 20 * MaxNodes
	hosts := func(at Place, list string) []string {
		if left < 0 {
			return nil
		}
		names, err := Hosts(list)
		if left -= len(names); err != nil || left < 0 {
			x.problem(at, "the list of nodes %.60q: %v", list, cmp.Or(err, errTooMany))
		}
		return names
	}
	defined, named := map[string]bool{}, map[string][]string{}
	for i := range f.Nodes {
		g := &f.Nodes[i]
		g.Hosts = hosts(g.Place, g.Name)
		for _, host := range g.Hosts {
			if defined[host] {
				x.problem(g.Place, "the node %s is defined twice", host)
				break
			}
			defined[host] = true
		}
	}
	for _, set := range sets {
		members := hosts(set[0].Place, set.Value("Nodes"))
		for _, g := range f.Nodes {
			if slices.Contains(g.Features(), set.Value("Feature")) || strings.EqualFold(set.Value("Nodes"), "ALL") {
				members = append(members, g.Hosts...)
			}
		}
		named[set[0].Value] = slices.DeleteFunc(members, func(host string) bool { return strings.EqualFold(host, "ALL") })
	}
	for i := range f.Partitions {
		g, unknown := &f.Partitions[i], ""
		for _, host := range hosts(g.Place, g.Value("Nodes")) {
			members, isSet := named[host]
			switch {
			case isSet:
				g.Hosts = append(g.Hosts, members...)
			case strings.EqualFold(host, "ALL"):
				g.All = true
			default:
				if g.Hosts = append(g.Hosts, host); !defined[host] && len(defined) > 0 {
					unknown = cmp.Or(unknown, host)
				}
			}
		}
		if unknown != "" {
			x.problem(g.Place, "the partition %s has the node %s, which is not defined", g.Name, unknown)
		}
	}
}

// Features returns those of a line of nodes.
func (g Group) Features() []string { return List(g.Value("Feature", "Features")) }

// CPUs returns how many each node of a line has.
func (g Group) CPUs() string {
	number := func(key string) int64 {
		n, _ := strconv.ParseUint(g.Value(key), 10, 16)
		return int64(n)
	}
	sockets := cmp.Or(max(number("Boards"), 1)*number("SocketsPerBoard"), number("Sockets"), number("Boards"), 1)
	return cmp.Or(g.Value("CPUs", "Procs"), strconv.FormatInt(sockets*max(number("CoresPerSocket"), 1)*max(number("ThreadsPerCore"), 1), 10))
}

// gresMark parts slurm.conf's lines from gres.conf's in the text of a fleet.
const gresMark = "\n# gres.conf\n"

// FleetText returns all that defines the nodes, in one text that names no other file, or "" if
// there are none.
func (f *File) FleetText(open Opener) (string, []Problem) {
	if len(f.Nodes) == 0 {
		return "", nil
	}
	x := &lexer{open: open}
	if text, err := open("gres.conf"); err == nil {
		x.lex(text, Place{File: "gres.conf", Top: f.Nodes[0].Top}, 1)
	}
	return Join(f.Layout) + gresMark + Join(x.lines), x.problems
}

// Join writes lines.
func Join(lines []Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.String() + "\n")
	}
	return text.String()
}

// SplitFleet returns the slurm.conf in a [File.FleetText], and an opener for its gres.conf.
func SplitFleet(text string) (string, Opener) {
	conf, gres, _ := strings.Cut(text, gresMark)
	return conf, func(string) (string, error) { return gres, nil }
}

// Devices returns the lines of gres.conf, if there is one. Those for every node have All.
func Devices(open Opener) (groups []Group, _ []Problem) {
	x := &lexer{open: open}
	if text, err := open("gres.conf"); err == nil {
		x.lex(text, Place{File: "gres.conf", Top: 1}, 1)
	}
	for _, line := range x.lines {
		hosts, err := Hosts(line.Value("NodeName"))
		if err != nil {
			x.problem(line[0].Place, "NodeName: %v", err)
		}
		if name := line.Value("Name"); name != "" {
			groups = append(groups, Group{Line: line, Place: line[0].Place, Name: name, Hosts: hosts, All: hosts == nil})
		}
	}
	return groups, x.problems
}

// FeatureGap is how a trace's reader names the jobs' constraints, which only Slurm's scheduler heeds.
const FeatureGap = "a constraint on nodes' features"
