//go:build !unix

package folder

import "os"

func copyGroup(*os.File, os.FileInfo) error { return nil }
