package flagset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/scoria-sim/scoria/internal/text"
)

const defaultsFile = "scoria.yaml"

// ApplyDefaults sets the flags that the command line left out from SCORIA_*
// variables and scoria.yaml. Each value goes through its flag's own parser.
func ApplyDefaults(cmd *cobra.Command) error {
	flags := slices.DeleteFunc(flagsOf(cmd), func(flag *pflag.Flag) bool { return flag.Changed })
	if len(flags) == 0 {
		return nil
	}
	settings, err := readSettings(cmd.Root())
	if err != nil {
		return err
	}
	var fromFile []string
	for _, flag := range flags {
		if !settings.IsSet(flag.Name) {
			continue
		}
		value := settings.Get(flag.Name)
		origin := "SCORIA_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if os.Getenv(origin) == "" {
			origin = defaultsFile + ": " + flag.Name
			fromFile = append(fromFile, "--"+flag.Name)
		} else if _, isList := flag.Value.(pflag.SliceValue); isList {
			value = filepath.SplitList(os.Getenv(origin))
		}
		if err := setFlag(cmd.Flags(), flag, value); err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
	}
	if len(fromFile) > 0 {
		cmd.PrintErrf("%s sets %s\n", defaultsFile, strings.Join(fromFile, ", "))
	}
	return nil
}

func readSettings(root *cobra.Command) (*viper.Viper, error) {
	settings := viper.New()
	settings.SetEnvPrefix("scoria")
	settings.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	settings.AutomaticEnv()
	settings.SetConfigFile(defaultsFile)
	if err := settings.ReadInConfig(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", defaultsFile, err)
	}
	// The file serves every command, so a key need only be a flag of one of them.
	var known []string
	for _, cmd := range root.Commands() {
		for _, flag := range flagsOf(cmd) {
			known = append(known, flag.Name)
		}
	}
	for _, key := range slices.Sorted(slices.Values(settings.AllKeys())) {
		if slices.Contains(known, key) {
			continue
		}
		hint := "keys are spelt as in --help, without the dashes"
		if near := text.Nearest(key, known); near != "" {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		return nil, fmt.Errorf("%s: the key %q is not a flag of any command; %s", defaultsFile, key, hint)
	}
	return settings, nil
}

func flagsOf(cmd *cobra.Command) []*pflag.Flag {
	var flags []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.FlagSetByCobraAnnotation] == nil {
			flags = append(flags, flag)
		}
	})
	return flags
}

func repeatable(flag *pflag.Flag) bool {
	_, ok := flag.Value.(pflag.SliceValue)
	return ok || flag.Value.Type() == "func"
}

// setFlag takes whatever viper found: a scalar of any type, or a list of them.
func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, value any) error {
	switch value := value.(type) {
	case []string:
		return setEach(flags, flag, value)
	case []any:
		return setEach(flags, flag, value)
	case map[string]any:
		return errors.New("want a value, not a mapping")
	case time.Time:
		return flags.Set(flag.Name, value.Format(time.RFC3339Nano))
	}
	return flags.Set(flag.Name, fmt.Sprint(value))
}

func setEach[T any](flags *pflag.FlagSet, flag *pflag.Flag, values []T) error {
	if len(values) != 1 && !repeatable(flag) {
		return fmt.Errorf("--%s takes one value here, not %d", flag.Name, len(values))
	}
	for _, value := range values {
		if err := setFlag(flags, flag, value); err != nil {
			return err
		}
	}
	return nil
}
