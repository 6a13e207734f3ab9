package config

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An origin says where the bare text lies in its file.
type origin struct {
	file string
	// above and indent are the lines above the text and the columns left of it.
	above, indent int
	// quoted text has its line breaks escaped, so all of it is on the first line.
	quoted bool
}

func (o origin) line(line int) int {
	if o.quoted {
		line = 1
	}
	return o.above + max(line, 1)
}

// The keys under which a ConfigMap and Volcano's Helm chart hold a configuration.
const (
	configMapKey = "volcano-scheduler.conf"
	helmKey      = "scheduler_config_override"
)

var mentionsActions = regexp.MustCompile(`(?m)(^\s*|")(actions|tiers)"?:`)

// unwrap sets Text to the configuration that the file holds, if it holds one.
func (c *Config) unwrap(file []byte) bool {
	if len(file) > maxBytes {
		c.report(Error, 1, "the file is larger than %d MiB", maxBytes>>20)
		return false
	}
	// The decoder replaces what is not text, and cannot fail.
	file, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	c.Text = strings.ReplaceAll(string(file), "\r\n", "\n")
	documents, err := parseDocuments(c.Text)
	if err != nil {
		c.reportYAML(err)
		return false
	}
	var found []field
	for _, document := range documents {
		found = append(found, embedded(document.node)...)
	}
	if len(found) == 0 {
		return c.takeBare(documents)
	}
	chosen := found[max(0, slices.IndexFunc(found, func(f field) bool { return f.key == configMapKey }))]
	for _, other := range found {
		if other != chosen {
			c.report(Warning, other.line, "the file holds several configurations: this one is left out for the one at line %d", chosen.line)
		}
	}
	c.takeEmbedded(chosen)
	return true
}

func parseDocuments(text string) ([]place, error) {
	var documents []place
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, placeOf(root, root.Line))
		}
	}
}

// embedded finds the configurations that are held as strings, at any depth, so
// that a list of objects and a parent chart's values work too.
func embedded(node *yaml.Node) []field {
	var found []field
	for _, f := range (place{node: node}).own() {
		if f.key == "tiers" {
			return nil
		}
		named := f.key == configMapKey || f.key == helmKey
		likely := strings.Contains(f.key, ".") && !strings.Contains(f.key, "/") && mentionsActions.MatchString(f.node.Value)
		if f.node.Tag == "!!str" && f.node.Value != "" && (named || likely) {
			found = append(found, f)
		}
	}
	for _, child := range node.Content {
		found = append(found, embedded(child)...)
	}
	return found
}

func (c *Config) takeBare(documents []place) bool {
	if len(documents) == 0 {
		c.report(Error, 1, "the file is empty: a configuration needs at least a line such as actions: \"enqueue, allocate, backfill\"")
		return false
	}
	root := documents[0]
	has := func(p place, key string) bool { return p.last(p.own(), key).node != nil }
	if !has(root, "actions") && !has(root, "tiers") {
		if custom := root.last(root.own(), "custom"); has(custom, helmKey) || has(custom, "scheduler_replicas") {
			c.report(Note, custom.line, "these Helm values do not set custom.%s, so the chart's own configuration applies", helmKey)
			recipe, _ := FindRecipe("default")
			c.Text, c.origin.above, c.origin.quoted = recipe.Text, custom.line-1, true
			return true
		}
		c.report(Error, root.line, "no scheduler configuration here: expected actions and tiers, a ConfigMap with %s, or Helm values with custom.%s", configMapKey, helmKey)
		return false
	}
	for _, extra := range documents[1:] {
		c.report(Warning, extra.line, "Volcano reads only the first YAML document, and ignores this one")
	}
	c.dedent(root.node.Column - 1)
	return true
}

func (c *Config) takeEmbedded(f field) {
	outer := strings.Split(c.Text, "\n")
	c.Text = strings.ReplaceAll(f.node.Value, "\r\n", "\n")
	c.origin.above = f.node.Line
	if f.node.Style&yaml.LiteralStyle == 0 {
		c.origin.above, c.origin.quoted = f.node.Line-1, true
	}
	for i, line := range strings.Split(c.Text, "\n") {
		if at := c.origin.above + i; !c.origin.quoted && line != "" && at < len(outer) {
			c.origin.indent = len(outer[at]) - len(line)
			break
		}
	}
	documents, _ := parseDocuments(c.Text) // load reports what is wrong with it.
	if len(documents) == 0 || documents[0].node.Column == 1 {
		return
	}
	// Helm indents the text anew, but a ConfigMap's reaches Volcano as it is.
	if f.key != helmKey && yaml2.Unmarshal([]byte(strings.TrimSpace(c.Text)), &struct{}{}) != nil {
		c.report(Error, documents[0].line, "the text of %s is itself indented; Volcano trims only its first line, and then cannot parse it", f.key)
	}
	c.dedent(documents[0].node.Column - 1)
}

// dedent removes the margin of a configuration that was copied out of another file.
func (c *Config) dedent(width int) {
	if width == 0 {
		return
	}
	margin := strings.Repeat(" ", width)
	lines := strings.Split(c.Text, "\n")
	for i, line := range lines {
		if rest := strings.TrimLeft(line, " "); rest != "" && rest[0] != '#' && rest != "---" && !strings.HasPrefix(line, margin) {
			return
		}
		lines[i] = strings.TrimPrefix(line, margin)
	}
	c.Text = strings.Join(lines, "\n")
	c.origin.indent += width
}

var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// reportYAML turns an error of either YAML library into a finding.
func (c *Config) reportYAML(err error) {
	line, message := splitYAMLMessage(err.Error())
	// The library's line is that of the mistake, or near it.
	lines := strings.Split(c.Text, "\n")
	for i := max(line-2, 0); i < min(line+1, len(lines)); i++ {
		if cause := pastingMistake(lines[i]); cause != "" {
			line, message = i+1, cause
			break
		}
	}
	c.report(Error, line, "not valid YAML: %s", message)
}

// pastingMistake names what a line has brought from a web page, an editor or a chart.
func pastingMistake(line string) string {
	line, _, _ = strings.Cut(strings.TrimLeft(line, " "), "#")
	switch {
	case strings.HasPrefix(line, "\t"):
		return "this line has a tab; indent with spaces"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	case strings.Contains(line, "\u00a0"):
		return "this line has a no-break space; replace it with a plain one"
	case strings.Contains(line, "{{"):
		return "this is a Helm template; give the values, or the output of helm template"
	}
	return ""
}

func splitYAMLMessage(text string) (line int, message string) {
	parts := yamlMessage.FindStringSubmatch(text)
	line, _ = strconv.Atoi(parts[1]) // 0 if the message has no line
	return line, parts[2]
}
