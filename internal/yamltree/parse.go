package yamltree

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/lazy"
)

// Documents parses a text, and returns the roots of its documents that are not empty.
func Documents(text string) ([]Place, error) {
	var documents []Place
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, At(root))
		}
	}
}

var yamlMessage = lazy.Regexp(`(?s)^(?:yaml: )?(?:unmarshal errors:\n *)?(?:line (\d+): )?(.*)$`)

// SplitError parts the text of a YAML library's error into its line and the rest.
func SplitError(text string) (line int, message string) {
	parts := yamlMessage().FindStringSubmatch(text)
	line, _ = strconv.Atoi(parts[1]) // 0 if the message has no line
	return line, parts[2]
}

// Explain returns the line and the cause of an error in parsing a text.
func Explain(text string, err error) (line int, cause string) {
	line, cause = SplitError(err.Error())
	// The library's line is that of the mistake, or near it.
	lines := strings.Split(text, "\n")
	for i := max(line-2, 0); i < min(line+1, len(lines)); i++ {
		if mistake := pastingMistake(lines[i]); mistake != "" {
			return i + 1, mistake
		}
	}
	return line, cause
}

// pastingMistake names what a line has brought from a web page, an editor or a chart.
func pastingMistake(line string) string {
	line, _, _ = strings.Cut(strings.TrimLeft(line, " "), "#")
	unquoted := line[:strings.IndexAny(line+`"`, `"'`)]
	switch {
	case strings.HasPrefix(line, "\t"):
		return "this line has a tab; indent with spaces"
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
		return "remove the Markdown fence"
	case strings.Contains(line, "\u00a0"):
		return "this line has a no-break space; replace it with a plain one"
	case strings.Contains(unquoted, "{{"):
		return "this is a Helm template; give the values, or the output of helm template"
	}
	return ""
}

// A Size is how much of a tree there is so far, with its aliases written out.
type Size struct {
	// Depth and Length are those of the key or value in hand.
	Depth, Length int
	// Values and Bytes count all keys and values.
	Values, Bytes int
}

// Measure walks a tree until check fails, and then returns the line too. To end an
// alias that holds itself, check must limit the depth.
func Measure(root *yaml.Node, check func(Size) error) (size Size, line int, err error) {
	var walk func(node *yaml.Node, depth int)
	walk = func(node *yaml.Node, depth int) {
		line, node = node.Line, At(node).Node
		size = Size{Depth: depth, Length: len(node.Value), Values: size.Values + 1, Bytes: size.Bytes + len(node.Value)}
		err = check(size)
		for i := 0; err == nil && i < len(node.Content); i++ {
			walk(node.Content[i], depth+1)
		}
	}
	walk(root, 1)
	return size, line, err
}
