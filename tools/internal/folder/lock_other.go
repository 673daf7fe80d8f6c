//go:build !unix

package folder

import "os"

// lock does nothing where a folder cannot be locked.
func lock(*os.File) {}
