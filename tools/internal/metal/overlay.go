package metal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// mirror makes the folder to look like the folder from, but with some files replaced or added.
// Whatever is unchanged is a symbolic link. An include folder ahead of the tree's would not do,
// since a header finds those beside it first.
func mirror(from, to string, texts map[string]string) error {
	entries, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	below := map[string]map[string]string{} // by the first part of the path; nil for a file
	for name, text := range texts {
		if !fs.ValidPath(name) {
			return fmt.Errorf("header name %q leaves its folder", name)
		}
		first, rest, deeper := strings.Cut(name, "/")
		switch {
		case !deeper:
			below[first], err = nil, os.WriteFile(filepath.Join(to, first), []byte(text), 0o600)
			if err != nil {
				return err
			}
		case below[first] == nil:
			below[first] = map[string]string{rest: text}
		default:
			below[first][rest] = text
		}
	}
	for name, texts := range below {
		if texts != nil {
			if err := mirror(filepath.Join(from, name), filepath.Join(to, name), texts); err != nil {
				return err
			}
		}
	}
	for _, entry := range entries {
		if _, changed := below[entry.Name()]; !changed {
			if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
