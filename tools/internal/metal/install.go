package metal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/batch"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

// An Action is what installing does to one header.
type Action string

// The actions.
const (
	Add       Action = "add"
	Replace   Action = "replace"
	Unchanged Action = "unchanged"
)

// A Step is the installation of one header. Its paths are from the tree's root.
type Step struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Backup is where the file that is replaced is kept, unless it is an earlier install's, unedited.
	Backup string `json:"backup,omitempty"`
	// Omitted gives, for each optional symbol that is left out, the file that defines it.
	Omitted map[string]string `json:"omitted,omitempty"`

	chip         string
	old, text    []byte
	theirs, ours *source
}

// A Plan is an installation that has been checked, and not yet made.
type Plan struct {
	Steps   []*Step
	changes batch.Batch
}

// NewPlan works out how to install headers, whose paths are CHIP/name.h. It refuses
// if other files of the tree would then lack a symbol, or meet one twice.
func NewPlan(ctx context.Context, t *toolchain.Tree, headers []folder.File) (*Plan, error) {
	plan := new(Plan)
	var names []string
	for _, header := range headers {
		chip, name := path.Dir(header.Path), path.Base(header.Path)
		step := &Step{Path: path.Join(toolchain.KernelFolder(chip), name), Action: Replace, chip: chip, text: header.Text}
		var err error
		if step.old, err = os.ReadFile(t.Path(step.Path)); errors.Is(err, fs.ErrNotExist) {
			step.Action = Add
		} else if err != nil {
			return nil, err
		}
		step.theirs, step.ours = scan(string(step.old)), scan(string(step.text))
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(step.theirs.definitions)), maps.Keys(step.ours.definitions))
		plan.Steps = append(plan.Steps, step)
	}
	slices.Sort(names)
	others, err := mentioning(ctx, t, slices.Compact(names))
	if err != nil {
		return nil, err
	}
	if err := plan.fit(others); err != nil {
		return nil, err
	}
	for _, chip := range t.Chips() {
		if err := plan.stage(t, chip.Name); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// stage lists one chip's writes: each backup before its header, and last the manifest.
func (plan *Plan) stage(t *toolchain.Tree, chip string) error {
	manifest, err := folder.ReadManifest(t.Path(toolchain.KernelFolder(chip)))
	if err != nil {
		return err
	}
	updated := folder.NewManifest(folder.Settings{}, nil)
	updated.Headers = slices.Clone(manifest.Headers)
	changed := false
	for _, step := range plan.Steps {
		name := path.Base(step.Path)
		switch {
		case step.chip != chip:
			continue
		case bytes.Equal(step.old, step.text):
			step.Action = Unchanged
			continue
		case step.Action == Replace && !manifest.Wrote(name, step.old):
			if step.Backup, err = backupName(t, step); err != nil {
				return err
			}
			plan.changes.Write(t.Path(step.Backup), step.old)
		}
		plan.changes.Write(t.Path(step.Path), step.text)
		updated.Headers = slices.DeleteFunc(updated.Headers, func(r folder.Record) bool { return r.Path == name })
		updated.Headers, changed = append(updated.Headers, folder.RecordOf(name, step.text)), true
	}
	if changed {
		plan.changes.Write(t.Path(path.Join(toolchain.KernelFolder(chip), folder.ManifestName)), updated.File().Text)
	}
	return nil
}

// backupName never picks the backup of another text.
func backupName(t *toolchain.Tree, step *Step) (string, error) {
	for name, n := step.Path+".orig", 2; ; name, n = fmt.Sprintf("%s.orig.%d", step.Path, n), n+1 {
		text, err := os.ReadFile(t.Path(name))
		if errors.Is(err, fs.ErrNotExist) || err == nil && bytes.Equal(text, step.old) {
			return name, nil
		} else if err != nil {
			return "", err
		}
	}
}

// Apply makes the installation, all or nothing.
func (p *Plan) Apply() error { return p.changes.Commit() }
