package contract

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A Claim is one bound of one routine. Checking samples it, and proving settles it.
type Claim struct {
	Routine *compile.Routine
	Bound   dsl.Bound
	// Wide says that the routine, a vFloat function, gets fp32 arguments whatever Dst is.
	Wide bool
}

// Claims lists all that a contract promises of a routine's accuracy.
func Claims(r *compile.Routine) (claims []Claim) {
	for _, bound := range r.Subject().Promises() {
		claims = append(claims, claimsOf(r, bound)...)
	}
	return claims
}

func claimsOf(r *compile.Routine, bound dsl.Bound) []Claim {
	if r.Function && r.Program.Dst.Dropped() > 0 {
		// A function's arguments come from registers, so callers such as rpow pass all of fp32.
		return []Claim{{r, bound, false}, {r, bound, true}}
	}
	return []Claim{{r, bound, false}}
}

// Subject returns the routine, held to this bound alone.
func (c Claim) Subject() sweep.Subject {
	subject := c.Routine.Subject()
	if c.Wide {
		subject = c.Routine.WideSubject()
	}
	subject.Bounds = []dsl.Bound{c.Bound}
	return subject
}

// Key digests the instructions, the bound and the reference, and leaves out names and comments. It is not
// complete if the reference is a user's Go code, which can give other values at any time, as by reading a file.
func (c Claim) Key() (key store.Key, complete bool) {
	r, p, job := c.Routine, c.Routine.Program, c.Routine.Job()
	// Distinct scalars show which of them the init puts where. Code that fails here fails its sweep too.
	setUp, _ := job.Init([]uint32{0x11111111, 0x22222222, 0x33333333, 0x44444444, 0x55555555, 0x66666666, 0x77777777}[:len(p.Scalars)])
	call, _ := job.Call(make([]uint32, len(p.Scalars)))
	code := []any{p.Chip.Name, p.Dst, p.Signature, r.Function, setUp, call}
	for _, body := range r.Bodies {
		code = append(code, body.Interleave, body.StepsOnce, body.IR.Code()) // the last has the scalar code, and what samples aim at
		for _, line := range body.Lines {
			if code = append(code, line.Kind, line.Instr, line.Tile); line.Scalar != nil {
				code = append(code, line.Scalar.ID)
			}
		}
		for _, temp := range append(slices.Clone(body.Args), body.Result) {
			if temp != nil {
				code = append(code, temp.Reg)
			}
		}
	}
	// References call Go's math library, so its version counts.
	definition := ulp.Resolve(r.Kernel.Contract.Reference, len(p.Inputs())).Definition
	return store.KeyOf(code, c.Bound, c.Wide, cmp.Or(definition, r.Kernel.Name), runtime.Version()), definition != ""
}

// A Finding is what some inputs showed of a claim.
type Finding struct {
	Coverage string // exhaustive, sampled or partial, and empty if the routine did not run
	Cases    uint64
	MaxULP   float64
	Worst    string // the input with that error, in words
	// These are measured only if the bound has a MaxAbs or a MaxRel.
	MaxAbs, MaxRel, MaxShare float64
	WrongClasses             uint64
	Breaches                 []Breach
}

// A Breach is one way in which a claim does not hold.
type Breach struct {
	Kind    string // as "wrong NaN"
	Count   uint64
	Input   *sweep.Outcome // the worst one
	Example string         // Input in words or, without the other fields, why the routine did not run
}

// Add takes in what other inputs showed.
func (f *Finding) Add(other Finding) {
	if other.MaxULP > f.MaxULP {
		f.MaxULP, f.Worst = other.MaxULP, other.Worst
	}
	f.MaxAbs, f.MaxRel, f.MaxShare = max(f.MaxAbs, other.MaxAbs), max(f.MaxRel, other.MaxRel), max(f.MaxShare, other.MaxShare)
	f.Cases, f.WrongClasses = f.Cases+other.Cases, f.WrongClasses+other.WrongClasses
	f.Breaches = append(f.Breaches, other.Breaches...)
}

// Try scores a subject that has one bound, as a claim's has.
func Try(ctx context.Context, subject sweep.Subject, inputs sweep.Inputs, options sweep.Options) Finding {
	options.Brief = true
	result, err := sweep.Run(ctx, subject, inputs, options)
	if err != nil {
		return Finding{Breaches: []Breach{{Example: err.Error()}}}
	}
	f := Finding{
		Coverage: result.Coverage(), Cases: result.Cases, WrongClasses: result.WrongClasses(),
		MaxULP: result.MaxULP(), MaxAbs: result.MaxAbs, MaxRel: result.MaxRel, MaxShare: result.MaxShare,
	}
	if len(result.Worst) > 0 {
		f.Worst = result.Worst[0].Describe(subject.Signature)
	}
	note := func(found sweep.Examples, kind string) {
		if found.Count > 0 {
			f.Breaches = append(f.Breaches, Breach{kind, found.Count, &found.Some[0], found.Some[0].Describe(subject.Signature)})
		}
	}
	bound := subject.Bounds[0]
	if note(result.Disordered, "a step against its monotonic bound"); !bound.LimitsError() {
		return f
	}
	excess := "more than " + bound.Limits() + " off"
	if bound.CorrectlyRounded || bound.MaxULP+bound.MaxAbs+bound.MaxRel == 0 {
		excess = "not " + bound.Limits()
	}
	note(sweep.Examples{Count: result.OverBound, Some: result.Excess}, excess)
	for _, fault := range sweep.Faults {
		note(*result.WrongOf(fault), fault.Title())
	}
	if bound.Exact {
		note(result.Inexact, "a representable result missed")
	}
	return f
}

// A Figure is a claim, with what was found of it.
type Figure struct {
	Claim
	Finding
}

// Share returns the most of its bound that any input's error uses, where 1 is all of it.
// It is zero for a bound that sets no size, such as a direction.
func (f Figure) Share() float64 {
	if limit := f.Bound.Tolerance(1, f.Routine.Program.Dst); limit > 0 && f.Bound.MaxAbs+f.Bound.MaxRel == 0 {
		return f.MaxULP / limit
	}
	return f.MaxShare
}

func (f Figure) String() string {
	found := fmt.Sprintf("%.3f ULP", f.MaxULP)
	if f.Bound.MaxAbs+f.Bound.MaxRel > 0 {
		found += fmt.Sprintf(", %.3g absolute and %.3g relative", f.MaxAbs, f.MaxRel)
	}
	return fmt.Sprintf("%s, %v: at most %s (promised: %s), and %d wrong classes, in %d %s cases",
		f.Routine.ID(), f.Bound.Domain(), found, f.Bound.Promise(), f.WrongClasses, f.Cases, f.Coverage)
}
