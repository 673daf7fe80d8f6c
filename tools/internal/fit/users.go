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
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir"
)

// A place is one build of a kernel.
type place struct {
	kernel *dsl.Kernel
	target dsl.Target
}

func placeOf(r *compile.Routine) place { return placeFor(r.Kernel, r.Program) }

func placeFor(k *dsl.Kernel, p *ir.Program) place {
	return place{k, dsl.Target{Chip: p.Chip, Dst: p.Dst, Variant: p.Variant}}
}

// draft builds a kernel quickly, and returns the values at which it evaluates each table.
func (p place) draft(coefficients fitting.Coefficients) (*ir.Program, map[*fitting.Table][]*ir.Value, error) {
	arguments := map[*fitting.Table][]*ir.Value{}
	used := func(table *fitting.Table, argument *ir.Value) { arguments[table] = append(arguments[table], argument) }
	program, err := p.kernel.With(fitting.Trial{Coefficients: coefficients, Used: used, Draft: true}).Build(p.target)
	return program, arguments, err
}

// build is draft with these coefficients for the table.
func (t *tuner) build(p place, coefficients []float64) (*ir.Program, []*ir.Value, error) {
	program, arguments, err := p.draft(t.others.With(t.table, coefficients))
	return program, arguments[t.table], err
}

// placesOf builds every kernel, to learn where each table is used.
func placesOf(kernels []*dsl.Kernel, coefficients fitting.Coefficients) (map[*fitting.Table][]place, error) {
	places := map[*fitting.Table][]place{}
	var failures []error
	for _, k := range kernels {
		for _, chip := range arch.Chips {
			for _, dst := range k.Signature().Formats() {
				programs, err := k.With(fitting.Trial{Coefficients: coefficients}).BuildAll(dsl.Target{Chip: chip, Dst: dst})
				failures = append(failures, err)
				for _, program := range programs {
					_, arguments, _ := placeFor(k, program).draft(coefficients) // it has just been built
					for table := range arguments {
						places[table] = append(places[table], placeFor(k, program))
					}
				}
			}
		}
	}
	return places, errors.Join(failures...)
}

// compile returns the routines that use the table under a bound, built with these coefficients.
func (t *tuner) compile(coefficients []float64) ([]*compile.Kernel, error) {
	var users []*dsl.Kernel
	for i, p := range t.places {
		if i == 0 || p.kernel != t.places[i-1].kernel {
			user := p.kernel.With(fitting.Trial{Coefficients: t.others.With(t.table, coefficients)})
			user.Contract.Cycles = nil // those are for check to judge, and meeting them slows the compiler
			users = append(users, user)
		}
	}
	kernels, err := compile.All(users, arch.Chips, compile.Options{Throwaway: true})
	for _, k := range kernels {
		all := slices.Clone(k.Routines)
		k.Routines = slices.DeleteFunc(k.Routines, func(r *compile.Routine) bool {
			_, arguments, _ := t.build(placeOf(r), coefficients)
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
		return contract.Verdict{Failures: []contract.Failure{{Pos: t.table.Recipe().Pos, Message: err.Error()}}}, nil
	}
	verdict, err = contract.Check(ctx, kernels, contract.Quick)
	sampled := slices.ContainsFunc(verdict.Figures, func(f contract.Figure) bool { return f.Coverage != "exhaustive" || f.Routine.Symbol != nil })
	if err != nil || len(verdict.Failures) > 0 || !sampled {
		return verdict, err
	}
	return contract.Check(ctx, kernels, contract.Thorough)
}

// isImmediate reports whether a kernel adds or multiplies by a coefficient alone, which needs no load if it is a bf16.
func (t *tuner) isImmediate(coefficients []float64, i int) bool {
	is := func(v *ir.Value, size float64) bool {
		return v.Op == ir.Const && math.Abs(float64(math.Float32frombits(v.Aux))) == math.Abs(size)
	}
	takesIt := func(v *ir.Value) bool {
		return v.Op == ir.Mad && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return is(arg, coefficients[i]) }) &&
			(is(v.Args[0], 1) || is(v.Args[1], 1) || is(v.Args[2], 0))
	}
	return slices.ContainsFunc(t.places, func(p place) bool {
		program, _, err := t.build(p, coefficients)
		return err == nil && slices.ContainsFunc(program.Bodies, func(b *ir.Body) bool { return slices.ContainsFunc(b.Values, takesIt) })
	})
}
