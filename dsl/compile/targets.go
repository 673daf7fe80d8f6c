package compile

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
)

// Targets narrows and splits the wanted targets into those for which a kernel's entry point, or else f, has code:
// one for each format that holds its operands, and for each variant that agrees with the wanted one.
func Targets(k *dsl.Kernel, f *dsl.Function, wanted []dsl.Target) (targets []dsl.Target, err error) {
	formats := k.Signature().Formats()
	held := slices.DeleteFunc(slices.Clone(wanted), func(t dsl.Target) bool {
		return !k.RunsOn(t.Chip) || !slices.Contains(formats, t.Dst) || f != nil && !f.Dst.Admits(t.Dst)
	})
	if len(held) == 0 {
		held = wanted // which the DSL refuses, with the reason
	}
	if len(held) > 0 && !slices.ContainsFunc(held, func(t dsl.Target) bool { return k.RunsOn(t.Chip) }) {
		return nil, fmt.Errorf("kernel %s exists only for %s", k.Name, k.Chip)
	}
	for _, target := range held {
		programs, err := k.BuildAll(target)
		if err != nil {
			return nil, err
		}
		for _, p := range programs {
			if p.Variant.Agrees(target.Variant) && (f == nil || p.Variant.AllFalse()) {
				targets = append(targets, dsl.Target{Chip: p.Chip, Dst: p.Dst, Variant: p.Variant})
			}
		}
	}
	if len(targets) == 0 && len(held) > 0 {
		return nil, fmt.Errorf("kernel %s has no such code for the variant %s: in a vFloat function, every template parameter is false", k.Name, held[0].Variant)
	}
	return targets, nil
}

// InFormats returns the kernels with only their routines for some formats.
func InFormats(kernels []*Kernel, formats []arch.Format) []*Kernel {
	narrowed := make([]*Kernel, len(kernels))
	for i, k := range kernels {
		narrowed[i] = new(*k)
		narrowed[i].Routines = slices.DeleteFunc(slices.Clone(k.Routines), func(r *Routine) bool { return !slices.Contains(formats, r.Program.Dst) })
	}
	return narrowed
}
