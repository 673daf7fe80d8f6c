package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/change"
	"github.com/sfpugen/sfpugen/tools/internal/revision"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

// maxDiffSamples keeps both revisions' results in memory.
const maxDiffSamples = 1 << 24

func diffCommand() command {
	return command{
		name: "diff", args: "REV [PKG...]", summary: "say in Markdown what has changed since a git revision",
		details: `It builds the kernels at REV in a temporary folder, with the sfpugen that REV requires, and runs them and
the work tree's on the same inputs. It shows registers, cycles, size and accuracy before and after,
whether any result bit changed, and where the two chips disagree.`,
		examples: []string{"diff origin/main ./kernels", "diff HEAD~1", "diff -samples 4000000 -json HEAD ./..."},
		setup: func(flags *flag.FlagSet) runner {
			d := &diffing{
				targets: addTargetFlags(flags), json: addJSONFlag(flags),
				samples: flags.Uint64("samples", 1<<18, "compare each routine on this `many` inputs, or on all if there are fewer"),
			}
			return d.run
		},
	}
}

type diffing struct {
	targets *targetFlags
	json    *bool
	samples *uint64
}

func (d *diffing) run(ctx context.Context, s *session, args []string) error {
	m := currentModule()
	switch {
	case len(args) == 0:
		return usagef("name the revision to compare the work tree with, such as HEAD or origin/main")
	case *d.samples < 1 || *d.samples > maxDiffSamples:
		return usagef("-samples must be from 1 to %d", maxDiffSamples)
	case len(args) == 1 && !m.own:
		return usagef("name the package of your kernels after the revision: the built-in ones only have a history in sfpugen's own repository")
	case len(args) == 1:
		// Even these come from the work tree, which may be newer than this program.
		args = append(args, builtinPackage)
	}
	rev, err := revision.Find(ctx, args[0])
	if err != nil {
		return usageError{err}
	}
	u, err := s.load(ctx, args[1:])
	if err != nil {
		return err
	}
	kernels, err := u.compile(d.targets.chips, compile.TTI)
	if err != nil {
		return err
	}
	kernels = inFormats(kernels, d.targets.formats)
	trials, err := change.NewTrials(compile.Routines(kernels), *d.samples)
	if err != nil {
		return err
	}
	after, err := change.Take(ctx, kernels, trials)
	if err != nil {
		return err
	}
	before, err := d.earlier(ctx, rev, m, args[1:], trials)
	if err != nil {
		// Its positions are in a folder that is gone, so it is passed on as text.
		return fmt.Errorf("at %s: %v", args[0], err)
	}
	c := change.New(before, after, trials)
	c.Revision, c.Commit = args[0], rev.Commit
	if *d.json {
		return s.printJSON(struct {
			Version int `json:"version"`
			*change.Change
		}{1, c})
	}
	_, err = fmt.Fprint(s.stdout, c.Markdown())
	return err
}

// earlier has the revision's own program run the trials. A revision with no kernels gives an empty snapshot.
func (d *diffing) earlier(ctx context.Context, rev *revision.Revision, m module, patterns []string, trials change.Trials) (*change.Snapshot, error) {
	snapshot := new(change.Snapshot)
	defer rev.Remove()
	if err := rev.Export(ctx); err != nil {
		return nil, err
	}
	root, err := rev.Module(m.root)
	if err != nil {
		return nil, err
	}
	if patterns = patternsAt(rev, patterns); root == "" || patterns == nil {
		return snapshot, nil
	}
	program, err := loader.Build(ctx, root, patterns)
	if errors.Is(err, loader.ErrNoKernels) {
		return snapshot, nil
	} else if err != nil {
		return nil, err
	}
	defer program.Remove()

	file := program.Scratch("exchange")
	if err := change.Save(file, trials); err != nil {
		return nil, err
	}
	var log strings.Builder
	status, err := program.Run(ctx, append([]string{snapshotCommand().name, file}, d.targets.args()...), &log, &log)
	if err == nil && status != exitOK {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(log.String()), "sfpugen: "))
	}
	if err != nil {
		return nil, err
	}
	return snapshot, change.Load(file, snapshot)
}

// patternsAt moves the patterns that are folders into the revision's copy, and drops those that it lacks.
func patternsAt(rev *revision.Revision, patterns []string) (moved []string) {
	for _, pattern := range patterns {
		dir, wildcard := strings.CutSuffix(pattern, "/...")
		if _, err := os.Stat(dir); err != nil {
			moved = append(moved, pattern) // an import path
			continue
		}
		if strings.HasSuffix(dir, ".go") {
			dir = filepath.Dir(dir)
		}
		dir, _ = filepath.Abs(dir) // Stat has just found the current folder
		dir = rev.Path(dir)
		if _, err := os.Stat(dir); err == nil && wildcard {
			moved = append(moved, dir+"/...")
		} else if err == nil {
			moved = append(moved, dir)
		}
	}
	return moved
}
