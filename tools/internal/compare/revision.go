package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// A Revision is a commit of the repository around the current folder. Nothing done with it touches the work tree, the index or the repository.
type Revision struct {
	Commit   string // abbreviated
	workTree string
	temp     string
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	return strings.TrimSpace(string(output)), err
}

// FindRevision resolves a name such as HEAD, main or v1.2.
func FindRevision(ctx context.Context, name string) (*Revision, error) {
	workTree, err := git(ctx, "", nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("cannot find the revision %q: %w", name, err)
	}
	commit, err := git(ctx, "", nil, "rev-parse", "--verify", "--short=12", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("cannot find the revision %q: name one commit, such as HEAD or origin/main, and fetch it first if the clone is shallow", name)
	}
	return &Revision{Commit: commit, workTree: filepath.FromSlash(workTree)}, nil
}

// Export copies the commit's files. Remove deletes them.
func (r *Revision) Export(ctx context.Context) (err error) {
	// Go's build cache knows a package by its folder, so the same one each time is much quicker.
	r.temp = filepath.Join(os.TempDir(), fmt.Sprintf("sfpugen-revision-%d", os.Getuid()))
	if os.Mkdir(r.temp, 0o700) != nil {
		if r.temp, err = os.MkdirTemp("", "sfpugen-revision-"); err != nil {
			return err
		}
	}
	// Unlike git archive, an index of our own also gives the files marked export-ignore.
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(r.temp, "index")}
	if _, err := git(ctx, r.workTree, index, "-c", "core.splitIndex=false", "read-tree", r.Commit); err != nil {
		return err
	}
	_, err = git(ctx, r.workTree, index, "checkout-index", "--all", "--prefix="+filepath.ToSlash(r.tree())+"/")
	return err
}

// Remove deletes the copy.
func (r *Revision) Remove() { _ = os.RemoveAll(r.temp) }

func (r *Revision) tree() string { return filepath.Join(r.temp, "tree") }

// Path returns the copy's counterpart of a path in the work tree. Any other path is returned as it is.
func (r *Revision) Path(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if relative, err := filepath.Rel(r.workTree, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(r.tree(), relative)
	}
	return path
}

// Module returns the counterpart of a module's root, or "" if the commit has no module there.
// Relative replace directives that lead out of the copy are pointed back at their folders.
func (r *Revision) Module(root string) (string, error) {
	copied := r.Path(root)
	if !strings.HasPrefix(copied, r.tree()) {
		return "", fmt.Errorf("the Go module at %s is not inside the git repository at %s", root, r.workTree)
	}
	goMod := filepath.Join(copied, "go.mod")
	if info, err := os.Lstat(goMod); err != nil || !info.Mode().IsRegular() {
		return "", nil //nolint:nilerr // the module is newer than the commit
	}
	if exists(filepath.Join(copied, "vendor")) {
		return copied, nil
	}
	text, err := os.ReadFile(goMod)
	if err != nil {
		return "", err
	}
	file, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return "", err
	}
	for _, replace := range file.Replace {
		if to := replace.New.Path; strings.HasPrefix(to, ".") && !exists(filepath.Join(copied, to, "go.mod")) {
			err = errors.Join(err, file.AddReplace(replace.Old.Path, replace.Old.Version, filepath.Join(root, to), ""))
		}
	}
	return copied, errors.Join(err, os.WriteFile(goMod, modfile.Format(file.Syntax), 0o600))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Patterns moves the package patterns that are folders into the copy, and drops those that it lacks.
func (r *Revision) Patterns(patterns []string) (moved []string) {
	for _, pattern := range patterns {
		dir, _ := strings.CutSuffix(pattern, "/...")
		if !exists(dir) {
			moved = append(moved, pattern) // an import path
			continue
		}
		wildcard := pattern[len(dir):]
		if strings.HasSuffix(dir, ".go") {
			dir = filepath.Dir(dir)
		}
		dir, _ = filepath.Abs(dir) // the current folder has just been found
		if dir = r.Path(dir); exists(dir) {
			moved = append(moved, dir+wildcard)
		}
	}
	return moved
}
