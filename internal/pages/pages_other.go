//go:build !linux

package pages

import "unsafe"

func populate(unsafe.Pointer, uintptr) {}
