package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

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
			c := &checking{output: addOutputFlags(flags, addTargetFlags(flags)), flags: flags}
			flags.BoolVar(&c.noFiles, "no-files", false, "check budgets and contracts only")
			return c.run
		},
	}
}

type checking struct {
	*output
	flags   *flag.FlagSet
	noFiles bool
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
	u, err := c.open(ctx, s, args, !isSet(c.flags, "arch"))
	if err != nil {
		return err
	}
	request := folder.Check{
		Kernels: u.kernels, Options: compile.Options{Sources: u.sources, Dialect: dialects[c.Dialect]}, Chips: c.targets.chips, Formats: c.targets.formats,
	}
	// Away from any module, the built-in kernels have no folder unless one was generated.
	if _, absent := os.Stat(c.Dir); !c.noFiles && (absent == nil || c.named != "" || c.module.own || len(args) > 0) {
		request.Folder, result.Folder = &c.Folder, c.Dir
	}
	found, err := request.Run(ctx)
	result.Kernels, result.Inputs, result.Unchecked = u.names(), found.Inputs, append(result.Unchecked, found.Unchecked...)
	result.Failures = append(s.withStaleTables(u, args, s.failuresOf(found.Unbuilt)), s.breaches(found.Failures, c.module, args)...)
	for _, d := range found.Differences {
		result.Failures = append(result.Failures, c.failure(d))
	}
	if found.OtherPackages != nil {
		result.Failures = append(result.Failures, failure{Kind: "folder", Message: fmt.Sprintf(
			"%s holds the output for %s, which this call leaves out: include it, name another folder with -o, or pass -no-files",
			c.Dir, strings.Join(found.OtherPackages, " and "))})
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
