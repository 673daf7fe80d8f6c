package install

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

// An Action is what happens to one file.
type Action string

// The actions.
const (
	Add       Action = "add"
	Replace   Action = "replace"
	Edit      Action = "edit" // lines are inserted into a file of the compute API
	Restore   Action = "restore"
	Remove    Action = "remove"
	Unchanged Action = "unchanged"
)

// A Step is the change to one file. Its paths are from the tree's root.
type Step struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Backup is where the file that is replaced is kept, unless it is an earlier install's, unedited.
	Backup string `json:"backup,omitempty"`
	// Omitted gives, for each optional symbol that is left out, the file that defines it.
	Omitted map[string]string `json:"omitted,omitempty"`

	old []byte
}

// Changes are changes to a tree that have been worked out, and not yet made.
type Changes struct {
	Steps []*Step

	tree    *tree
	records map[string]*folder.Record // what changes in the manifests, by path; nil drops a record
	// Each batch is made before the next, so that a killed process leaves a tree that compiles and can be restored.
	backups, files, leftovers folder.Batch
}

func newChanges(t *tree) Changes { return Changes{tree: t, records: map[string]*folder.Record{}} }

func (c *Changes) step(name string, action Action) (step *Step, err error) {
	step = &Step{Path: name, Action: action}
	c.Steps = append(c.Steps, step)
	step.old, err = c.tree.read(name)
	return step, err
}

// keep backs a file up, and never over the backup of another text.
func (c *Changes) keep(step *Step) {
	if earlier := c.tree.backupOf(step.Path); slices.Contains(c.tree.installed(), step.Path) && c.holds(earlier, step.old) {
		step.Backup = earlier // reinstalling ttnn has put the same file back
	} else {
		_, step.Backup = c.tree.backups(step.Path)
	}
	c.backups.Copy(c.tree.Path(step.Path), c.tree.Path(step.Backup))
}

func (c *Changes) holds(name string, text []byte) bool {
	held, err := c.tree.read(name)
	return err == nil && held != nil && bytes.Equal(held, text)
}

// writeHeader puts a generated header into a chip's folder.
func (c *Changes) writeHeader(name string, text []byte) (*Step, error) {
	step, err := c.step(name, Replace)
	record, original := folder.RecordOf(path.Base(name), text), ""
	if folder.Generated(step.old) {
		original = c.tree.backupOf(name)
	}
	switch {
	case step.old == nil:
		step.Action = Add
	case bytes.Equal(step.old, text):
		step.Action = Unchanged
	case !c.tree.wrote(name, step.old):
		if c.keep(step); !folder.Generated(step.old) {
			original = step.Backup
		}
	}
	if step.Action != Unchanged {
		c.files.Write(c.tree.Path(name), text)
	}
	if c.records[name] = &record; original != "" {
		record.Backup = path.Base(original)
	}
	return step, err
}

// restoreHeader undoes writeHeader. A header that has been edited since is kept as a backup.
func (c *Changes) restoreHeader(name string) error {
	step, err := c.step(name, Restore)
	original := c.tree.backupOf(name)
	c.records[name] = nil
	if !folder.Generated(step.old) {
		if step.Action = Unchanged; c.holds(original, step.old) {
			c.leftovers.Remove(c.tree.Path(original))
		}
		return err
	}
	if !c.tree.wrote(name, step.old) {
		c.keep(step)
	}
	if original == "" {
		step.Action = Remove
		c.leftovers.Remove(c.tree.Path(name))
		return err
	}
	if text, _ := c.tree.read(original); text == nil {
		return fmt.Errorf("%s is gone, so %s cannot be restored: reinstall ttnn, or check the file out again", original, path.Base(name))
	}
	c.files.Copy(c.tree.Path(original), c.tree.Path(name))
	c.leftovers.Remove(c.tree.Path(original))
	return err
}

// writeAPI changes a file of the compute API. Our lines can be taken out again, so only a link needs a backup.
func (c *Changes) writeAPI(name string, text []byte, action Action) error {
	step, err := c.step(name, action)
	link := c.tree.backupOf(name)
	switch {
	case bytes.Equal(step.old, text):
		step.Action = Unchanged
	case c.tree.isLink(link) && c.holds(link, text):
		c.files.Copy(c.tree.Path(link), c.tree.Path(name))
		c.leftovers.Remove(c.tree.Path(link))
	default:
		if c.tree.isLink(name) && !c.holds(link, step.old) {
			c.keep(step)
		}
		c.files.Write(c.tree.Path(name), text)
	}
	return err
}

// Apply makes the changes, all or nothing.
func (c *Changes) Apply() error {
	folders := slices.Collect(maps.Keys(c.tree.manifests))
	for _, step := range c.Steps {
		folders = append(folders, path.Dir(step.Path))
	}
	return folder.Exclusively(c.tree.Root, folders, func() error {
		now, err := open(c.tree.Tree)
		if err != nil {
			return err
		}
		moved := func(step *Step) bool { text, _ := now.read(step.Path); return !bytes.Equal(text, step.old) }
		if !reflect.DeepEqual(now.manifests, c.tree.manifests) || slices.ContainsFunc(c.Steps, moved) {
			return errors.New("something else has changed the tree meanwhile, so this changed nothing: run it again")
		}
		var manifests, last folder.Batch
		for _, dir := range slices.Sorted(maps.Keys(c.tree.manifests)) {
			old, manifest, name := c.tree.manifests[dir], c.manifest(dir), c.tree.Path(path.Join(dir, folder.ManifestName))
			switch {
			case slices.Equal(old.Headers, manifest.Headers):
			case manifest.Headers == nil:
				last.Remove(name)
			default:
				manifests.Write(name, manifest.File().Text)
			}
		}
		return folder.Join(c.backups, manifests, c.files, c.leftovers, last).Commit()
	})
}

// manifest returns what a folder's manifest is to be.
func (c *Changes) manifest(dir string) folder.Manifest {
	records := map[string]*folder.Record{}
	for _, record := range c.tree.manifests[dir].Headers {
		records[path.Join(dir, record.Path)] = &record
	}
	maps.Copy(records, c.records)
	manifest := folder.NewManifest(folder.Settings{}, nil)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		if records[name] != nil && path.Dir(name) == dir {
			manifest.Headers = append(manifest.Headers, *records[name])
		}
	}
	return manifest
}
