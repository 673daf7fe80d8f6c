//go:build !unix

package batch

import "os"

// lock does nothing where a folder cannot be locked.
func lock(*os.File) {}
