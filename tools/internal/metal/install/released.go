package install

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// released is what the first two releases left in a tree: hooks in the compute API, generated headers with no seal,
// some in place of tt-metal's own with those kept as .orig, and a manifest. Any change to the tree takes it all out.
type released struct {
	generated []string          // its headers
	leftovers []string          // its manifests, and the backups that are put back
	edited    map[string]string // headers that were edited by hand, by the names under which they are kept
	staying   []string          // files that may hold the only copy of someone's work
}

var releasedHook = regexp.MustCompile(`// sfpugen: kernel \w+\s+#if(?s:.*?)\n#endif\s*`)

// findReleased also corrects the tree's own text. The manifest may be gone or cut short, so it counts only as a hint.
func (t *tree) findReleased(ctx context.Context) error {
	for name, text := range t.own {
		if inAPI(name) && strings.Contains(text, "sfpugen") && releasedHook.MatchString(text) {
			t.own[name] = releasedHook.ReplaceAllLiteralString(text, "")
			t.sortBackups(name)
		}
	}
	t.edited = map[string]string{}
	for _, chip := range t.Chips() {
		dir := metal.KernelFolder(chip.Name)
		manifest, err := folder.ReadManifest(t.Path(dir))
		if err != nil {
			return err
		}
		if text, _ := t.read(path.Join(dir, folder.ManifestName)); text != "" {
			t.leftovers = append(t.leftovers, path.Join(dir, folder.ManifestName))
		}
		for _, name := range slices.Sorted(maps.Keys(t.own)) {
			text, listed := []byte(t.own[name]), manifest.Lists(path.Base(name))
			if path.Dir(name) != dir || !listed && !folder.Generated(text) {
				continue
			}
			if folder.Generated(text) {
				if err := t.restore(ctx, name, listed); err != nil {
					return err
				}
			}
			if free := t.sortBackups(name); listed && folder.Generated(text) && !manifest.Wrote(path.Base(name), text) {
				t.edited[free], t.staying = string(text), append(t.staying, free)
			}
		}
	}
	return nil
}

// restore finds what a generated header replaced, if anything.
func (t *tree) restore(ctx context.Context, name string, listed bool) error {
	_, texts, _ := t.backups(name)
	texts = slices.DeleteFunc(texts, func(text string) bool { return folder.Generated([]byte(text)) })
	// A clone has no backup, and a merge may have brought a newer text than the backup's.
	if committed := t.history(ctx, name); committed != nil && (len(texts) == 0 || slices.Contains(committed, texts[len(texts)-1])) {
		t.dropBackupsIn(name, committed)
		texts = committed[:1]
	}
	needed := func(file, text string) bool {
		return file != name && kernelLibrary(file) && !folder.Generated([]byte(text)) && strings.Contains(text, `"`+path.Base(name)+`"`)
	}
	if len(texts) > 0 {
		t.own[name], t.generated = texts[len(texts)-1], append(t.generated, name)
		return nil
	}
	for _, file := range slices.Sorted(maps.Keys(t.own)) {
		if needed(file, t.own[file]) {
			return fmt.Errorf("%s is generated, and %s needs tt-metal's own, of which there is no copy: reinstall ttnn, or check that file out again", name, path.Base(file))
		}
	}
	if listed || strings.HasPrefix(path.Base(name), headerPrefix) {
		delete(t.own, name)
		t.generated = append(t.generated, name)
	} else {
		t.staying = append(t.staying, name)
	}
	return nil
}

// history returns the hand-written texts that git has of a file, the newest first. Outside a checkout there are none.
func (t *tree) history(ctx context.Context, name string) (texts []string) {
	git := func(args ...string) []byte {
		output, _ := exec.CommandContext(ctx, "git", append([]string{"-C", t.Root}, args...)...).Output()
		return output
	}
	for commit := range strings.FieldsSeq(string(git("log", "--full-history", "--date-order", "--max-count=100", "--format=%H", "--", name))) {
		if text := git("show", commit+":./"+name); len(text) > 0 && !folder.Generated(text) {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// backups lists a file's backups and their texts, the oldest first, and gives the next free name.
func (t *tree) backups(name string) (names, texts []string, free string) {
	for free = name + ".orig"; ; free = fmt.Sprintf("%s.orig.%d", name, len(names)+1) {
		text, _ := t.read(free)
		if text == "" {
			return names, texts, free
		}
		names, texts = append(names, free), append(texts, text)
	}
}

func (t *tree) dropBackupsIn(name string, known []string) {
	names, texts, _ := t.backups(name)
	for i, backup := range names {
		if slices.Contains(known, texts[i]) && !slices.Contains(t.leftovers, backup) {
			t.leftovers = append(t.leftovers, backup)
		}
	}
}

// sortBackups drops those of a file's backups that say nothing more than its own text, and notes that the others stay.
func (t *tree) sortBackups(name string) (free string) {
	t.dropBackupsIn(name, []string{t.own[name]})
	names, _, free := t.backups(name)
	t.staying = append(t.staying, slices.DeleteFunc(names, func(backup string) bool { return slices.Contains(t.leftovers, backup) })...)
	return free
}
