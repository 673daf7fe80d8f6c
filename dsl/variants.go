package dsl

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// MaxVariants is how many bodies a kernel's template parameters may choose among, for one chip and format.
const MaxVariants = 32

// BuildAll is Build for every variant of the kernel. It also checks that each builds the same every time.
// On a chip that the kernel is not written for, there are none.
func (k *Kernel) BuildAll(target Target) (programs []*ir.Program, err error) {
	if !k.RunsOn(target.Chip) {
		return nil, nil
	}
	for pending := []ir.Variant{""}; len(pending) > 0; pending = pending[1:] {
		if len(programs) == MaxVariants {
			return nil, ir.Errorf(k.Pos, "kernel %s: its template parameters make more than %d variants: fix some with Only", k.Name, MaxVariants)
		}
		target.Variant = pending[0]
		program, err := k.Build(target)
		if err == nil {
			err = k.checkRepeatable(target, program)
		}
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
		// Each parameter that this run was the first to ask about was false, and has yet to be tried as true.
		sofar := target.Variant
		for _, param := range program.Variant.Params() {
			if _, given := sofar.Get(param); !given {
				pending, sofar = append(pending, sofar.With(param, true)), sofar.With(param, false)
			}
		}
	}
	return programs, nil
}

// repeats is enough to catch the commonest cause. Go walks a map of two keys
// in the same order seven times out of eight, and there are two chips and two formats.
const repeats = 24

func (k *Kernel) checkRepeatable(target Target, first *ir.Program) error {
	for range repeats {
		again, err := k.build(target, false)
		if err == nil && again.SameCode(first) {
			continue
		}
		pos := k.Pos
		if err == nil {
			ours, theirs := first.Bodies[0].Values, again.Bodies[0].Values
			differs := func(v *ir.Value) bool { return v.ID >= len(theirs) || !v.SameAs(theirs[v.ID]) }
			if at := slices.IndexFunc(ours, differs); at >= 0 {
				pos = ours[at].Pos()
			}
		}
		return ir.Errorf(pos, "kernel %s: its body is not repeatable: a second run recorded other operations. "+
			"It must not range over a map, draw random numbers or change a package variable", k.Name)
	}
	return nil
}
