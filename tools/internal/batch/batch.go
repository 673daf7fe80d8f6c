// Package batch changes a set of files all together or not at all.
package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Batch is a list of changes, which Commit makes in order. The zero Batch is empty.
type Batch struct {
	changes []*change
	made    []string // folders, outermost first
}

type change struct {
	path   string
	text   []byte
	remove bool

	staged  string // the temporary file that holds text
	existed bool
	old     []byte
	mode    fs.FileMode
}

// Write adds the creation or replacement of a file.
func (b *Batch) Write(path string, text []byte) {
	b.changes = append(b.changes, &change{path: path, text: text})
}

// Remove adds the deletion of a file.
func (b *Batch) Remove(path string) { b.changes = append(b.changes, &change{path: path, remove: true}) }

// Commit writes every new file beside its place, and only then renames them into
// place. A reader sees each file whole, and other hard links to an old file keep
// its text. On an error it undoes what it has done.
func (b *Batch) Commit() error {
	for _, c := range b.changes {
		if err := b.prepare(c); err != nil {
			return b.undo(nil, err)
		}
	}
	for i, c := range b.changes {
		if err := c.apply(); err != nil {
			return b.undo(b.changes[:i], err)
		}
	}
	return nil
}

func (b *Batch) prepare(c *change) (err error) {
	c.mode = 0o644
	if info, err := os.Stat(c.path); err == nil {
		c.existed, c.mode = true, info.Mode().Perm()
		if c.old, err = os.ReadFile(c.path); err != nil {
			return err
		}
	}
	if c.remove {
		return nil
	}
	if err := b.makeFolder(filepath.Dir(c.path)); err != nil {
		return err
	}
	c.staged, err = c.stage(c.text)
	return err
}

func (b *Batch) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := b.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	b.made = append(b.made, dir)
	return os.MkdirAll(dir, 0o755)
}

func (c *change) stage(text []byte) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(c.path), tempPattern)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot write %s: %w", c.path, cause.Err)
	} else if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Chmod(c.mode), file.Sync(), file.Close())
}

func (c *change) apply() error {
	if c.remove {
		return os.Remove(c.path)
	}
	return os.Rename(c.staged, c.path)
}

func (c *change) revert() error {
	if !c.existed {
		return os.Remove(c.path)
	}
	staged, err := c.stage(c.old)
	if err != nil {
		return err
	}
	return os.Rename(staged, c.path)
}

func (b *Batch) undo(applied []*change, cause error) error {
	var err error
	for _, c := range slices.Backward(applied) {
		err = errors.Join(err, c.revert())
	}
	// What is already gone, or holds another's files by now, can stay as it is.
	for _, c := range b.changes[len(applied):] {
		_ = os.Remove(c.staged)
	}
	for _, dir := range slices.Backward(b.made) {
		_ = os.Remove(dir)
	}
	if err != nil {
		return fmt.Errorf("%w; and restoring the earlier files failed too: %v", cause, err)
	}
	return fmt.Errorf("%w; no file was changed", cause)
}
