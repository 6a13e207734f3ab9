package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// RecogniseConf reports whether a file is slurm.conf, or the output of scontrol show config.
func RecogniseConf(head []byte) bool { return slurmconf.Recognizes(string(head)) }

// ReadConf reads the nodes of a slurm.conf, with what it includes and the gres.conf beside it.
func (r *NodeReader) ReadConf(file *input.File) error {
	const most = 16 << 20
	text, err := io.ReadAll(io.LimitReader(file, most+1))
	if err != nil || len(text) > most {
		return file.At(0).Wrap(cmp.Or(err, errors.New("the file is larger than 16 MiB")))
	}
	beside := slurmconf.OpenBeside(filepath.Dir(file.Name))
	return r.readConf(file, string(text), func(name string) (string, error) {
		included, err := beside(name)
		if err == nil {
			file.Included = append(file.Included, [2]string{name, included})
		}
		return included, err
	})
}

// ReadFleetText reads the nodes that a configuration has already gathered.
func (r *NodeReader) ReadFleetText(file *input.File, text string) error {
	conf, open := slurmconf.SplitFleet(text)
	return r.readConf(file, conf, open)
}

func (r *NodeReader) readConf(file *input.File, text string, open slurmconf.Opener) error {
	conf := slurmconf.Parse(text, open)
	devices, problems := slurmconf.Devices(open)
	if problems = append(conf.Problems, problems...); len(problems) > 0 {
		return file.At(problems[0].Top).Errorf("%s%s", problems[0].Prefix(), problems[0].Message)
	}
	if len(conf.Nodes) == 0 {
		return file.At(0).Errorf("this configuration defines no nodes; for the fleet, run:\n  scontrol show node > nodes.txt")
	}
	total := 0
	for _, g := range conf.Nodes {
		if total += len(g.Hosts); total > limit.Nodes {
			return file.At(g.Top).Wrap(limit.ErrNodes)
		}
	}
	partitions, ofHost := byHost(conf.Partitions), byHost(devices)
	tracked := "" // as scontrol would show it
	for _, tres := range slurmconf.List(conf.Settings.Value("AccountingStorageTRES")) {
		tracked += strings.ToLower(tres) + "=1,"
	}
	var nodes []nodeRecord
	for _, g := range conf.Nodes {
		for _, host := range g.Hosts {
			var names []string
			for _, p := range slices.Concat(partitions[host], partitions[""]) {
				names = append(names, p.Name)
			}
			values := map[string]string{
				"NodeName": host, "CPUTot": g.CPUs(), "RealMemory": cmp.Or(g.Value("RealMemory"), "1"), "Partitions": strings.Join(names, ","),
				"AvailableFeatures": strings.Join(g.Features(), ","), "State": strings.ToUpper(g.Value("State")),
				"Gres": withDevices(g.Value("Gres"), slices.Concat(ofHost[host], ofHost[""])),
			}
			for _, key := range []string{"MemSpecLimit", "CPUSpecList", "CoreSpecCount", "ThreadsPerCore", "CoresPerSocket", "Sockets", "Weight"} {
				values[key] = g.Value(key)
			}
			nodes = append(nodes, nodeRecord{at: file.At(g.Top), values: values})
		}
	}
	if counted, err := parseTRES(tracked); err == nil {
		for _, g := range counted.gres {
			r.tracked[resourceOf(g.name)] = true
		}
	}
	return r.addInOrder(nodes)
}

// addInOrder adds nodes as slurmctld orders them, which decides who is a neighbour: by name, with
// numbers by their value.
func (r *NodeReader) addInOrder(nodes []nodeRecord) error {
	digits, keys := regexp.MustCompile(`\d+`), map[string]string{}
	for _, node := range nodes {
		keys[node.values["NodeName"]] = digits.ReplaceAllStringFunc(node.values["NodeName"], func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	slices.SortStableFunc(nodes, func(a, b nodeRecord) int {
		return strings.Compare(keys[a.values["NodeName"]], keys[b.values["NodeName"]])
	})
	var odd build.OddRecords
	for i := range nodes {
		if err := r.add(&nodes[i], &odd); err != nil {
			return err
		}
	}
	return odd.Err()
}

// byHost has the groups that are for all nodes under "".
func byHost(groups []slurmconf.Group) map[string][]slurmconf.Group {
	index := map[string][]slurmconf.Group{}
	for _, g := range groups {
		for _, host := range g.Hosts {
			index[host] = append(index[host], g)
		}
		if g.All {
			index[""] = append(index[""], g)
		}
	}
	return index
}

// withDevices gives a node's Gres the types that only gres.conf states. As in Slurm, a device
// that slurm.conf does not count is not used.
func withDevices(stated string, devices []slurmconf.Group) string {
	list := parseGRES(stated)
	var items []string
	for _, g := range list {
		if g.typ != "" || slices.ContainsFunc(list, func(other gres) bool { return other.name == g.name && other.typ != "" }) {
			return stated
		}
		for _, d := range devices {
			files, _ := slurmconf.Hosts(d.Value("File", "Files"))
			number, err := count(d.Value("Count"))
			if err != nil {
				number = int64(max(len(files), 1))
			}
			if number = min(number, g.count); d.Name == g.name && d.Value("Type") != "" && number > 0 {
				items, g.count = append(items, fmt.Sprintf("%s:%s:%d", g.name, d.Value("Type"), number)), g.count-number
			}
		}
		items = append(items, fmt.Sprintf("%s:%d", g.name, g.count))
	}
	return strings.Join(items, ",")
}
