// Package compile takes a declared kernel through the passes, to routines that
// can be written as C++ or run on the interpreter.
package compile

import (
	"errors"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A Dialect is a way to write the headers.
type Dialect = asm.Dialect

// The dialects.
const (
	TTI  = asm.TTI
	SFPI = asm.SFPI
)

// Options apply to every routine compiled. The zero value is ready to use.
type Options struct {
	Sources naming.Sources
	Dialect Dialect
	// Throwaway is for kernels that will not be seen again. They get the first schedule that fits, which is neither looked up nor stored.
	Throwaway bool
}

// A Routine is a kernel's entry point or one of its vFloat functions, for one chip and format.
type Routine struct {
	*asm.Routine
	Kernel *dsl.Kernel
	Symbol *dsl.Function // nil for the entry point

	options Options
}

// ID tells the routine from every other.
func (r *Routine) ID() ir.ID {
	id := ir.ID{Kernel: r.Kernel.Name, Chip: r.Program.Chip, Dst: r.Program.Dst, Variant: r.Program.Variant}
	if r.Symbol != nil {
		id.Function = r.Symbol.Name
	}
	return id
}

// Name is the kernel's name or, for a vFloat function, the function's.
func (r *Routine) Name() string { return r.ID().Name() }

// A Kernel is all the routines of a kernel for one chip: the entry point in each format and variant, then the functions.
type Kernel struct {
	Decl     *dsl.Kernel
	Chip     *arch.Chip
	Routines []*Routine
}

// Routines lists the routines of some kernels.
func Routines(kernels []*Kernel) (routines []*Routine) {
	for _, k := range kernels {
		routines = append(routines, k.Routines...)
	}
	return routines
}

// Entry compiles a kernel's entry point. Beside a *regalloc.BudgetError it returns the schedule that came nearest.
func Entry(k *dsl.Kernel, t dsl.Target, o Options) (*Routine, error) { return Function(k, nil, t, o) }

// Function is Entry for one of a kernel's vFloat functions. A nil f stands for the entry point.
func Function(k *dsl.Kernel, f *dsl.Function, t dsl.Target, o Options) (*Routine, error) {
	if _, failures := validate([]*dsl.Kernel{k}); failures != nil {
		return nil, errors.Join(failures...)
	}
	b, err := build(k, t, o)
	if err != nil {
		return nil, err
	}
	for _, r := range b.routines(f) {
		if r.Program.Dst == t.Dst && r.Program.Variant.Agrees(t.Variant) {
			return r, r.compile()
		}
	}
	return nil, ir.Errorf(k.Pos, "there is no %s", ir.ID{Kernel: k.Name, Chip: t.Chip, Dst: t.Dst, Variant: t.Variant})
}

// All compiles every routine of the kernels for the chips, in parallel. It
// returns the kernels that compiled, beside the failures of those that did not.
func All(kernels []*dsl.Kernel, chips []*arch.Chip, o Options) ([]*Kernel, error) {
	kernels, unsound := validate(kernels)
	compiled := make([]*Kernel, len(kernels)*len(chips))
	failures := make([][]error, len(compiled))
	var running sync.WaitGroup
	for i := range compiled {
		running.Go(func() { compiled[i], failures[i] = forChip(kernels[i/len(chips)], chips[i%len(chips)], o) })
	}
	running.Wait()
	return slices.DeleteFunc(compiled, func(k *Kernel) bool { return k == nil }), joinDistinct(append(unsound, slices.Concat(failures...)...))
}

// joinDistinct reports a mistake once, though every chip and format meets it.
func joinDistinct(failures []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(failures, func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})...)
}

func forChip(k *dsl.Kernel, chip *arch.Chip, o Options) (*Kernel, []error) {
	if !k.RunsOn(chip) {
		return nil, nil
	}
	b, err := build(k, dsl.Target{Chip: chip}, o)
	if err != nil {
		return nil, []error{err}
	}
	compiled := &Kernel{Decl: k, Chip: chip, Routines: b.routines(nil)}
	for i := range k.Functions {
		compiled.Routines = append(compiled.Routines, b.routines(&k.Functions[i])...)
	}
	failures := make([]error, len(compiled.Routines))
	var running sync.WaitGroup
	for i, r := range compiled.Routines {
		running.Go(func() { failures[i] = r.compile() })
	}
	running.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		return nil, failures
	}
	return compiled, nil
}
