package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// tempPattern names the files that a batch writes before it renames them.
const tempPattern = ".sfpugen-*"

// Exclusively runs change while no other process is in such a call for the same folder, which it makes if need be.
// First it clears what a killed process left half-written there and in the given subfolders.
func Exclusively(dir string, subfolders []string, change func() error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // it was only read
	lock(folder)
	for _, subfolder := range append(subfolders, ".") {
		where := filepath.Join(dir, subfolder)
		stale, _ := fs.Glob(os.DirFS(where), tempPattern) // the pattern is sound
		for _, name := range stale {
			err = errors.Join(err, os.Remove(filepath.Join(where, name)))
		}
	}
	if err != nil {
		return err
	}
	return change()
}
