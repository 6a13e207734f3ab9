package text

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// ShellWord returns a name or a path as it must be typed in a suggested command.
// The result is [Safe], and must not be broken over lines.
func ShellWord(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != filepath.Separator && !strings.ContainsRune("/.-_:+,=@", r)
	}
	switch {
	case Safe(word) != word:
		return escapedWord(word)
	case word == "" || word[0] == '=' || strings.ContainsFunc(word, special): // zsh expands a leading =
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}

// ShellPath is [ShellWord] for a path that stands by itself, where a leading dash would make it a flag.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "." + string(filepath.Separator) + path
	}
	return ShellWord(path)
}

// escapedWord uses the quotes in which a shell turns escapes back into bytes.
func escapedWord(word string) string {
	var escaped []byte
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			escaped = fmt.Appendf(escaped, `\%03o`, b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return "$'" + string(escaped) + "'"
}
