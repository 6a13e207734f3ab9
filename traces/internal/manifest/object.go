// Package manifest finds Kubernetes objects in YAML or JSON, alone, in lists or in
// streams, decodes them, and gives the line of any field. It leaves their meaning to
// package kube.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

var (
	errTooLarge = fmt.Errorf("an object may have at most %d bytes", limit.ObjectBytes)

	manifestKey = lazy.Regexp(`(?m)(^[- ]*|[{,]\s*)["']?(apiVersion|kind|items)["']? *:`)
	metadataKey = lazy.Regexp(`(?m)(^[- ]*|[{,]\s*)["']?metadata["']? *:`)
	jsonStart   = lazy.Regexp(`^\s*(\[\s*)?\{\s*"`)
)

// Recognise reports whether a file starts as Kubernetes objects do.
func Recognise(head []byte) bool {
	has := func(word string) bool { return bytes.Contains(head, []byte(word)) }
	// The words alone spare most tables the slow search.
	return (has("apiVersion") || has("kind") || has("items")) && manifestKey().Match(head) ||
		has("metadata") && (has(`"spec"`) || has("spec:") || has("resourceVersion")) && metadataKey().Match(head)
}

// An Object is one Kubernetes object, not yet decoded.
type Object struct {
	At                           input.Place
	Group, Kind, Namespace, Name string
	// UID and Version are the uid and the resourceVersion.
	UID, Version string
	// Dumped objects come from a cluster, and so have passed its admission.
	Dumped bool
	// python is set if the Python client wrote it, whose keys are no one's misspellings.
	python bool
	// JSON is nil once no error can be about a field.
	JSON   []byte
	Owners []Key
	warned map[string]bool
	// pod is the object decoded already, or nil.
	pod *corev1.Pod
}

// A Key names an object as the objects that it has made refer to it.
type Key struct{ Kind, Namespace, Name string }

// A scanner finds the objects in a file.
type scanner struct {
	file  *input.File
	visit func(*Object) error
	// itemKind is for the items of a NodeList or the like, which state none.
	itemKind string
	queue
}

// Scan visits each object of a file. It puts the object before visit's errors.
func Scan(file *input.File, visit func(*Object) error) error {
	s := scanner{file: file, visit: visit}
	scan := s.scanYAML
	if jsonStart().Match(file.Head) {
		scan = s.scanJSON
	}
	// The objects before a fault of the file come first.
	err := scan()
	return cmp.Or(s.advance(0), err)
}

func (s *scanner) setListKind(kind string) { s.itemKind = strings.TrimSuffix(kind, "List") }

// A header is what every object has.
type header struct {
	APIVersion, Kind string
	Metadata         struct {
		Name            string         `json:"name"`
		GenerateName    string         `json:"generateName"`
		Namespace       string         `json:"namespace"`
		UID             string         `json:"uid"`
		ResourceVersion jsontext.Value `json:"resourceVersion"`
		OwnerReferences []struct {
			Kind string `json:"kind"`
			Name string `json:"name"`
		} `json:"ownerReferences"`
		// The Python client writes every key, even one whose value is null.
		PythonCreation jsontext.Value `json:"creation_timestamp"`
	}
	python bool
}

// readHeader stops as soon as it has all, which kubectl writes first.
func readHeader(text []byte) (h header, err error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), lenient)
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return h, errors.New("not an object")
	}
	for found := 0; found < 3 && err == nil && decoder.PeekKind() == '"'; {
		key, _ := decoder.ReadToken() // if it fails, so does its value
		found++
		switch strings.ToLower(key.String()) {
		case "api_version":
			h.python = true
			fallthrough
		case "apiversion":
			err = json.UnmarshalDecode(decoder, &h.APIVersion)
		case "kind":
			err = json.UnmarshalDecode(decoder, &h.Kind)
		case "metadata":
			err = json.UnmarshalDecode(decoder, &h.Metadata)
		default:
			found, err = found-1, decoder.SkipValue()
		}
	}
	h.python = h.python || h.Metadata.PythonCreation != nil
	return h, err
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Parse takes the JSON of one object, which has no line in its file.
func Parse(file *input.File, text []byte) (*Object, error) {
	it := item{text: text}
	it.prepare()
	return it.object(file)
}

func (s *scanner) visitItem(it item) error {
	o, err := it.object(s.file)
	if err != nil {
		return err
	}
	err = o.Wrap(s.visit(o))
	o.pod = nil
	if o.Dumped && o.Kind != "Queue" && o.Kind != "Job" && o.Kind != "PodGroup" {
		o.JSON = nil // these are most of a dump, and no later error is about a field of one
	}
	return err
}

func (it *item) object(file *input.File) (*Object, error) {
	header, text, line, err := &it.header, it.text, it.line, it.err
	o := Object{
		At: file.At(line), JSON: text, Kind: cmp.Or(header.Kind, it.listed), python: header.python, pod: it.pod,
		Namespace: cmp.Or(header.Metadata.Namespace, "default"), Name: header.Metadata.Name, Dumped: header.Metadata.UID != "",
		UID: header.Metadata.UID, Version: strings.Trim(string(header.Metadata.ResourceVersion), `"`),
	}
	if o.Kind == "" {
		o.Kind = inferKind(text)
	}
	if err != nil || cell.CheckName(o.Kind) != nil || cell.CheckName(o.Namespace) != nil {
		return nil, o.At.Errorf("expected a Kubernetes object, with a kind and a metadata.name")
	}
	for _, kind := range []string{"Node", "Queue", "Job", "Pod", "PodGroup", "PriorityClass"} {
		if o.Kind != kind && strings.EqualFold(o.Kind, kind) {
			return nil, o.At.Errorf("the kind %q must be written %s", o.Kind, kind)
		}
	}
	if group, _, grouped := strings.Cut(header.APIVersion, "/"); grouped {
		o.Group = group
	}
	if o.Name == "" && header.Metadata.GenerateName != "" {
		o.Name = fmt.Sprintf("%s%d", header.Metadata.GenerateName, line)
	}
	for _, owner := range header.Metadata.OwnerReferences {
		o.Owners = append(o.Owners, Key{owner.Kind, o.Namespace, owner.Name})
	}
	return &o, nil
}

// FullName has the namespace before it, unless that is the default one.
func (o *Object) FullName() string {
	if o.Namespace == "default" {
		return o.Name
	}
	return o.Namespace + "/" + o.Name
}

// Use counts the object as read.
func (o *Object) Use() { o.At.File.Used++ }

// Is reports whether the object has the given kind, in the given group or none.
func (o *Object) Is(group, kind string) bool {
	return o.Kind == kind && (o.Group == group || o.Group == "")
}

// Wrap puts the error's place and the object's name before it. It returns nil for nil.
func (o *Object) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return o.PlaceOf(err).Errorf("%s %.80q: %w", o.Kind, o.Name, err)
}

// Warnf warns once for each topic, so that the file's counts are of objects.
func (o *Object) Warnf(topic, format string, args ...any) { o.WarnIn("", topic, format, args...) }

// WarnIn is like Warnf, for the field with the given path.
func (o *Object) WarnIn(path, topic, format string, args ...any) {
	if o.warned == nil {
		o.warned = map[string]bool{}
	}
	if !o.warned[topic] {
		o.warned[topic] = true
		at := o.At
		if path != "" && !at.File.HasWarned(topic) {
			at = o.Field(path)
		}
		at.Warnf(topic, "%s %.80q: %s", o.Kind, o.Name, fmt.Sprintf(format, args...))
	}
}
