package folder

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

// WriteFile creates or replaces one file, whole or not at all.
func WriteFile(path string, text []byte) error {
	return (&Batch{changes: []*change{{path: path, text: text}}}).Commit()
}

type change struct {
	path   string
	text   []byte
	remove bool

	staged  string // the temporary file that holds text
	existed bool
	old     content
}

// A content is what a file holds, or where a symbolic link points.
type content struct {
	text []byte
	mode fs.FileMode
	link string
}

func contentOf(path string) (c content, err error) {
	c.link, _ = os.Readlink(path) // it fails for all but a link
	info, err := os.Stat(path)
	if err == nil {
		c.mode = info.Mode().Perm()
		c.text, err = os.ReadFile(path)
	}
	return c, err
}

// Write adds the creation or replacement of a file.
func (b *Batch) Write(path string, text []byte) {
	b.changes = append(b.changes, &change{path: path, text: text})
}

// Remove adds the deletion of a file.
func (b *Batch) Remove(path string) { b.changes = append(b.changes, &change{path: path, remove: true}) }

// Commit writes every new file beside its place, and only then renames them into
// place. A reader sees each file whole, and the target of a link that is
// replaced, hard or symbolic, keeps its text. On an error it undoes what it has done.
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
	next := content{text: c.text, mode: 0o644}
	if _, err := os.Stat(c.path); err == nil {
		if c.old, err = contentOf(c.path); err != nil {
			return err
		}
		c.existed, next.mode = true, c.old.mode
	}
	if c.remove {
		return nil
	}
	if err := b.makeFolder(filepath.Dir(c.path)); err != nil {
		return err
	}
	c.staged, err = c.stage(next)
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

func (c *change) stage(next content) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(c.path), tempPattern)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot write %s: %w", c.path, cause.Err)
	} else if err != nil {
		return "", err
	}
	if next.link != "" {
		return file.Name(), errors.Join(file.Close(), os.Remove(file.Name()), os.Symlink(next.link, file.Name()))
	}
	_, err = file.Write(next.text)
	return file.Name(), errors.Join(err, file.Chmod(next.mode), file.Sync(), file.Close())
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
