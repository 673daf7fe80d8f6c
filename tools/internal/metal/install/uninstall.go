package install

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// Uninstall works out how to take every install out of a tree again. It also
// lists the backups that will stay, since they may hold the only copy of someone's work.
func Uninstall(ctx context.Context, from *metal.Tree) (changes *Changes, staying []string, err error) {
	t, err := open(from)
	if err != nil {
		return nil, nil, err
	}
	changes = new(newChanges(t))
	api, err := t.apiFiles(ctx)
	for _, name := range slices.Sorted(maps.Keys(api)) {
		if anyInsertion.MatchString(api[name]) {
			err = errors.Join(err, changes.writeAPI(name, []byte(anyInsertion.ReplaceAllLiteralString(api[name], "")), Restore))
		}
	}
	for _, name := range t.installed() {
		err = errors.Join(err, changes.restoreHeader(name))
		taken, _ := t.backups(name)
		staying = append(staying, slices.DeleteFunc(taken, func(backup string) bool { return changes.leftovers.Removes(t.Path(backup)) })...)
	}
	return changes, staying, err
}

// Undone lists the installed headers that no longer take effect, as after ttnn has been reinstalled.
func Undone(ctx context.Context, from *metal.Tree) (undone []string, err error) {
	t, err := open(from)
	if err != nil {
		return nil, err
	}
	api, err := t.apiFiles(ctx)
	all := strings.Join(slices.Collect(maps.Values(api)), "")
	for _, name := range t.installed() {
		text, readErr := t.read(name)
		kernel, redirects := redirectedKernel(path.Base(name), text)
		if err = errors.Join(err, readErr); !folder.Generated(text) || redirects && !insertionsOf(kernel).MatchString(all) {
			undone = append(undone, name)
		}
	}
	return undone, err
}
