package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
)

// build returns a routine's IR with these coefficients, and the values at which it evaluates the table.
func (t *tuner) build(r *compile.Routine, coefficients []float64) (program *ir.Program, arguments []*ir.Value, err error) {
	t.table.Try(coefficients, func(argument *ir.Value) { arguments = append(arguments, argument) })
	defer t.table.Try(coefficients, nil)
	program, err = rebuilt(r)
	return program, arguments, err
}

func rebuilt(r *compile.Routine) (*ir.Program, error) {
	return r.Kernel.Build(dsl.Target{Chip: r.Program.Chip, Dst: r.Program.Dst, Variant: r.Program.Variant})
}

// A place is one build of a kernel.
type place struct {
	kernel *dsl.Kernel
	chip   *arch.Chip
	dst    arch.Format
}

// placesOf builds every kernel, to learn where each table is used. The tables must have coefficients.
func placesOf(tables []dsl.Fitting, kernels []*dsl.Kernel) (map[dsl.Fitting][]place, error) {
	places := map[dsl.Fitting][]place{}
	var here place
	for _, table := range tables {
		if coefficients, err := table.Coefficients(); err == nil {
			table.Try(coefficients, func(*ir.Value) { places[table] = append(places[table], here) })
			defer table.Try(coefficients, nil)
		}
	}
	var failures []error
	for _, k := range kernels {
		for _, chip := range arch.Chips {
			for _, dst := range k.Signature().Formats() {
				here = place{k, chip, dst}
				_, err := k.BuildAll(dsl.Target{Chip: chip, Dst: dst})
				failures = append(failures, err)
			}
		}
	}
	return places, errors.Join(failures...)
}

// usersAt returns the kernels of some places. Their cycle budgets are left
// out: those are for check to judge, and meeting them slows the compiler.
func usersAt(places []place) (users []*dsl.Kernel) {
	for i, p := range places {
		if i == 0 || p.kernel != places[i-1].kernel {
			user := *p.kernel
			user.Contract.Cycles = nil
			users = append(users, &user)
		}
	}
	return users
}

// compile returns the routines that use the table under a bound, built with these coefficients.
func (t *tuner) compile(coefficients []float64) ([]*compile.Kernel, error) {
	t.table.Try(coefficients, nil)
	kernels, err := compile.All(t.users, arch.Chips, compile.Options{})
	for _, k := range kernels {
		all := slices.Clone(k.Routines)
		k.Routines = slices.DeleteFunc(k.Routines, func(r *compile.Routine) bool {
			_, arguments, _ := t.build(r, coefficients)
			return len(arguments) == 0 || len(r.Subject().Promises()) == 0 || repeats(r, all)
		})
	}
	return kernels, err
}

// repeats reports whether a vFloat function gives no results but another routine's. It has its entry
// point's arithmetic, and differs only in that its callers may pass any fp32, however narrow Dst is.
func repeats(r *compile.Routine, all []*compile.Routine) bool {
	first := slices.IndexFunc(all, func(other *compile.Routine) bool {
		return other.Symbol != nil && other.Program.Dst == r.Program.Dst && other.Program.Variant == r.Program.Variant
	})
	return r.Symbol != nil && (r.Program.Dst.Dropped() == 0 || all[first] != r)
}

// check holds the routines that use the table to their contracts, as sfpugen check does.
func (t *tuner) check(ctx context.Context, coefficients []float64) (verdict contract.Verdict, err error) {
	kernels, err := t.compile(coefficients)
	if err != nil {
		return contract.Verdict{Failures: []contract.Failure{{Pos: t.table.Pos(), Message: err.Error()}}}, nil
	}
	if verdict, err = contract.Check(ctx, kernels, contract.Quick); err != nil || len(verdict.Failures) > 0 {
		return verdict, err
	}
	return contract.Check(ctx, kernels, contract.Thorough)
}

// isImmediate reports whether a routine adds or multiplies by a number alone, which needs no load if it is a bf16.
func isImmediate(program *ir.Program, number float64) bool {
	is := func(v *ir.Value, size float64) bool {
		return v.Op == ir.Const && math.Abs(float64(math.Float32frombits(v.Aux))) == math.Abs(size)
	}
	for _, body := range program.Bodies {
		for _, v := range body.Values {
			if v.Op == ir.Mad && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return is(arg, number) }) &&
				(is(v.Args[0], 1) || is(v.Args[1], 1) || is(v.Args[2], 0)) {
				return true
			}
		}
	}
	return false
}
