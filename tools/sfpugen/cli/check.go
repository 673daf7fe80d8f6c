package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

func checkCommand() command {
	return command{
		name: "check", args: "[PKG...]", summary: "for CI: check budgets, contracts and the generated files",
		details: `It lists every kernel that is over its register or cycle budget or breaks its accuracy contract, and every
generated file that is stale, hand-edited, missing or orphaned, with a diff and the command that mends it.
A branch that no bound covers and a loop that does not end are failures too. It names all that it did not check.
It changes nothing. On GitHub Actions it also annotates the lines.`,
		examples: []string{"check", "check ./kernels", "check -o out ./...", "check -no-files -json ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			c := &checking{
				flags: flags, dir: addOutputFlag(flags), dialect: addDialectFlag(flags, "the folder's"), targets: addTargetFlags(flags), json: addJSONFlag(flags),
				noFiles: flags.Bool("no-files", false, "check budgets and contracts only"),
			}
			return c.run
		},
	}
}

type checking struct {
	flags         *flag.FlagSet
	dir, dialect  *string
	targets       *targetFlags
	json, noFiles *bool
}

type checkResult struct {
	Version   int       `json:"version"`
	OK        bool      `json:"ok"`
	Kernels   []string  `json:"kernels"`
	Inputs    uint64    `json:"inputs"`
	Folder    string    `json:"folder,omitempty"` // empty if no files were compared
	Failures  []failure `json:"failures"`
	Unchecked []string  `json:"unchecked"`
}

func (c *checking) run(ctx context.Context, s *session, args []string) error {
	result := checkResult{Version: 1, Failures: []failure{}, Unchecked: []string{}}
	if err := c.gather(ctx, s, args, &result); err != nil {
		// A package that does not compile is one more failure to report and annotate.
		if !isFailure(err) || ctx.Err() != nil {
			return err
		}
		result.Failures = append(result.Failures, s.failuresOf(err)...)
	}
	result.OK = len(result.Failures) == 0
	annotations := s.stdout
	if *c.json {
		annotations = s.stderr
		if err := s.printJSON(result); err != nil {
			return err
		}
	} else {
		result.print(s)
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		for _, f := range result.Failures {
			fmt.Fprintln(annotations, f.annotation(os.Getenv("GITHUB_WORKSPACE")))
		}
	}
	if !result.OK {
		return errFailed
	}
	return nil
}

func (c *checking) gather(ctx context.Context, s *session, args []string, result *checkResult) error {
	u, err := s.load(ctx, args)
	if err != nil {
		return err
	}
	out, err := openOutput(*c.dir, args, u)
	if err != nil {
		return err
	}
	chips := c.targets.chips
	if only := out.OnlyChip(); only != nil && !isSet(c.flags, "arch") {
		chips = []*arch.Chip{only}
	}
	out.choose(chips, *c.dialect)
	request := folder.Check{
		Kernels: u.kernels, Options: compile.Options{Sources: u.sources, Dialect: dialects[out.Dialect]}, Chips: out.chips, Formats: c.targets.formats,
	}
	// Away from any module, the built-in kernels have no folder unless one was generated.
	if _, absent := os.Stat(out.Dir); !*c.noFiles && (absent == nil || out.given || out.module.own || len(args) > 0) {
		request.Folder, result.Folder = &out.Folder, out.Dir
	}
	found, err := request.Run(ctx)
	result.Kernels, result.Inputs, result.Unchecked = u.names(), found.Inputs, append(result.Unchecked, found.Unchecked...)
	result.Failures = append(s.withStaleTables(u, args, s.failuresOf(found.Unbuilt)), s.breaches(found.Failures, out.module, args)...)
	for _, d := range found.Differences {
		result.Failures = append(result.Failures, out.failure(d))
	}
	if found.OtherPackages != nil {
		result.Failures = append(result.Failures, failure{Kind: "folder", Message: fmt.Sprintf(
			"%s holds the output for %s, which this call leaves out: include it, name another folder with -o, or pass -no-files",
			out.Dir, strings.Join(found.OtherPackages, " and "))})
	}
	return err
}

func (r *checkResult) print(s *session) {
	s.printFailures(r.Failures)
	for _, gap := range r.Unchecked {
		fmt.Fprintln(s.stdout, "not checked:", gap)
	}
	if !r.OK {
		fmt.Fprintf(s.stderr, "check failed: %s\n", plural(len(r.Failures), "failure"))
		return
	}
	files := "no files were compared"
	if r.Folder != "" {
		files = r.Folder + " is up to date"
	}
	fmt.Fprintf(s.stdout, "ok: %s within budget and contract on %d inputs; %s\n", plural(len(r.Kernels), "kernel"), r.Inputs, files)
}
