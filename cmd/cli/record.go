package cli

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/record"
)

type recordCommand struct {
	out                record.Output
	cluster            record.Cluster
	prometheus         record.Prometheus
	address, tokenFile string
	length, since      sim.Time
}

func newRecord() *cobra.Command {
	c := &recordCommand{since: 30 * sim.Day}
	cmd := &cobra.Command{
		Use:   "record --out DIR",
		Short: "Record a Kubernetes cluster's history, as a trace",
		Long: `Watch a Kubernetes cluster, with read access only, and keep what scheduling needs:
nodes, pods, gangs, queues, priorities and the scheduler's configuration. Pods'
environments, commands and secrets are never stored. --trace DIR replays it.

It runs until --for is up or it is stopped. The same command goes on in the same
folder, and notes a gap if it has missed anything.

With --prometheus, it builds the folder at once from the series of
kube-state-metrics, which tell less. A bearer token comes from --token-file or
` + record.TokenVariable + `, and is not stored.`,
		Example: `  scoria record --for 30d --out month
  scoria record --prometheus http://localhost:9090 --since 30d --anonymize --out month`,
		Args: flagset.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.out.Dir, "out", "", "record in the folder `DIR`, which only you can read")
	flags.BoolVar(&c.out.Anonymize, "anonymize", false, "replace names consistently, with a key that is kept in DIR.key")
	flags.Var((*flagset.Duration)(&c.length), "for", "stop when the recording is so long (default never)")
	flags.StringVar(&c.cluster.Kubeconfig, "kubeconfig", "", "the cluster's `FILE` (default as for kubectl)")
	flags.StringVar(&c.cluster.Context, "context", "", "the `NAME` of a context in it (default the current one)")
	flags.StringVar(&c.cluster.ConfigMap, "config-map", record.DefaultConfigMap, "the ConfigMap `NAMESPACE/NAME` with the scheduler's configuration")
	flags.StringVar(&c.address, "prometheus", "", "read the history from the Prometheus at `URL`, and not from the cluster")
	flags.Var((*flagset.Duration)(&c.since), "since", "how far back to read from Prometheus")
	flags.StringVar(&c.prometheus.Match, "match", "", "read only the series with these `LABELS`, such as 'cluster=\"east\"'")
	flags.StringVar(&c.tokenFile, "token-file", "", "`FILE` with a bearer token for Prometheus")
	return cmd
}

func (c *recordCommand) run(cmd *cobra.Command) error {
	if c.out.Dir == "" {
		return flagset.Usagef("--out is required, to name the recording's folder")
	}
	c.out.Note = func(sentence string) { console.Warn(cmd, "%s", sentence) }
	source, foreign, problem := c.watch, []string{"since", "match", "token-file"}, "needs --prometheus"
	if c.address != "" {
		source, foreign, problem = c.importSeries, []string{"for", "kubeconfig", "context", "config-map"}, "is for watching a cluster, not for --prometheus"
	}
	for _, flag := range foreign {
		if cmd.Flags().Changed(flag) {
			return flagset.Usagef("--%s %s", flag, problem)
		}
	}
	for flag, length := range map[string]sim.Time{"for": c.length, "since": c.since} {
		if cmd.Flags().Changed(flag) && (length <= 0 || length > 3650*sim.Day) {
			return flagset.Usagef("--%s must be above 0, and at most 3650d", flag)
		}
	}
	s, err := source(cmd)
	if err != nil {
		return err
	}
	if s.Start.Unix() == 0 {
		return fmt.Errorf("the recording ended before the cluster had listed its pods")
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Wrap(fmt.Sprintf("Recorded %s, with %s. The recording covers %s from %s, and ends with %s.",
		text.Plural(s.Pods, "new pod"), text.Plural(s.Gaps, "gap"), text.Duration(s.End.Sub(s.Start).Seconds()), s.Start.Format("2006-01-02 15:04 MST"), text.Plural(s.Nodes, "node"))))
	if c.out.Anonymize {
		fmt.Fprintf(cmd.OutOrStdout(), "Share the folder, but not its key, %s.\n", text.ShellPath(record.KeyFile(c.out.Dir)))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "To check a replay against it, run: scoria validate --trace %s\n", text.ShellPath(c.out.Dir))
	return nil
}

func (c *recordCommand) watch(cmd *cobra.Command) (record.Summary, error) {
	c.cluster.For = time.Duration(c.length) * time.Microsecond
	return record.Watch(cmd.Context(), c.cluster, c.out)
}

func (c *recordCommand) importSeries(cmd *cobra.Command) (_ record.Summary, err error) {
	p := c.prometheus
	p.URL, err = url.Parse(c.address)
	if err != nil || p.URL.Host == "" || p.URL.Scheme != "http" && p.URL.Scheme != "https" {
		return record.Summary{}, flagset.Usagef("--prometheus takes an address such as http://localhost:9090")
	}
	token := []byte(os.Getenv(record.TokenVariable))
	if c.tokenFile != "" {
		if token, err = os.ReadFile(c.tokenFile); err != nil {
			return record.Summary{}, err
		}
	}
	p.Token, p.Since = strings.TrimSpace(string(token)), time.Duration(c.since)*time.Microsecond
	bar := console.StartProgress(cmd, "reading", int(p.Since.Hours())+1)
	defer bar.Clear()
	p.Progress = func(read time.Duration) { bar.Set(int(read.Hours())) }
	return record.Import(cmd.Context(), p, c.out)
}
