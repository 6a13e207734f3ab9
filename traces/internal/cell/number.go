// Package cell parses the single values that inputs are made of: numbers,
// quantities, times, names, labels and taints. An error says what was expected,
// and leaves it to the caller to say where and of which text.
package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

var errNegative = errors.New("must not be negative")

// Digits splits off up to 15 leading digits: the fast path of every number.
func Digits(text string) (value int64, rest string) {
	i := 0
	for ; i < len(text) && i < 15 && text[i]-'0' <= 9; i++ {
		value = value*10 + int64(text[i]-'0')
	}
	return value, text[i:]
}

// Whole parses a text of digits alone, and reports whether it is one.
func Whole(text string) (int64, bool) {
	value, rest := Digits(text)
	return value, rest == "" && text != ""
}

var decimal = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// Float parses a finite decimal number.
func Float(text string) (float64, error) {
	if whole, plain := Whole(text); plain {
		return float64(whole), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	// ParseFloat also takes Go's own spellings, such as 0x1p4 and 1_0.
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) || strings.ContainsAny(text, "xX_") {
		return 0, errors.New("expected a finite number")
	}
	return value, nil
}

// Int parses a whole number from low to high. It takes "2.0", as pandas writes
// a column that has gaps.
func Int(text string, low, high int64) (int64, error) {
	value, err := Float(text)
	if err != nil || value != math.Trunc(value) || value < float64(low) || value > float64(high) {
		return 0, fmt.Errorf("expected a whole number from %d to %d", low, high)
	}
	return int64(value), nil
}

// Bool parses true or false, also written yes or no and 1 or 0.
func Bool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1", "1.0":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

// IsPlainName is a quick test that most names pass: that they are short, and of
// printable ASCII. [CheckName] accepts all such.
func IsPlainName(name string) bool {
	for i := range len(name) {
		if name[i] < ' ' || name[i] > '~' {
			return false
		}
	}
	return name != "" && len(name) <= limit.NameBytes
}

// CheckName refuses a name that could not be shown or stored as it is.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("expected a name")
	case len(name) > limit.NameBytes:
		return fmt.Errorf("a name may have at most %d bytes", limit.NameBytes)
	case !utf8.ValidString(name):
		return errors.New("this is not UTF-8; save the file as UTF-8")
	case strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("a name may not hold line breaks or other control characters")
	}
	return nil
}

var (
	startsAsNumber = lazy.Regexp(`^[-+]?\d*[.,' \x{a0}\x{202f}]\d`)
	oneGroup       = lazy.Regexp(`^[-+]?[1-9]\d{0,2}[.,]\d{3}\D*$`)
	commaGroups    = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?[^\d.,]*$`)
	pointGroups    = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?[^\d.,]*$`)
	spacedGroups   = lazy.Regexp(`^[-+]?[1-9]\d{0,2}([ '\x{a0}\x{202f}]\d{3})+([.,]\d+)?[^\d.,]*$`)
	groupSpace     = strings.NewReplacer(" ", "", "'", "", "\u00a0", "", "\u202f", "")
)

// Plain rewrites a number as a spreadsheet may show it, with a decimal comma or
// marks between the thousands, in the form that the parsers take. decimalComma
// says which mark the file is expected to use.
func Plain(text string, decimalComma bool) (string, error) {
	if !strings.ContainsAny(text, ".,' \u00a0\u202f") {
		return text, nil
	}
	switch {
	case !startsAsNumber().MatchString(text) || strings.Contains(text, ", "):
		return text, nil
	case oneGroup().MatchString(text):
		if strings.Contains(text, ",") != decimalComma {
			return "", errors.New("the mark could be a decimal point or separate thousands; leave it out, or add a decimal place")
		}
	case commaGroups().MatchString(text):
		return strings.ReplaceAll(text, ",", ""), nil
	case pointGroups().MatchString(text):
		text = strings.ReplaceAll(text, ".", "")
	case spacedGroups().MatchString(text):
		text = groupSpace.Replace(text)
	}
	return strings.Replace(text, ",", ".", 1), nil
}
