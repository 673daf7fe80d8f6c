package folder

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/emit"
)

// A Check holds kernels to their contracts, and a folder to what they generate.
type Check struct {
	Kernels []*dsl.Kernel
	Options compile.Options
	Chips   []*arch.Chip
	Formats []arch.Format
	Folder  *Folder // nil to compare no files
}

// Findings are all that is wrong, and all that was not looked at.
type Findings struct {
	// Unbuilt joins the errors of the kernels that did not compile.
	Unbuilt error
	contract.Verdict
	Differences []Difference
	// OtherPackages have output in the folder but were not among the kernels, so no file could be compared.
	OtherPackages []string
}

// Run goes on past every failure. Beside an error, it returns what it had found.
func (c Check) Run(ctx context.Context) (r Findings, err error) {
	var kernels []*compile.Kernel
	kernels, r.Unbuilt = compile.All(c.Kernels, c.Chips, c.Options)
	if r.Verdict, err = contract.Check(ctx, compile.InFormats(kernels, c.Formats), contract.Thorough); err != nil {
		return r, err
	}
	r.Unchecked = slices.Concat(leftOut(arch.Chips, c.Chips), leftOut(arch.Formats, c.Formats), r.Unchecked)
	for _, k := range c.Kernels {
		if failed := slices.DeleteFunc(slices.Clone(c.Chips), func(chip *arch.Chip) bool { return !k.RunsOn(chip) || has(kernels, k, chip) }); len(failed) > 0 {
			r.Unchecked = append(r.Unchecked, fmt.Sprintf("%s: its contract on %s, as it did not compile", k.Name, failed))
		}
	}
	switch {
	case c.Folder == nil:
	case len(c.Folder.OtherPackages()) == 0:
		whole := r.Unbuilt == nil && len(c.Folder.OtherChips()) == 0
		if r.Differences, err = c.compare(ctx, kernels, whole); !whole && c.Folder.Python {
			r.Unchecked = append(r.Unchecked, "the Python package, which takes every kernel and chip")
		}
	case r.Unbuilt == nil:
		r.OtherPackages = c.Folder.OtherPackages()
	}
	return r, err
}

func leftOut[T comparable](all, chosen []T) (gaps []string) {
	for _, one := range without(all, chosen) {
		gaps = append(gaps, fmt.Sprintf("every kernel: %v, which this run leaves out", one))
	}
	return gaps
}

func has(compiled []*compile.Kernel, k *dsl.Kernel, chip *arch.Chip) bool {
	return slices.ContainsFunc(compiled, func(c *compile.Kernel) bool { return c.Decl == k && c.Chip == chip })
}

// compare looks only at the headers that it can make, unless every kernel compiled for every chip of the folder.
func (c Check) compare(ctx context.Context, kernels []*compile.Kernel, whole bool) ([]Difference, error) {
	if !whole {
		headers, err := emit.Headers(c.inWholeHeaders(kernels))
		if err != nil {
			return nil, err
		}
		return c.Folder.Compare(headers)
	}
	output, err := c.Folder.Generate(ctx, kernels, c.Options.Sources)
	if err != nil {
		return nil, err
	}
	differences, err := c.Folder.CompareWhole(output.Files, output.Report)
	if len(differences) > 1 { // the manifest follows from the other files, so it is only worth a word when it alone is wrong
		differences = slices.DeleteFunc(differences, func(d Difference) bool { return d.Path == ManifestName && !d.Kept })
	}
	return differences, err
}

// inWholeHeaders leaves out the kernels that share a header with one that did not compile.
func (c Check) inWholeHeaders(kernels []*compile.Kernel) []*compile.Kernel {
	return slices.DeleteFunc(slices.Clone(kernels), func(k *compile.Kernel) bool {
		return slices.ContainsFunc(c.Kernels, func(sibling *dsl.Kernel) bool {
			return sibling.Header.File == k.Decl.Header.File && !has(kernels, sibling, k.Chip)
		})
	})
}
