package loader

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// parentVariable tells the temporary program which process started it.
const parentVariable = "SFPUGEN_PARENT"

// stopWithParent interrupts the program once the command that started it is gone, and deletes it, as that one would have.
// A command that is killed outright can do neither. On Unix, its children are given another parent.
func stopWithParent() {
	parent, err := strconv.Atoi(os.Getenv(parentVariable))
	if err != nil {
		return
	}
	for os.Getppid() == parent {
		time.Sleep(time.Second / 10)
	}
	if self, err := os.Executable(); err == nil && filepath.Base(self) == executableName {
		_ = os.RemoveAll(filepath.Dir(self))
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(os.Interrupt)
	}
}
