package record

import (
	_ "embed"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/internal/lazy"
)

//go:embed keep.yaml
var keepRules []byte

// fields is an object as the dynamic client gives it.
type fields = map[string]any

// A filter copies the fields that keep.yaml lists, and no others.
type filter struct {
	rules map[string]fields
	names anonymizer
}

func newFilter(names anonymizer) (*filter, error) {
	f := &filter{names: names}
	return f, yaml.Unmarshal(keepRules, &f.rules)
}

func (f *filter) object(kind string, object fields) fields {
	rules, listed := f.rules[kind]
	if !listed {
		rules = f.rules["owner"]
	}
	kept, _ := f.apply(rules, object).(fields)
	return kept
}

// apply returns what a rule keeps of a value, or nil.
func (f *filter) apply(rule, value any) any {
	if rule == "keep" {
		return value
	}
	switch value := value.(type) {
	case []any:
		kept := []any{}
		for _, item := range value {
			item = f.apply(rule, item)
			if item != nil {
				kept = append(kept, item)
			}
		}
		return kept
	case fields:
		kept := fields{}
		for key, field := range value {
			key, field = f.field(rule, key, field)
			if field != nil {
				kept[key] = field
			}
		}
		return kept
	case string:
		return f.text(rule, value)
	}
	if rule == "arguments" {
		return value
	}
	return nil
}

var (
	// A plugin from elsewhere may take anything as an argument.
	secretKey = lazy.Regexp(`(?i)pass|secret|token|credential|auth|cert|key|user|url|addr|host|endpoint|server`)
	plainText = lazy.Regexp(`^[\w\s./,*%-]*$`)
)

func (f *filter) field(rule any, key string, value any) (string, any) {
	switch rule {
	case "labels":
		return f.names.key(key), f.apply("name", value)
	case "counts":
		return f.names.name(key), value
	case "arguments":
		if secretKey().MatchString(key) && !strings.HasSuffix(strings.ToLower(key), "enable") {
			return key, nil
		}
		return key, f.apply(rule, value)
	}
	rules, _ := rule.(fields)
	if own, listed := rules[key]; listed {
		return key, f.apply(own, value)
	}
	for pattern, own := range rules {
		if prefix, wild := strings.CutSuffix(pattern, "*"); wild && strings.HasPrefix(key, prefix) {
			return key, f.apply(own, value)
		}
	}
	return key, nil
}

func (f *filter) text(rule any, value string) any {
	switch rule {
	case "mark":
		return ""
	case "name":
		return f.names.name(value)
	case "key":
		return f.names.key(value)
	case "image":
		return f.names.image(value)
	case "address":
		return f.names.address(value)
	case "path":
		return f.names.path(value)
	case "arguments":
		if plainText().MatchString(value) {
			return value
		}
	}
	return nil
}
