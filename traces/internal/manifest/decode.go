package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	quick "github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

var (
	listIndex    = lazy.Regexp(`\[\d+\]`)
	resourceList = lazy.Regexp(`^(requests|limits|overhead|allocatable|allocated\w*|capacity|capability|deserved|resource|minResources)$`)
	hugeExponent = lazy.Regexp(`^[-+]?[\d.]*[eE][-+]?\d{3,}$`)
)

// Decode fills a Kubernetes type, and warns of fields that it does not have.
// Those under status are a matter of the cluster's version, and not of spelling.
func Decode[T any](o *Object, into *T) error {
	if err := cell.CheckName(o.Name); err != nil {
		return In("metadata.name", fmt.Errorf("metadata.name: %w", err))
	}
	if pod, decoded := any(o.pod).(*T); decoded && pod != nil {
		*into, o.pod = *pod, nil
		return nil
	}
	// Kubernetes would take minutes to decode a quantity such as 1e-999999999.
	if hasExponent(o.JSON) {
		if v, found := o.findQuantity(hugeExponent().MatchString); found {
			return v.errorf("%.80q of %.80q is out of range", v.text(), v.key)
		}
	}
	if decodeQuickly(o.JSON, into) {
		return nil
	}
	*into = *new(T)
	unknown, err := kjson.UnmarshalStrict(o.JSON, into)
	if err != nil {
		return o.explain(err)
	}
	for _, finding := range unknown {
		if field, ok := errors.AsType[kjson.FieldError](finding); ok && !o.python && !strings.HasPrefix(field.FieldPath(), "status.") {
			o.WarnIn(field.FieldPath(), listIndex().ReplaceAllString(finding.Error(), ""), "%.200s is ignored", finding)
		}
	}
	return nil
}

// decodeQuickly takes nearly every object. Kubernetes' own decoder has the last word on the others.
func decodeQuickly[T any](text []byte, into *T) bool {
	return quick.Unmarshal(text, into, quick.RejectUnknownMembers(true)) == nil
}

// explain rewords an error of decoding, and finds the value that it is about,
// which Kubernetes' types do not say.
func (o *Object) explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// A type that decodes itself counts the offset from its own start.
		name := []byte(mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:])
		v, _ := o.find(func(v value) bool { return v.end >= int(mismatch.Offset) && bytes.Contains(v.path, name) })
		return v.errorf("%s: expected %s, not this %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)
	}
	if stamp, ok := errors.AsType[*time.ParseError](err); ok {
		v, _ := o.find(func(v value) bool { return v.token == stamp.Value })
		return v.errorf("%.80q is not a Kubernetes timestamp, such as 2025-03-01T14:30:00Z", stamp.Value)
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric) {
		if v, found := o.findQuantity(malformed); found {
			return v.errorf("%.80q of %.80q is not a Kubernetes quantity, such as 2, 500m or 16Gi", v.text(), v.key)
		}
	}
	v, _ := o.find(func(v value) bool { return strings.HasSuffix(err.Error(), strconv.Quote(v.text())) })
	return v.errorf("%w", err)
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

func (o *Object) findQuantity(matches func(quantity string) bool) (value, bool) {
	return o.find(func(v value) bool {
		return v.token != nil && (v.key == "sizeLimit" || v.key == "divisor" || resourceList().MatchString(v.parent)) && matches(v.text())
	})
}

func malformed(quantity string) bool {
	_, err := resource.ParseQuantity(quantity)
	return err != nil
}

// hasExponent is a cheap test that spares most objects the search for a huge quantity.
func hasExponent(text []byte) bool {
	isBoundary := func(b byte) bool { return b <= ' ' || b >= 0x80 || b == '"' || b == ':' || b == ',' || b == '}' }
	for i := 0; i+4 < len(text); i++ {
		if text[i]|' ' == 'e' && text[i+2]-'0' <= 9 && text[i+3]-'0' <= 9 {
			after := bytes.TrimLeft(text[i+1:], "+-0123456789")
			before := bytes.TrimRight(text[:i], "+-.0123456789")
			if len(after) > 0 && len(before) > 0 && isBoundary(after[0]) && isBoundary(before[len(before)-1]) {
				return true
			}
		}
	}
	return false
}
