package kube

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
	kjson "sigs.k8s.io/json"
	kyaml "sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
)

// kube-scheduler decodes strictly, and its errors have no lines. So the YAML tree is first held
// against the Go types.

type field struct {
	key string
	typ reflect.Type
}

func fieldsOf(t reflect.Type) (fields []field) {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		switch key, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); key {
		case "":
			fields = append(fields, fieldsOf(t.Field(i).Type)...)
		case "placementGenerate", "placementScore": // These types are of a later version.
		default:
			fields = append(fields, field{key, t.Field(i).Type})
		}
	}
	return fields
}

func pointee(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isLeaf(t reflect.Type) bool {
	composite := t.Kind() == reflect.Struct || t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
	return !composite || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// conforms reports each way in which a value is not of a type.
func (c *document) conforms(at place, name string, t reflect.Type) bool {
	t = pointee(t)
	switch {
	case at.Node == nil || at.Node.Tag == "!!null" || t == reflect.TypeFor[runtime.RawExtension]():
		return true
	case isLeaf(t):
		return c.conformsLeaf(at, name, t)
	case t.Kind() == reflect.Struct && at.Is(yaml.MappingNode):
		return c.conformsMapping(at, name, fieldsOf(t))
	case t.Kind() == reflect.Struct:
		c.Report(config.Error, at.Line, "%s must be a mapping, with keys such as %s", name, fieldsOf(t)[0].key)
		return false
	case !at.Is(yaml.SequenceNode):
		c.Report(config.Error, at.Line, "%s must be a list, with a dash before each item", name)
		return false
	}
	ok := true
	for _, item := range at.Items() {
		ok = c.conforms(item, "an item of "+name, t.Elem()) && ok
	}
	return ok
}

func (c *document) conformsMapping(at place, name string, fields []field) bool {
	var keys, seen []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	ok := true
	for _, f := range at.Own() {
		if slices.Contains(seen, f.Key) {
			c.Report(config.Error, f.Line, "%s is given twice in %s", f.Key, name)
		}
		seen = append(seen, f.Key)
	}
	for _, f := range at.Fields() {
		switch i := slices.Index(keys, f.Key); {
		case i >= 0:
			ok = c.conforms(f.Place, f.Key, fields[i].typ) && ok
		case !strings.HasSuffix(f.Key, "BindAddress") || c.written.APIVersion != group+"v1beta2":
			hint := text.DidYouMean(f.Key, keys)
			if hint == "" && len(keys) <= 6 {
				hint = "; it may have " + text.List(slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return k == "kind" || k == "apiVersion" }))
			}
			c.Report(config.Error, f.Line, "unknown field %q in %s%s", f.Key, name, hint)
		}
	}
	return ok
}

func (c *document) conformsLeaf(at place, name string, t reflect.Type) bool {
	written, err := yaml.Marshal(at.Node)
	if err == nil {
		err = decodeYAML(written, reflect.New(t).Interface())
	}
	if err == nil {
		return true
	}
	want := map[reflect.Kind]string{
		reflect.Int32: "a whole number below 2³¹", reflect.Int64: "a whole number", reflect.Float32: "a number",
		reflect.Bool: "true or false", reflect.String: "a string", reflect.Map: "a mapping of strings", reflect.Slice: "in base64",
	}[t.Kind()]
	if t == reflect.TypeFor[metav1.Duration]() {
		want = "a duration such as 15s"
	} else if at.Node.Tag == "!!str" && t.Kind() != reflect.String && at.Node.Style != 0 {
		want += ", without quotes"
	}
	c.Report(config.Error, at.Line, "%s must be %s", name, want)
	return false
}

func decodeYAML(written []byte, target any) error {
	converted, err := kyaml.YAMLToJSON(written)
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(converted, target)
}

// rawArgs returns a plugin's arguments in JSON, or nil.
func (p *profile) rawArgs(name string) []byte {
	if i := slices.IndexFunc(p.written.PluginConfig, func(c configv1.PluginConfig) bool { return c.Name == name }); i >= 0 {
		return p.written.PluginConfig[i].Args.Raw
	}
	return nil
}

// argsOf returns as much of a plugin's arguments as is of the right type. The rest was reported.
func argsOf[Args any](p *profile, name string) (args Args) {
	_ = kjson.UnmarshalCaseSensitivePreserveInts(p.rawArgs(name), &args)
	return args
}
