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
	"github.com/sfpugen/sfpugen/ir/pass"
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
}

// A Routine is a kernel's entry point or one of its vFloat functions, for one chip and format.
type Routine struct {
	*asm.Routine
	Kernel *dsl.Kernel
	Symbol *dsl.Function // nil for the entry point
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

// A Kernel is all the routines of a kernel for one chip: the entry point in each format, then the functions.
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
func Entry(k *dsl.Kernel, t dsl.Target, o Options) (*Routine, error) { return one(k, nil, t, o) }

// Function compiles one of a kernel's vFloat functions.
func Function(k *dsl.Kernel, f dsl.Function, t dsl.Target, o Options) (*Routine, error) {
	return one(k, &f, t, o)
}

func one(k *dsl.Kernel, f *dsl.Function, t dsl.Target, o Options) (*Routine, error) {
	if _, failures := validate([]*dsl.Kernel{k}); failures != nil {
		return nil, errors.Join(failures...)
	}
	b, err := build(k, t, o)
	if err != nil {
		return nil, err
	}
	r := b.routine(f, t.Dst)
	return r, pass.Compile(r.Routine)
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
	b, err := build(k, dsl.Target{Chip: chip}, o)
	if err != nil {
		return nil, []error{err}
	}
	compiled := &Kernel{Decl: k, Chip: chip}
	for _, dst := range arch.Formats {
		compiled.Routines = append(compiled.Routines, b.routine(nil, dst))
	}
	for i, f := range k.Functions {
		for _, dst := range arch.Formats {
			if f.Dst == 0 || f.Dst == dst {
				compiled.Routines = append(compiled.Routines, b.routine(&k.Functions[i], dst))
			}
		}
	}
	failures := make([]error, len(compiled.Routines))
	var running sync.WaitGroup
	for i, r := range compiled.Routines {
		running.Go(func() { failures[i] = pass.Compile(r.Routine) })
	}
	running.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		return nil, failures
	}
	return compiled, nil
}

// A built kernel is its IR for one chip in both formats, and the constants that its init sets.
type built struct {
	kernel       *dsl.Kernel
	options      Options
	programs     map[arch.Format]*ir.Program
	programmable map[arch.Format][]asm.Held
}

// bodies lets one kernel body run at a time: authors' code need not be safe to run concurrently.
var bodies sync.Mutex

func build(k *dsl.Kernel, t dsl.Target, o Options) (b *built, err error) {
	b = &built{kernel: k, options: o, programs: map[arch.Format]*ir.Program{}, programmable: map[arch.Format][]asm.Held{}}
	for _, t.Dst = range arch.Formats {
		bodies.Lock()
		b.programs[t.Dst], err = k.Build(t)
		bodies.Unlock()
		if err != nil {
			return nil, err
		}
		naming.Apply(b.programs[t.Dst], o.Sources)
	}
	for _, dst := range arch.Formats {
		// Unless both the init and the call are told the format, one set of constants serves them all.
		served, allowed := []*ir.Program(nil), dsl.Programmable
		for _, other := range arch.Formats {
			if other == dst || !k.Init.Takes(dsl.FP32Dst) || !k.Entry.Takes(dsl.FP32Dst) {
				served, allowed = append(served, b.programs[other]), allowed&k.Allowed(t.Chip, other)
			}
		}
		if b.programmable[dst], err = pass.ChooseProgrammable(o.Dialect, allowed.Registers(), served...); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// routine says what is wanted of one routine, for pass.Compile to fill in.
func (b *built) routine(f *dsl.Function, dst arch.Format) *Routine {
	r := &asm.Routine{Program: b.programs[dst], Dialect: b.options.Dialect, Function: f != nil}
	if f == nil {
		r.Budget, r.MayReplay = b.kernel.Contract.Registers, b.kernel.Allowed(r.Program.Chip, dst)&dsl.Replay != 0
	} else {
		r.Budget = arch.Registers - f.Room
	}
	if f == nil || !f.NoInit {
		r.Programmable = b.programmable[dst]
	}
	routine := &Routine{Routine: r, Kernel: b.kernel, Symbol: f}
	// In the SFPI dialect the last word on cycles is the C++ compiler's, so a longer search would not pay.
	if r.Targets = routine.targets(); r.Dialect == SFPI {
		clear(r.Targets)
	}
	return routine
}
