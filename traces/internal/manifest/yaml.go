package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A parsed document takes some fifty times its size, so a long list is parsed
// In batches of about this many bytes.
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

// parseYAML visits the objects in text, which has so many lines above it.
func (s *scanner) parseYAML(text []byte, above int) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.file.InvalidYAML(text, above, err)
		}
		if err := s.visitYAML(document.Content[0], above); err != nil {
			return err
		}
	}
}

func (s *scanner) visitYAML(root *yaml.Node, above int) error {
	objects, top := []*yaml.Node{root}, yamltree.At(root)
	if root.Kind == yaml.SequenceNode {
		objects = root.Content
	} else if items := top.OwnField("items").Node; items != nil && (items.Kind == yaml.SequenceNode || items.ShortTag() == "!!null") {
		if slices.ContainsFunc(top.Own(), func(f yamltree.Field) bool { return f.Key == "items" && f.Node != items }) {
			return s.file.At(above + top.OwnField("items").Line).Errorf(`the key "items" is given twice; is a --- missing between two lists?`)
		}
		objects = items.Content
		if kind := top.OwnField("kind").Node; kind != nil {
			s.setListKind(kind.Value)
		}
	}
	expanded := 0
	for _, node := range objects {
		if node.ShortTag() == "!!null" {
			continue
		}
		size, line, err := yamltree.Measure(node, checkSize)
		if err != nil {
			return s.file.At(above + line).Wrap(err)
		}
		c := converter{reached: node.Line}
		if err := c.convert(node, false); err != nil {
			return s.file.At(above + c.line).Wrap(err)
		}
		expanded += size.Bytes + size.Values
		if expanded > 2*limit.ObjectBytes {
			return s.file.At(above+node.Line).Errorf("the list's aliases expand to more than %d bytes", 2*limit.ObjectBytes)
		}
		if err := s.emit(c.json, above+node.Line); err != nil {
			return err
		}
	}
	return nil
}
