package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A converter turns YAML into the JSON that Kubernetes' types decode from. The
// libraries' own conversion loses line numbers, has no bound on what aliases
// expand to, and makes a number of "scoria/submit: 30".
type converter struct {
	json []byte
	line int // of the node in hand
	// reached is the line of the file that the JSON has kept up with.
	reached int
}

func checkSize(size yamltree.Size) error {
	if size.Depth > limit.Nesting {
		return fmt.Errorf("an object may be nested at most %d deep", limit.Nesting)
	}
	if size.Bytes+size.Values > limit.ObjectBytes {
		return errTooLarge
	}
	return nil
}

// convert appends a node that has passed checkSize. With asText, its scalars are strings whatever they look like.
func (c *converter) convert(node *yaml.Node, asText bool) error {
	c.line = node.Line
	switch node.Kind {
	case yaml.AliasNode:
		return c.convert(node.Alias, asText)
	case yaml.MappingNode:
		c.json = append(c.json, '{')
		err := c.fields(node, map[string]bool{}, asText)
		c.json = append(c.json, '}')
		return err
	case yaml.SequenceNode:
		c.json = append(c.json, '[')
		for i, item := range node.Content {
			if i > 0 {
				c.json = append(c.json, ',')
			}
			c.breakLines(item)
			if err := c.convert(item, asText); err != nil {
				return err
			}
		}
		c.json = append(c.json, ']')
		return nil
	}
	return c.scalar(node, asText)
}

// breakLines moves on to a node's line. What an alias stands for stays on the alias's.
func (c *converter) breakLines(node *yaml.Node) {
	for ; c.reached < node.Line; c.reached++ {
		c.json = append(c.json, '\n')
	}
}

// fields appends the fields of a mapping that are not yet written, then those
// that it merges with "<<".
func (c *converter) fields(mapping *yaml.Node, written map[string]bool, asText bool) error {
	var merged []yamltree.Place
	own := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		c.line = key.Line
		switch {
		case key.ShortTag() == "!!merge":
			merged = append(merged, yamltree.At(value).Merged()...)
		case own[key.Value]:
			return fmt.Errorf("the key %.80q is given twice; is a --- missing between two objects?", key.Value)
		case key.Kind != yaml.ScalarNode:
			return errors.New("expected a plain key; is this a template that has yet to be rendered?")
		case !written[key.Value]:
			if len(written) > 0 {
				c.json = append(c.json, ',')
			}
			own[key.Value], written[key.Value] = true, true
			c.breakLines(key)
			c.text(key.Value)
			c.json = append(c.json, ':')
			if err := c.convert(value, asText || holdsText(key.Value)); err != nil {
				return err
			}
		}
	}
	for _, source := range merged {
		if !source.Is(yaml.MappingNode) {
			c.line = source.Line
			return errors.New("only mappings can be merged with <<")
		}
		if err := c.fields(source.Node, written, asText); err != nil {
			return err
		}
	}
	return nil
}

func holdsText(key string) bool {
	switch key {
	case "annotations", "labels", "matchLabels", "nodeSelector", "values", "name", "queue", "parent", "taints", "nodeGroupAffinity", "nodeGroupAntiAffinity":
		return true
	}
	return false
}

func (c *converter) scalar(node *yaml.Node, asText bool) error {
	tag := node.ShortTag()
	switch {
	case tag == "!!null":
		c.json = append(c.json, "null"...)
	case asText:
		c.text(node.Value)
	case tag == "!!bool" || tag == "!!int" || tag == "!!float":
		var value any
		err := node.Decode(&value)
		number, _ := json.Marshal(value) // nothing for NaN and infinities
		if err != nil || number == nil {
			return fmt.Errorf("expected a finite number, not %.80q", node.Value)
		}
		c.json = append(c.json, number...)
	case node.Style == 0 && (strings.EqualFold(node.Value, "yes") || strings.EqualFold(node.Value, "no")):
		c.json = fmt.Append(c.json, strings.EqualFold(node.Value, "yes")) // kubectl reads YAML 1.1
	default:
		c.text(node.Value)
	}
	return nil
}

func (c *converter) text(value string) {
	quoted, _ := json.Marshal(value) // a string always encodes
	c.json = append(c.json, quoted...)
}
