//go:build unix

package folder

import (
	"os"
	"syscall"
)

func copyGroup(to *os.File, from os.FileInfo) error {
	return to.Chown(-1, int(from.Sys().(*syscall.Stat_t).Gid))
}
