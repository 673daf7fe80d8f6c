package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/tools/internal/fit"
)

func fitCommand() command {
	return command{
		name: "fit", args: "[PKG...]", summary: "find the coefficients of the polynomials that kernels declare",
		details: `It fits each dsl.Fit table that is new or has changed, gives each coefficient the cheapest format that the
contracts allow, and tunes it on the kernels that use it. The tables of FILE.go are written to FILE_fit.go.
A fresh table that is fitted again keeps its coefficients, unless the new ones are cheaper or clearly more accurate.`,
		examples: []string{"fit ./kernels", "fit -table exp10 ./kernels", "fit -force ./..."},
		setup: func(flags *flag.FlagSet) runner {
			var request fit.Request
			flags.Func("table", "fit only the table of this `name`, even if it is fresh (may be repeated)", func(names string) error {
				request.Names = append(request.Names, strings.Split(names, ",")...)
				return nil
			})
			flags.BoolVar(&request.Force, "force", false, "fit fresh tables too, as after a change to a kernel or its contract")
			asJSON := addJSONFlag(flags)
			return func(ctx context.Context, s *session, args []string) error { return s.fit(ctx, request, args, *asJSON) }
		},
	}
}

func (s *session) fit(ctx context.Context, request fit.Request, patterns []string, asJSON bool) error {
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
	printer := &fitPrinter{text: s.stdout, result: fitResult{Version: 1, Tables: []fittedTable{}, Written: []string{}, Removed: []string{}}}
	if asJSON {
		printer.text = io.Discard
	}
	request.Fitting, request.Fitted, request.Changed = printer.fitting, printer.fitted, printer.changed
	switch err = fit.Update(ctx, request); {
	case errors.Is(err, fit.ErrNoSuchTable):
		return usageError{err}
	case asJSON && ctx.Err() == nil:
		printer.result.Failures = append([]failure{}, s.failuresOf(err)...)
		return errors.Join(s.printJSON(printer.result), err)
	case err == nil && len(printer.result.Tables) == 0:
		fmt.Fprintln(s.stdout, "nothing to fit: no table is new or has changed")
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

type fitResult struct {
	Version  int           `json:"version"`
	Tables   []fittedTable `json:"tables"`
	Written  []string      `json:"written"`
	Removed  []string      `json:"removed"`
	Failures []failure     `json:"failures"`
}

type fittedTable struct {
	Package       string    `json:"package"`
	Name          string    `json:"name"`
	Coefficients  []float64 `json:"coefficients"`
	Formats       []string  `json:"formats"`
	WeightedError float64   `json:"weighted_error"`
	Provisional   bool      `json:"provisional"`
	Discarded     bool      `json:"discarded"`
	Kept          bool      `json:"kept"`
}

// A fitPrinter tells of progress as it happens, and gathers the result.
type fitPrinter struct {
	text   io.Writer
	result fitResult
}

func (p *fitPrinter) fitting(table *fitting.Table) {
	fmt.Fprintf(p.text, "fitting %s (%s)\n", table.Recipe().Name, table.Recipe().Pos)
}

func (p *fitPrinter) fitted(r fit.Result) {
	p.result.Tables = append(p.result.Tables, fittedTable{
		r.Table.Recipe().Package, r.Record.Name, r.Record.Coefficients, r.Formats(), r.DeclaredError, r.Record.Provisional, r.Discarded, r.Kept,
	})
	fmt.Fprintf(p.text, "  %s; weighted error %.3g\n", strings.Join(r.Formats(), " "), r.DeclaredError)
	for _, f := range r.Figures {
		if f.Share() == 0 { // as for a bound that sets no size
			fmt.Fprintf(p.text, "  %v\n", f)
			continue
		}
		fmt.Fprintf(p.text, "  %s, %v: uses %.1f%% of its bound (%s), in %d %s cases\n",
			f.Routine.ID(), f.Bound.Domain(), 100*f.Share(), f.Bound.Promise(), f.Cases, f.Coverage)
	}
	switch {
	case r.Kept:
		fmt.Fprintln(p.text, "  the new fit is no better, so these earlier coefficients stay")
	case r.Discarded:
		fmt.Fprintln(p.text, "  no contract vouches for these coefficients, so the earlier ones stay")
	case r.Problem != nil:
		fmt.Fprintln(p.text, "  provisional: a kernel fails even with the most accurate coefficients found")
	case r.Record.Provisional:
		fmt.Fprintln(p.text, "  provisional: no kernel with an accuracy bound uses it, so it is not tuned")
	}
}

func (p *fitPrinter) changed(verb, path string) {
	paths := &p.result.Written
	if verb == "removed" {
		paths = &p.result.Removed
	}
	path = filepath.ToSlash(shortPath(path))
	fmt.Fprintln(p.text, verb, path)
	if !slices.Contains(*paths, path) {
		*paths = append(*paths, path)
	}
}
