package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

func genCommand() command {
	return command{
		name: "gen", args: "[PKG...]", summary: "write the headers and their report",
		details: `It writes DIR/CHIP/*.h, DIR/REPORT.md and DIR/sfpugen.json, all or none, and leaves unchanged files alone.
It never overwrites a file that it did not write. It deletes a header that no kernel makes any more,
unless that has been edited.`,
		examples: []string{"gen -o out", "gen ./kernels", "gen -dialect sfpi -arch blackhole -o out ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			g := &generation{
				dir: addOutputFlag(flags), dialect: addDialectFlag(flags, defaultDialect), targets: addArchFlag(flags), json: addJSONFlag(flags),
				replace: flags.Bool("replace", false, "drop what the folder holds for other packages or chips"),
			}
			return g.run
		},
	}
}

type generation struct {
	dir, dialect  *string
	targets       *targetFlags
	json, replace *bool
}

type genResult struct {
	Version  int           `json:"version"`
	Written  []string      `json:"written"`
	Removed  []string      `json:"removed"`
	Warnings []failure     `json:"warnings"`
	Report   report.Report `json:"report"`
}

func (g *generation) run(ctx context.Context, s *session, args []string) error {
	u, err := s.load(ctx, args)
	if err != nil {
		return err
	}
	out, err := openOutput(*g.dir, args, u)
	if err != nil {
		return err
	}
	out.chips, out.dialect = g.targets.chips, cmp.Or(*g.dialect, defaultDialect)
	kernels, err := u.compile(out.chips, dialects[out.dialect])
	if err != nil {
		return err
	}
	if others := slices.Concat(out.otherPackages(), out.otherChips()); len(others) > 0 && !*g.replace {
		return fmt.Errorf("%s holds the output for %s, which this call leaves out: include it, choose another folder with -o, or drop it with -replace",
			out.dir, strings.Join(others, " and "))
	}
	headers, err := headersOf(kernels)
	if err != nil {
		return err
	}
	figures, breaches, err := reportOf(ctx, kernels)
	if err != nil {
		return err
	}
	differences, err := out.compare(headers, figures)
	if err != nil {
		return err
	}
	result := genResult{Version: 1, Written: []string{}, Removed: []string{}, Warnings: s.breaches(breaches, out.module, args), Report: figures}
	if err := result.update(out, differences); err != nil {
		return err
	}
	if *g.json {
		return s.printJSON(result)
	}
	result.print(s, out)
	return nil
}

func (r *genResult) update(out *output, differences []folder.Difference) (err error) {
	for _, d := range differences {
		switch path := out.path(d.Path); {
		case d.State == folder.Foreign:
			err = errors.Join(err, fmt.Errorf("%s was not written by sfpugen, so nothing was changed: move it away, or choose another folder with -o", path))
		case d.Kept:
			r.Warnings = append(r.Warnings, out.failure(d))
		case d.State == folder.Orphaned:
			r.Removed = append(r.Removed, path)
		default:
			r.Written = append(r.Written, path)
		}
	}
	if err != nil {
		return err
	}
	return folder.Update(out.dir, differences)
}

func (r *genResult) print(s *session, out *output) {
	for _, path := range r.Written {
		fmt.Fprintln(s.stdout, "wrote", path)
	}
	for _, path := range r.Removed {
		fmt.Fprintln(s.stdout, "removed", path)
	}
	if len(r.Written)+len(r.Removed) == 0 {
		fmt.Fprintln(s.stdout, out.dir, "is up to date")
	}
	for _, warning := range r.Warnings {
		warning.Message, warning.Diff = "warning: "+warning.Message, ""
		fmt.Fprint(s.stderr, warning.details())
	}
}
