package kube

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A parsed document takes some fifty times its size, so a long list is parsed
// in batches of about this many bytes.
const batchBytes = 256 << 10

// scanYAML visits the objects of a stream of YAML documents.
func (s *scanner) scanYAML() error {
	lines := bufio.NewScanner(s.file)
	lines.Buffer(nil, limit.ObjectBytes)
	var batch, itemPrefix []byte // the prefix, such as "- ", is nil outside a list's items
	line, above, afterItems := 0, 0, false
	for lines.Scan() {
		text := lines.Bytes()
		line++
		bare := bytes.TrimSpace(text)
		switch {
		case len(bare) == 0 || bare[0] == '#':
		case text[0] != ' ' && input.IsFence(string(text[:min(len(text), 3)])):
			s.file.Skip(input.Fences)
			text = nil
		case afterItems && bare[0] == '-' && !bytes.HasPrefix(text, []byte("---")):
			itemPrefix, afterItems = bytes.Clone(text[:bytes.IndexByte(text, '-')+1]), false
		case text[0] == '%' && len(batch) == 0:
			text = nil // a directive, such as %YAML 1.1, would be left without its document
		case bytes.HasPrefix(text, []byte("---")):
			if err := s.parseYAML(batch, above); err != nil {
				return err
			}
			batch, above, itemPrefix, afterItems, s.itemKind = batch[:0], line-1, nil, false, ""
		case itemPrefix != nil && bytes.HasPrefix(text, itemPrefix):
			if len(batch) > batchBytes {
				if err := s.parseYAML(batch, above); err != nil {
					return err
				}
				batch, above = append(batch[:0], "items:\n"...), line-2
			}
		case text[0] != ' ':
			itemPrefix, afterItems = nil, string(bare) == "items:"
		default:
			afterItems = false
		}
		if batch = append(append(batch, text...), '\n'); len(batch) > limit.ObjectBytes {
			return s.file.At(line).Wrap(errTooLarge)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return s.file.At(line + 1).Wrap(errTooLarge)
	}
	return cmp.Or(s.file.At(line).Wrap(lines.Err()), s.parseYAML(batch, above))
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parseYAML visits the objects in text, which has so many lines above it.
func (s *scanner) parseYAML(text []byte, above int) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			line, message := 1, err.Error()
			if prefix := yamlError.FindStringSubmatch(message); prefix != nil {
				line, _ = strconv.Atoi(cmp.Or(prefix[1], "1"))
				message = message[len(prefix[0]):]
			}
			return s.file.At(above+line).Errorf("invalid YAML: %s", cmp.Or(unseenMistake(text, line), message))
		}
		if err := s.visitYAML(document.Content[0], above); err != nil {
			return err
		}
	}
}

// unseenMistake names what an editor would not show on a line that has an error.
func unseenMistake(text []byte, line int) string {
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	at := min(max(line, 1), len(lines)) - 1
	switch written := lines[at]; {
	case bytes.HasPrefix(bytes.TrimLeft(written, " "), []byte("\t")):
		return "indent with spaces, not tabs"
	case bytes.ContainsRune(written, '\u00a0'):
		return "the line has a no-break space; type an ordinary one"
	case at > 0 && bytes.Contains(lines[at-1], []byte(":\u00a0")):
		return "the line above has a no-break space after its colon; type an ordinary one"
	}
	return ""
}

func (s *scanner) visitYAML(root *yaml.Node, above int) error {
	objects := []*yaml.Node{root}
	if root.Kind == yaml.SequenceNode {
		objects = root.Content
	} else if items := field(root, "items"); items != nil && (items.Kind == yaml.SequenceNode || items.ShortTag() == "!!null") {
		objects = items.Content
		if kind := field(root, "kind"); kind != nil {
			s.setListKind(kind.Value)
		}
	}
	expanded := 0
	for _, node := range objects {
		if node.ShortTag() == "!!null" {
			continue
		}
		c := converter{reached: node.Line}
		if err := c.convert(node, 0, false); err != nil {
			return s.file.At(above + c.line).Wrap(err)
		}
		if expanded += max(len(c.json), c.steps); expanded > 2*limit.ObjectBytes {
			return s.file.At(above+node.Line).Errorf("the list's aliases expand to more than %d bytes", 2*limit.ObjectBytes)
		}
		if err := s.emit(c.json, above+node.Line); err != nil {
			return err
		}
	}
	return nil
}

func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
