// Package check does the work of sfpugen check: it compiles kernels, holds them
// to their contracts, and compares a folder with what they generate.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

// A Request says what to check.
type Request struct {
	Kernels []*dsl.Kernel
	Options compile.Options
	Chips   []*arch.Chip
	Formats []arch.Format
	Folder  *folder.Folder // nil to compare no files
}

// A Result is all that is wrong, and all that was not looked at.
type Result struct {
	// Unbuilt joins the errors of the kernels that did not compile.
	Unbuilt error
	contract.Verdict
	Differences []folder.Difference
	// OtherPackages have output in the folder but were not among the kernels, so no file could be compared.
	OtherPackages []string
}

// Run goes on past every failure. Beside an error, it returns what it had found.
func Run(ctx context.Context, request Request) (r Result, err error) {
	var kernels []*compile.Kernel
	kernels, r.Unbuilt = compile.All(request.Kernels, request.Chips, request.Options)
	if r.Verdict, err = contract.Check(ctx, compile.InFormats(kernels, request.Formats), contract.Thorough); err != nil {
		return r, err
	}
	r.Unchecked = slices.Concat(leftOut(arch.Chips, request.Chips), leftOut(arch.Formats, request.Formats), r.Unchecked)
	for _, k := range request.Kernels {
		if failed := slices.DeleteFunc(slices.Clone(request.Chips), func(chip *arch.Chip) bool { return has(kernels, k, chip) }); len(failed) > 0 {
			r.Unchecked = append(r.Unchecked, fmt.Sprintf("%s: its contract on %s, as it did not compile", k.Name, failed))
		}
	}
	switch {
	case request.Folder == nil:
	case len(request.Folder.OtherPackages()) == 0:
		r.Differences, err = request.compare(ctx, kernels, r.Unbuilt == nil)
	case r.Unbuilt == nil:
		r.OtherPackages = request.Folder.OtherPackages()
	}
	return r, err
}

func leftOut[T comparable](all, chosen []T) (gaps []string) {
	for _, one := range all {
		if !slices.Contains(chosen, one) {
			gaps = append(gaps, fmt.Sprintf("every kernel: %v, which this run leaves out", one))
		}
	}
	return gaps
}

func has(compiled []*compile.Kernel, k *dsl.Kernel, chip *arch.Chip) bool {
	return slices.ContainsFunc(compiled, func(c *compile.Kernel) bool { return c.Decl == k && c.Chip == chip })
}

// compare looks only at the headers that it can make, unless every kernel compiled for every chip of the folder.
func (r Request) compare(ctx context.Context, kernels []*compile.Kernel, complete bool) ([]folder.Difference, error) {
	headers, err := folder.Headers(r.inWholeHeaders(kernels))
	if err != nil {
		return nil, err
	}
	if !complete || len(r.Folder.OtherChips()) > 0 {
		return r.Folder.Compare(headers)
	}
	figures, _, err := report.Of(ctx, kernels)
	if err != nil {
		return nil, err
	}
	differences, err := r.Folder.CompareWhole(headers, figures.File())
	if len(differences) > 1 { // the manifest follows from the other files, so it is only worth a word when it alone is wrong
		differences = slices.DeleteFunc(differences, func(d folder.Difference) bool { return d.Path == folder.ManifestName && !d.Kept })
	}
	return differences, err
}

// inWholeHeaders leaves out the kernels that share a header with one that did not compile.
func (r Request) inWholeHeaders(kernels []*compile.Kernel) []*compile.Kernel {
	return slices.DeleteFunc(slices.Clone(kernels), func(k *compile.Kernel) bool {
		return slices.ContainsFunc(r.Kernels, func(sibling *dsl.Kernel) bool {
			return sibling.Header.File == k.Decl.Header.File && !has(kernels, sibling, k.Chip)
		})
	})
}
