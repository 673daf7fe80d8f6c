//go:build unix

package folder

import (
	"errors"
	"os"
	"syscall"
)

// lock holds the folder until it is closed, which leaves no lock file to go stale.
// Some network file systems cannot lock a folder, and must still be usable.
func lock(folder *os.File) {
	for errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
}
