package slurm

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const associationsCommand = "sacctmgr -P show assoc format=Account,ParentName,User,Partition,Share,Priority,DefaultQOS," +
	"GrpJobs,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpWall,MaxJobs,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall"

// accountingColumn matches the columns that only associations, QOS and sshare have.
var accountingColumn = lazy.Regexp(`^(share|fairshare|rawshares|rawusage|parentname|parname|usagefactor|gracetime|(grp|max)(tres|jobs|wall)\w*)$`)

var dropPadding = strings.NewReplacer(" ", "", `"`, "")

func columnNames(cells []string) []string {
	return strings.Split(strings.ToLower(dropPadding.Replace(strings.Join(cells, "|"))), "|")
}

func isAccountingHeader(cells []string) bool {
	names := columnNames(cells)
	return (slices.Contains(names, "account") || slices.Contains(names, "name")) && slices.ContainsFunc(names, accountingColumn().MatchString) ||
		slices.Equal(names, []string{"name", "priority"})
}

// accountingDelimiter returns that of the first header, or "" if there is none.
func accountingDelimiter(head []byte) string {
	for line := range strings.Lines(string(head[:min(len(head), 2048)])) {
		for _, delimiter := range []string{"|", ",", ";", "\t", " "} {
			if strings.Contains(line, delimiter) && isAccountingHeader(strings.Split(strings.TrimSpace(line), delimiter)) {
				return delimiter
			}
		}
	}
	return ""
}

// RecogniseAccounts reports whether a file is the output of sacctmgr show assoc or qos, or of sshare.
func RecogniseAccounts(head []byte) bool {
	return accountingDelimiter(head) != "" && !RecogniseJobs(head)
}

// An AccountReader makes a queue of each account. Its files add to each other, in any order.
type AccountReader struct {
	set      *build.Set
	accounts []*account
	byName   map[string]*account
	cluster  string
	// listed has the associations and QOS that sacctmgr has given.
	listed map[[3]string]bool
}

type account struct {
	sim.Account
	name, parent string
	at           input.Place
	// users indexes Users by name and partition.
	users map[[2]string]int
	// hasUsage is set if sshare gave the account's own total.
	hasUsage bool
}

// NewAccountReader returns a reader into set.
func NewAccountReader(set *build.Set) *AccountReader {
	return &AccountReader{set: set, byName: map[string]*account{}, listed: map[[3]string]bool{}}
}

// An accountingRow has its cells by the header's names, in lower case and without spaces.
type accountingRow map[string]string

// Read reads one file, which may hold several outputs, each under its header.
func (r *AccountReader) Read(file *input.File) error {
	delimiter := cmp.Or(accountingDelimiter(file.Head), "|")[0]
	if delimiter == ' ' {
		return file.At(1).Errorf("sacctmgr and sshare cut their cells short unless they are given -P")
	}
	rows := csv.NewReader(io.LimitReader(file, 1<<30))
	rows.Comma, rows.LazyQuotes, rows.FieldsPerRecord = rune(delimiter), true, -1
	var header, path []string
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return file.At(0).Wrap(err)
		}
		line, _ := rows.FieldPos(0)
		switch joined := strings.Join(cells, "|"); {
		case isAccountingHeader(cells):
			header = columnNames(cells)
		case strings.Trim(joined, "| \t") == "":
		case header == nil || input.IsFence(joined) || len(cells) == 1 && strings.ContainsAny(joined, "#$"):
			file.Skip("lines around the table")
		case len(cells) < len(header) || strings.Join(cells[len(header):], "") != "":
			return file.At(line).Errorf("the row has %d cells, and the header %d", len(cells), len(header))
		default:
			if err := r.readRow(file.At(line), header, cells, &path); err != nil {
				return file.At(line).Wrap(err)
			}
			file.Used++
		}
	}
}

// readRow follows the tree by its indentation, if it has any. Path has the accounts above the row.
func (r *AccountReader) readRow(at input.Place, header, cells []string, path *[]string) error {
	row := accountingRow{}
	for i, name := range header {
		row[name] = strings.TrimSpace(cells[i])
	}
	if cluster := row["cluster"]; cluster != "" && cluster != cmp.Or(r.cluster, cluster) {
		return fmt.Errorf("the file has the clusters %.80s and %.80s; add cluster=NAME to sacctmgr's command", r.cluster, cluster)
	}
	r.cluster = cmp.Or(r.cluster, row["cluster"])
	column := slices.Index(header, "account")
	if column < 0 {
		return r.readQOS(at, row)
	}
	if row["account"] == "" {
		return errors.New("expected an account")
	}
	if err := cmp.Or(cell.CheckName(row["account"]), r.checkCount()); err != nil {
		return err
	}
	a := r.account(at, row["account"])
	if depth := len(cells[column]) - len(strings.TrimLeft(cells[column], " ")); row["user"] == "" && depth <= len(*path) {
		*path = append((*path)[:depth], a.name)
		if depth > 0 && a.parent == "" {
			a.parent = (*path)[depth-1]
		}
	}
	if row["user"] == "" {
		a.parent, a.hasUsage = cmp.Or(row["parentname"], row["parname"], a.parent), a.hasUsage || row["rawusage"] != ""
	}
	return r.readAssociation(a, row)
}

func (r *AccountReader) checkCount() error {
	if len(r.accounts) > limit.Queues {
		return fmt.Errorf("there may be at most %d accounts", limit.Queues)
	}
	return nil
}

func (r *AccountReader) account(at input.Place, name string) *account {
	if r.byName[name] == nil {
		r.byName[name] = &account{Account: sim.Account{Association: sim.Association{Shares: 1}}, name: name, at: at, users: map[[2]string]int{}}
		r.accounts = append(r.accounts, r.byName[name])
	}
	return r.byName[name]
}

func (a *account) association(user, partition string) *sim.Association {
	if user == "" {
		return &a.Association
	}
	key := [2]string{user, partition}
	if _, known := a.users[key]; !known {
		a.users[key], a.Users = len(a.Users), append(a.Users, sim.Association{User: user, Partition: partition, Shares: 1})
	}
	return &a.Users[a.users[key]]
}

func (r *AccountReader) readAssociation(a *account, row accountingRow) (err error) {
	association := a.association(row["user"], row["partition"])
	key, shares := [3]string{a.name, row["user"], row["partition"]}, cmp.Or(row["share"], row["fairshare"], row["shares"])
	if _, fromSshare := row["rawusage"]; fromSshare || row["rawshares"] != "" {
		usage, err := row.number("rawusage", 0)
		association.Usage += usage
		if shares = row["rawshares"]; err != nil || r.listed[key] {
			return err
		}
	} else if r.listed[key] {
		return errors.New("this association is listed twice")
	} else {
		r.listed[key], association.DefaultQOS = true, cmp.Or(row["defqos"], row["defaultqos"])
		priority, bad := row.number("priority", 0)
		association.Priority = int64(priority)
		if association.Limits, err = row.limits(); cmp.Or(bad, err) != nil {
			return cmp.Or(bad, err)
		}
	}
	if strings.EqualFold(shares, "parent") || shares == strconv.Itoa(math.MaxInt32) {
		association.Shares = world.ParentShares
	} else if shares != "" {
		if association.Shares, err = cell.Int(shares, 0, math.MaxInt32); err != nil {
			return fmt.Errorf("the shares are %.80q: %w", shares, err)
		}
	}
	return nil
}

func (r *AccountReader) readQOS(at input.Place, row accountingRow) error {
	key := [3]string{2: row["name"]}
	if row["name"] == "" || r.listed[key] {
		return errors.New("expected the name of a QOS that is not listed already")
	}
	priority, badPriority := row.number("priority", 0)
	factor, badFactor := row.number("usagefactor", 1)
	limits, err := row.limits()
	root := r.account(at, "root")
	r.listed[key], root.QOS = true, append(root.QOS, sim.QOS{
		Name: row["name"], Priority: int64(priority), UsageFactor: factor, Limits: limits,
		Flags: strings.Fields(strings.ToLower(strings.ReplaceAll(row["flags"], ",", " "))),
	})
	return cmp.Or(badPriority, badFactor, err)
}

func (row accountingRow) number(column string, otherwise float64) (float64, error) {
	if row[column] == "" {
		return otherwise, nil
	}
	value, err := cell.Float(row[column])
	if err != nil || value < 0 || value > 1e18 {
		return 0, fmt.Errorf("%s is %.80q, not a number of 0 or more", column, row[column])
	}
	return value, nil
}

// limitColumns are the usual names of the limits, each followed by any others that sacctmgr takes.
var limitColumns = strings.Fields(`GrpJobs GrpJobsAccrue GrpSubmit,GrpSubmitJobs GrpWall GrpTRES GrpTRESMins GrpTRESRunMins
	MaxJobs MaxJobsAccrue MaxSubmit,MaxSubmitJobs MaxWall,MaxWallDurationPerJob MaxTRES,MaxTRESPerJob,MaxTRESPJ MaxTRESPerNode,MaxTRESPN
	MaxTRESMins,MaxTRESMinsPerJob,MaxTRESMinsPJ MinTRES,MinTRESPerJob MaxTRESPU,MaxTRESPerUser MaxTRESPA,MaxTRESPerAccount
	MaxJobsPU,MaxJobsPerUser MaxJobsPA,MaxJobsPerAccount MaxSubmitPU,MaxSubmitJobsPerUser MaxSubmitPA,MaxSubmitJobsPerAccount
	MaxJobsAccruePU MaxJobsAccruePA MaxTRESRunMinsPU,MaxTRESRunMinsPerUser MaxTRESRunMinsPA,MaxTRESRunMinsPerAccount`)

// limitKeys is the same as a row has them.
var limitKeys = strings.Fields(strings.ToLower(strings.Join(limitColumns, " ")))

func (row accountingRow) limits() (limits sim.Limits, _ error) {
	for i, keys := range limitKeys {
		text := ""
		for key := range strings.SplitSeq(keys, ",") {
			text = cmp.Or(text, row[key])
		}
		if text == "" {
			continue
		}
		column, _, _ := strings.Cut(limitColumns[i], ",")
		for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			key, value, err := parseLimit(column, item)
			if err != nil {
				return nil, fmt.Errorf("%s is %.80q: %w", column, text, err)
			}
			if limits == nil {
				limits = sim.Limits{}
			}
			limits[key] = value
		}
	}
	return limits, nil
}

func parseLimit(column, item string) (key string, value int64, err error) {
	tres, amount, named := strings.Cut(item, "=")
	switch tres = strings.ToLower(tres); {
	case strings.HasSuffix(column, "Wall"):
		length, err := parseClock(item)
		return column, int64(length / sim.Minute), err
	case !strings.Contains(column, "TRES"):
		value, err = count(item)
		return column, value, err
	case !named:
		return "", 0, errors.New("expected a list such as cpu=64,mem=1T")
	case tres == "mem":
		value, err = scaled(amount, mebi)
		return column + ".mem", value / mebi, err
	}
	value, err = count(amount)
	return column + "." + tres, value, err
}

// Finish adds the queues.
func (r *AccountReader) Finish() error {
	flat := len(r.accounts) > 2
	for _, a := range r.accounts {
		flat = flat && a.parent == ""
		r.passUsageUp(a)
	}
	if flat {
		r.accounts[0].at.Warnf("flat", "no account has a parent, so all are taken to be under root; for the tree, run: %s", associationsCommand)
	}
	for _, a := range r.accounts {
		queue := sim.QueueSpec{Name: a.name, Parent: a.parent, Weight: int32(max(a.Shares, 1)), Account: &a.Account}
		// As a capability, the limit holds under other schedulers too, and studies can vary it.
		for tres, resource := range map[string]string{"cpu": "cpu", "mem": "memory", "gres/gpu": sim.GPU} {
			if value := a.Limits["GrpTRES."+tres]; value > 0 {
				queue.Capability = appendAmount(queue.Capability, resource, value*cmp.Or(map[string]int64{"mem": mebi}[tres], 1))
				delete(a.Limits, "GrpTRES."+tres)
			}
		}
		build.Sort(queue.Capability)
		if err := r.set.AddQueue(a.at, queue); err != nil {
			return a.at.Wrap(err)
		}
	}
	return nil
}

// passUsageUp adds an account's users' usage to the accounts for which sshare gave no total.
func (r *AccountReader) passUsageUp(a *account) {
	var usage float64
	for _, user := range a.Users {
		usage += user.Usage
	}
	for steps := 0; a != nil && usage > 0 && steps < len(r.accounts); steps++ {
		if !a.hasUsage {
			a.Usage += usage
		}
		if a.name == "root" {
			return
		}
		a = r.byName[cmp.Or(a.parent, "root")]
	}
}
