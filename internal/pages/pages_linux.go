package pages

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// populate fails before Linux 5.14, and the pages then come one by one.
func populate(start unsafe.Pointer, length uintptr) {
	before := uintptr(start) % uintptr(os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start)-before, before+length, unix.MADV_POPULATE_WRITE)
}
