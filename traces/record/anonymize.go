package record

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// An anonymizer replaces each name by its hash under a secret key, so that equal
// names stay equal and a guess cannot be checked. Without a key it changes nothing.
type anonymizer struct{ secret []byte }

// KeyFile returns where the key of an anonymized recording is kept: beside the
// folder, so that it is not shared with it.
func KeyFile(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil && filepath.Base(dir) != filepath.Base(absolute) {
		dir = absolute // it is "." or the like
	}
	return filepath.Clean(dir) + ".key"
}

// loadKey reads the recording's key, or makes one if the recording is new.
func loadKey(dir string) (anonymizer, error) {
	path := KeyFile(dir)
	secret, err := os.ReadFile(path)
	switch {
	case len(secret) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist):
		return anonymizer{secret}, err
	case recording.Is(dir):
		return anonymizer{}, fmt.Errorf("%s was begun without --anonymize, or its key %s is lost; name a new folder", dir, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return anonymizer{}, err
	}
	secret = []byte(rand.Text())
	return anonymizer{secret}, os.WriteFile(path, secret, 0o600)
}

// fingerprint tells one key from another.
func (a anonymizer) fingerprint() string {
	if a.secret == nil {
		return ""
	}
	return a.hash("")
}

func (a anonymizer) sum(text string) []byte {
	mac := hmac.New(sha256.New, a.secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// hash is valid as any name, label or namespace.
func (a anonymizer) hash(text string) string {
	return "x" + strings.ToLower(base32.StdEncoding.EncodeToString(a.sum(text))[:13])
}

var (
	// Schedulers give these a meaning, and compare numbers.
	reservedName = lazy.Regexp(`^(|\d{1,6}|(?i:true|false)|default|root|kube-system|default-scheduler|volcano|system-(cluster|node)-critical)$`)
	reservedKey  = lazy.Regexp(`^(((node|topology|batch|apps|app|statefulset)\.)?kubernetes\.io|(\w+\.)?volcano\.sh|\w+\.x-k8s\.io|[\w.-]+\.sigs\.k8s\.io|training\.kubeflow\.org|nvidia\.com)/|^pod-template-hash$`)
	ordinal      = lazy.Regexp(`-\d{1,4}$`)
)

// name keeps an ordinal at the end, by which a job's pods are ordered.
func (a anonymizer) name(name string) string {
	if a.secret == nil || reservedName().MatchString(name) {
		return name
	}
	suffix := ordinal().FindString(name)
	return a.hash(strings.TrimSuffix(name, suffix)) + suffix
}

func (a anonymizer) key(key string) string {
	if a.secret == nil || key == "" || reservedKey().MatchString(key) {
		return key
	}
	return a.hash(key)
}

// image has a pod's image match a node's, which always has a tag.
func (a anonymizer) image(image string) string {
	if a.secret == nil {
		return image
	}
	return a.hash(strings.TrimSuffix(image, ":latest")) + ":latest"
}

// address keeps the one that stands for all of a host's.
func (a anonymizer) address(address string) string {
	if a.secret == nil || address == "" || address == "0.0.0.0" {
		return address
	}
	return netip.AddrFrom16([16]byte(a.sum(address))).String()
}

func (a anonymizer) path(path string) string {
	names := strings.Split(path, "/")
	for i := range names {
		names[i] = a.name(names[i])
	}
	return strings.Join(names, "/")
}
