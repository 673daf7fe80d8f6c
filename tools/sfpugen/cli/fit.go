package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/fit"
)

func fitCommand() command {
	return command{
		name: "fit", args: "[PKG...]", summary: "find the coefficients of the polynomials that kernels declare",
		details: `It fits each dsl.Fit table that is new or has changed, gives each coefficient the cheapest format that the
contracts allow, and tunes it on the kernels that use it. The tables of FILE.go are written to FILE_fit.go.
The same source always gives the same bits.`,
		examples: []string{"fit ./kernels", "fit -table exp10 ./kernels", "fit -force ./..."},
		setup: func(flags *flag.FlagSet) runner {
			var request fit.Request
			flags.Func("table", "fit only the table of this `name`, even if it is fresh (may be repeated)", func(names string) error {
				request.Names = append(request.Names, strings.Split(names, ",")...)
				return nil
			})
			flags.BoolVar(&request.Force, "force", false, "fit fresh tables too, as after a change to a kernel or its contract")
			return func(ctx context.Context, s *session, args []string) error { return s.fit(ctx, request, args) }
		},
	}
}

func (s *session) fit(ctx context.Context, request fit.Request, patterns []string) error {
	here := currentModule()
	if len(patterns) == 0 {
		if !here.own {
			return usagef("name the package that declares the tables, as in %s", here.commandLine("fit", "./kernels"))
		}
		// The source on disk is what gets fitted, and it may be newer than this program.
		patterns = []string{builtinPackage}
	}
	u, err := s.load(ctx, patterns)
	if err != nil {
		return err
	}
	request.Kernels, request.Packages, request.Files = u.kernels, u.packages, here.editable(s.linked.Files)
	printer := &fitPrinter{session: s}
	err = fit.Run(ctx, request, printer)
	if errors.Is(err, fit.ErrNoSuchTable) {
		return usageError{err}
	} else if err == nil && !printer.busy {
		fmt.Fprintln(s.stdout, "nothing to fit: every table is fresh")
	}
	return err
}

// editable keeps the packages that are the module's own, and not its dependencies.
func (m module) editable(files map[string][]string) map[string][]string {
	own := maps.Clone(files)
	maps.DeleteFunc(own, func(_ string, files []string) bool {
		path, err := filepath.Rel(m.root, files[0])
		return err != nil || !filepath.IsLocal(path) || strings.HasPrefix(filepath.ToSlash(path), "vendor/")
	})
	return own
}

// withStaleTables reports each stale table once, used or not, in place of the kernels that it has stopped.
func (s *session) withStaleTables(u *suite, patterns []string, failures []failure) []failure {
	stale := s.failuresOf(fit.Stale(u.packages))
	for i, table := range stale {
		stale[i].Kind, stale[i].Mend = "fit", currentModule().commandLine(append([]string{"fit"}, patterns...)...)
		failures = slices.DeleteFunc(failures, func(f failure) bool { return f.File == table.File && f.Line == table.Line })
	}
	return append(stale, failures...)
}

type fitPrinter struct {
	*session
	busy bool
}

func (p *fitPrinter) Fitting(table dsl.Fitting) {
	p.busy = true
	fmt.Fprintf(p.stdout, "fitting %s (%s)\n", table.Recipe().Name, table.Pos())
}

func (p *fitPrinter) Fitted(r fit.Result) {
	fmt.Fprintf(p.stdout, "  %s; weighted error %.3g\n", strings.Join(r.Formats(), " "), r.DeclaredError)
	for _, figure := range r.Figures {
		fmt.Fprintf(p.stdout, "  %v\n", figure)
	}
	switch {
	case r.Discarded:
		fmt.Fprintln(p.stdout, "  no contract vouches for these coefficients, so the earlier ones stay")
	case r.Problem != nil:
		fmt.Fprintln(p.stdout, "  provisional: a kernel fails even with the widest formats")
	case r.Record.Provisional:
		fmt.Fprintln(p.stdout, "  provisional: no kernel with an accuracy bound uses it, so it is not tuned")
	}
}

func (p *fitPrinter) Wrote(path string) {
	fmt.Fprintln(p.stdout, "wrote", filepath.ToSlash(shortPath(path)))
}

func (p *fitPrinter) Removed(path string) {
	fmt.Fprintln(p.stdout, "removed", filepath.ToSlash(shortPath(path)))
}
