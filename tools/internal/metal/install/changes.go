package install

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// An Action is what happens to one file.
type Action string

// The actions.
const (
	Add       Action = "add"
	Replace   Action = "replace"
	Edit      Action = "edit" // blocks are inserted into one of tt-metal's files
	Restore   Action = "restore"
	Remove    Action = "remove"
	Unchanged Action = "unchanged"
)

// actionOrder leaves a tree that compiles, wherever a killed process stops.
var actionOrder = []Action{Add, Replace, Edit, Restore, Remove, Unchanged}

// A Step is the change to one file. Its path is from the tree's root.
type Step struct {
	Path   string `json:"path"`
	Action Action `json:"action"`

	old, text string
}

// Diff shows the change.
func (s *Step) Diff() string { return udiff.Unified(s.Path, s.Path, s.old, s.text) }

// Changes are changes to a tree that have been worked out, and not yet made.
type Changes struct {
	Steps []*Step
	// Staying lists files of an earlier release's install that are left, since they may hold the only copy of someone's work.
	Staying []string

	tree *tree
}

// changesTo gives the tree these texts, where "" is no file, and takes out what an earlier release installed.
func (t *tree) changesTo(texts map[string]string) (c Changes, err error) {
	all := t.originals()
	for name, blocks := range t.blocks {
		if blocks != nil {
			delete(all, name)
		}
	}
	for _, name := range slices.Concat(t.generated, t.leftovers) {
		all[name] = t.own[name]
	}
	maps.Copy(all, t.edited)
	maps.Copy(all, texts)
	c = Changes{tree: t, Staying: slices.Sorted(slices.Values(t.staying))}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		step := &Step{Path: name, Action: Replace, text: all[name]}
		if step.old, err = t.read(name); err != nil {
			return c, err
		}
		switch own, theirs := t.own[name]; {
		case step.old == step.text || !theirs && checksum(step.old) == checksum(step.text):
			step.Action = Unchanged
		case step.old == "":
			step.Action = Add
		case step.text == "":
			step.Action = Remove
		case step.text == own:
			step.Action = Restore
		case theirs:
			step.Action = Edit
		}
		c.Steps = append(c.Steps, step)
	}
	slices.SortStableFunc(c.Steps, func(a, b *Step) int {
		return cmp.Compare(slices.Index(actionOrder, a.Action), slices.Index(actionOrder, b.Action))
	})
	return c, nil
}

// Pending returns the steps that change anything.
func (c *Changes) Pending() []*Step {
	return slices.DeleteFunc(slices.Clone(c.Steps), func(step *Step) bool { return step.Action == Unchanged })
}

// Apply makes the changes, all or nothing.
func (c *Changes) Apply() error {
	var folders []string
	var batch folder.Batch
	for _, step := range c.Pending() {
		if folders = append(folders, path.Dir(step.Path)); step.Action == Remove {
			batch.Remove(c.tree.Path(step.Path))
		} else {
			batch.Write(c.tree.Path(step.Path), []byte(step.text))
		}
	}
	return folder.Exclusively(c.tree.Root, folders, func() error {
		moved := func(step *Step) bool { text, _ := c.tree.read(step.Path); return text != step.old }
		if slices.ContainsFunc(c.Steps, moved) {
			return errors.New("something else has changed the tree meanwhile, so this changed nothing: run it again")
		}
		return batch.Commit()
	})
}

// Uninstall works out how to take every install out of a tree again.
func Uninstall(ctx context.Context, from *metal.Tree) (*Changes, error) {
	t, err := open(ctx, from)
	if err != nil {
		return nil, err
	}
	texts := t.originals()
	for name := range t.headers {
		texts[name] = ""
	}
	changes, err := t.changesTo(texts)
	return &changes, err
}
