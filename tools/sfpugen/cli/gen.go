package cli

import (
	"context"
	"flag"
	"fmt"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

func genCommand() command {
	return command{
		name: "gen", args: "[PKG...]", summary: "write the headers and their report",
		details: `It writes DIR/CHIP/*.h, DIR/REPORT.md and DIR/sfpugen.json, all or none, and leaves unchanged files alone.
It never overwrites a file that it did not write. It deletes a header that no kernel makes any more,
unless that has been edited. With -python it also writes DIR/sfpugen_ops, a Python package
with a function for each kernel, which runs in an untouched ttnn.`,
		examples: []string{"gen -o out", "gen ./kernels", "gen -python -o out ./kernels", "gen -dialect sfpi -arch blackhole -o out ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			out := addOutputFlags(flags, addArchFlag(flags))
			replace := flags.Bool("replace", false, "drop what the folder holds for other packages or chips")
			return func(ctx context.Context, s *session, args []string) error {
				return generate(ctx, s, args, out, *replace)
			}
		},
	}
}

type genResult struct {
	Version  int             `json:"version"`
	Written  []string        `json:"written"`
	Removed  []string        `json:"removed"`
	Warnings []failure       `json:"warnings"`
	Report   measure.Summary `json:"report"`
}

func generate(ctx context.Context, s *session, args []string, out *output, replace bool) error {
	u, err := out.open(ctx, s, args, false)
	if err != nil {
		return err
	}
	if err := out.RefuseLoss(replace); err != nil { // Update would too, but only after the slow work
		return err
	}
	kernels, err := u.compile(out.targets.chips, dialects[out.Dialect])
	if err != nil {
		return err
	}
	generated, err := out.Generate(ctx, kernels, u.sources)
	if err != nil {
		return err
	}
	differences, err := out.Update(generated.Files, generated.Report, replace)
	if err != nil {
		return err
	}
	result := genResult{Version: 1, Written: []string{}, Removed: []string{}, Warnings: s.breaches(generated.Breaches, out.module, args), Report: generated.Figures}
	for _, d := range differences {
		switch {
		case d.Kept:
			result.Warnings = append(result.Warnings, out.failure(d))
		case d.State == folder.Orphaned:
			result.Removed = append(result.Removed, out.Path(d.Path))
		case d.State == folder.Edited:
			lost := out.failure(d)
			lost.Message, lost.Mend = "discarded a hand edit: make the change in the Go source", ""
			result.Warnings = append(result.Warnings, lost)
			fallthrough
		default:
			result.Written = append(result.Written, out.Path(d.Path))
		}
	}
	if *out.json {
		return s.printJSON(result)
	}
	result.print(s, out)
	return nil
}

func (r *genResult) print(s *session, out *output) {
	for _, path := range r.Written {
		fmt.Fprintln(s.stdout, "wrote", path)
	}
	for _, path := range r.Removed {
		fmt.Fprintln(s.stdout, "removed", path)
	}
	if len(r.Written)+len(r.Removed) == 0 {
		fmt.Fprintln(s.stdout, out.Dir, "is up to date")
	}
	for _, warning := range r.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprint(s.stderr, warning.details())
	}
}
