// Package kube reads a cluster's own files: Kubernetes and Volcano objects in
// YAML or JSON, alone, in lists or in streams. It also writes queues.
package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const (
	schedulingGroup = "scheduling.volcano.sh"
	batchGroup      = "batch.volcano.sh"
)

var (
	errTooLarge = fmt.Errorf("an object may have at most %d bytes", limit.ObjectBytes)

	manifestKey = regexp.MustCompile(`(?m)(^[- ]*|[{,]\s*)["']?(apiVersion|kind|items)["']? *:`)
	jsonStart   = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
)

// Recognise reports whether a file starts as Kubernetes objects do.
func Recognise(head []byte) bool {
	has := func(word string) bool { return bytes.Contains(head, []byte(word)) }
	// The words alone spare most tables the slow search.
	return (has("apiVersion") || has("kind") || has("items")) && manifestKey.Match(head)
}

// An object is one Kubernetes object, not yet decoded.
type object struct {
	at                           input.Place
	group, kind, namespace, name string
	// dumped objects come from a cluster, and so have passed its admission.
	dumped bool
	json   []byte
	warned map[string]bool
}

// A scanner finds the objects in a file.
type scanner struct {
	file  *input.File
	visit func(*object) error
	// itemKind is for the items of a NodeList or the like, which state none.
	itemKind string
}

// scan visits each object of a file. It puts the object before visit's errors.
func scan(file *input.File, visit func(*object) error) error {
	s := scanner{file: file, visit: visit}
	if jsonStart.Match(file.Head) {
		return s.scanJSON()
	}
	return s.scanYAML()
}

func (s *scanner) setListKind(kind string) { s.itemKind = strings.TrimSuffix(kind, "List") }

func (s *scanner) emit(text []byte, line int) error {
	var header struct {
		APIVersion, Kind string
		Metadata         struct{ Name, GenerateName, Namespace, UID string }
	}
	err := json.Unmarshal(text, &header)
	o := object{
		at: s.file.At(line), json: text, kind: cmp.Or(header.Kind, s.itemKind),
		namespace: cmp.Or(header.Metadata.Namespace, "default"), name: header.Metadata.Name, dumped: header.Metadata.UID != "",
	}
	if err != nil || cell.CheckName(o.kind) != nil || cell.CheckName(o.namespace) != nil {
		return o.at.Errorf("expected a Kubernetes object, with a kind and a metadata.name")
	}
	if group, _, grouped := strings.Cut(header.APIVersion, "/"); grouped {
		o.group = group
	}
	if o.name == "" && header.Metadata.GenerateName != "" {
		o.name = fmt.Sprintf("%s%d", header.Metadata.GenerateName, line)
	}
	err = o.wrap(s.visit(&o))
	if o.dumped && o.kind == "Pod" {
		o.json = nil // these are most of a dump, and no later error is about a field of one
	}
	return err
}

// fullName has the namespace before it, unless that is the default one.
func (o *object) fullName() string {
	if o.namespace == "default" {
		return o.name
	}
	return o.namespace + "/" + o.name
}

func (o *object) use() { o.at.File.Used++ }

// notModelled warns, if the object has it, of something that bears on
// scheduling and that a replay leaves out.
func (o *object) notModelled(has bool, what string) {
	if has {
		o.warnf(what, "Scoria does not model %s", what)
	}
}

// is reports whether the object has the given kind, in the given group or none.
func (o *object) is(group, kind string) bool {
	return o.kind == kind && (o.group == group || o.group == "")
}

// skip counts the object as one of a kind that the file was not read for.
func (o *object) skip() {
	reason := "kind " + o.kind
	switch {
	case o.is("", "Node"):
		reason += ", which --fleet reads"
	case o.is(schedulingGroup, "Queue"):
		reason += ", which --queues reads"
	case o.is("", "Pod"), o.kind == "Job" && o.group == batchGroup, o.is(schedulingGroup, "PodGroup"):
		reason += ", which --trace reads"
	case o.kind == "Job" || o.kind == "PodGroup" || o.kind == "Queue":
		reason += ", but not Volcano's"
	}
	o.at.File.Skip(reason)
}

// wrap puts the error's place and the object's name before it. It returns nil for nil.
func (o *object) wrap(err error) error {
	if err == nil {
		return nil
	}
	return o.placeOf(err).Errorf("%s %.80q: %w", o.kind, o.name, err)
}

// warnf warns once for each topic, so that the file's counts are of objects.
func (o *object) warnf(topic, format string, args ...any) { o.warnIn("", topic, format, args...) }

// warnIn is like warnf, for the field with the given path.
func (o *object) warnIn(path, topic, format string, args ...any) {
	if o.warned == nil {
		o.warned = map[string]bool{}
	}
	if !o.warned[topic] {
		o.warned[topic] = true
		at := o.at
		if path != "" && !at.File.HasWarned(topic) {
			at = o.field(path)
		}
		at.Warnf(topic, "%s %.80q: %s", o.kind, o.name, fmt.Sprintf(format, args...))
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// decode fills a Kubernetes type, and warns of fields that it does not have.
// Those under status are a matter of the cluster's version, and not of spelling.
func decode[T any](o *object, into *T) error {
	if err := cell.CheckName(o.name); err != nil {
		return in("metadata.name", fmt.Errorf("metadata.name: %w", err))
	}
	if huge, offset := hugeQuantity(o.json); huge != "" {
		return fieldError{error: fmt.Errorf("%s is out of range", huge), offset: offset}
	}
	unknown, err := kjson.UnmarshalStrict(o.json, into)
	if err != nil {
		return fieldError{error: explain(err, o.json), offset: firstFault(o.json, func(start []byte) bool {
			_, again := kjson.UnmarshalStrict(start, new(T))
			return again != nil && again.Error() == err.Error()
		})}
	}
	for _, finding := range unknown {
		if field, ok := errors.AsType[kjson.FieldError](finding); ok && !strings.HasPrefix(field.FieldPath(), "status.") {
			o.warnIn(field.FieldPath(), listIndex.ReplaceAllString(finding.Error(), ""), "%.200s is ignored", finding)
		}
	}
	return nil
}

// explain rewords an error of decoding a text.
func explain(err error, text []byte) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: expected %s, not this %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)
	}
	if stamp, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%.80q is not a Kubernetes timestamp, such as 2025-03-01T14:30:00Z", stamp.Value)
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric) {
		quantity, _ := findQuantity(text, malformed)
		return fmt.Errorf("%s is not a Kubernetes quantity, such as 2, 500m or 16Gi", cmp.Or(quantity, "an amount"))
	}
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text, in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "keys and values"
	}
	return "a whole number that is not too large, without quotes"
}
