package contract

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// declarationFailures finds promises that could never be checked, and so would otherwise pass unseen.
func declarationFailures(k *dsl.Kernel) (failures []Failure) {
	report := func(field string, index int, problem string) {
		if problem != "" {
			message := fmt.Sprintf("kernel %s: Contract.%s[%d] %s", k.Name, field, index, problem)
			failures = append(failures, Failure{Kind: Declaration, Pos: k.Pos, Message: message})
		}
	}
	if k.Contract.Reference != nil && len(k.Contract.Accuracy) == 0 {
		message := fmt.Sprintf("kernel %s has a Reference but no bound, so nothing holds it to that: add one, as in Accuracy: []Bound{{MaxULP: 1}}", k.Name)
		failures = append(failures, Failure{Kind: Declaration, Pos: k.Pos, Message: message})
	}
	for i, bound := range k.Contract.Accuracy {
		report("Accuracy", i, boundProblem(k, bound))
	}
	for i, budget := range k.Contract.Cycles {
		report("Cycles", i, budgetProblem(k, budget))
	}
	return failures
}

// scopeProblem checks the format and variant that a bound or a budget is for.
func scopeProblem(k *dsl.Kernel, dst arch.Format, when ir.Variant) string {
	if formats := k.Signature().Formats(); !slices.ContainsFunc(formats, dst.Admits) {
		return fmt.Sprintf("is for a Dst of %s, but the kernel exists for %s", dst, formats)
	}
	var spelled ir.Variant
	for _, name := range when.Params() {
		value, _ := when.Get(name)
		if k.Entry.Takes(dsl.TemplateParam{Name: name}) && name != dsl.FP32Dst.Name {
			spelled = spelled.With(name, value)
		}
	}
	if spelled != when {
		return fmt.Sprintf("has When %q: give boolean template parameters of %s, as in \"APPROXIMATION_MODE=true,OTHER=false\"", when, k.Entry.Name)
	}
	return ""
}

func subjectOf(k *dsl.Kernel, dst arch.Format) sweep.Subject {
	return sweep.Subject{Name: "the kernel", Dst: dst, Signature: k.Signature(), Reference: k.Contract.Reference}
}

func boundProblem(k *dsl.Kernel, b dsl.Bound) string {
	switch {
	case k.Contract.Reference == nil:
		return "has nothing to be measured against: set Contract.Reference, to ulp.Func1(math.Cbrt) for example"
	case b.Monotonic < ulp.Falling || b.Monotonic > ulp.Rising:
		return "has an unknown direction: use ulp.Rising or ulp.Falling"
	}
	for i, limit := range []float64{b.MaxULP, b.MaxAbs, b.MaxRel} {
		if !(limit >= 0) || math.IsInf(limit, 0) {
			return fmt.Sprintf("has %s %v: give a finite number, not below zero", []string{"MaxULP", "MaxAbs", "MaxRel"}[i], limit)
		}
	}
	for _, dst := range k.Signature().Formats() {
		if _, err := sweep.Edges(b.Domain()).Size(subjectOf(k, dst)); err != nil && b.AppliesTo(dst) {
			return fmt.Sprint("cannot be checked: ", err)
		}
	}
	return scopeProblem(k, b.Dst, b.When)
}

func budgetProblem(k *dsl.Kernel, b dsl.CycleBudget) string {
	named := func(f dsl.Function) bool { return f.Name == b.Function && (f.Dst.Admits(b.Dst) || b.Dst == 0) }
	scalars := k.Signature().Scalars
	switch {
	case b.Function != "" && !slices.ContainsFunc(k.Functions, named):
		return fmt.Sprintf("names %s, which is not among the kernel's Functions for that Dst", b.Function)
	case !(b.WormholeB0 >= 0 && b.Blackhole >= 0 && b.WormholeB0+b.Blackhole > 0):
		return "caps nothing: set WormholeB0, Blackhole or both to a positive number"
	case len(b.At) > 0 && len(scalars) == 0:
		return "has values At, but the kernel takes no run-time scalar"
	case len(b.At)+len(b.With) > 0 && (len(b.At) == 0 || len(b.With) != len(scalars)-1):
		return fmt.Sprintf("needs values At for the first of the kernel's %d scalars, and one in With for each of the others", len(scalars))
	}
	for i, value := range slices.Concat(b.At, b.With) {
		if number := scalars[max(i+1-len(b.At), 0)]; number != ir.Real && ulp.Value(number, ulp.Word(number, value)) != value {
			return fmt.Sprintf("has the value %v for a scalar that is a %s", value, number)
		}
	}
	return scopeProblem(k, b.Dst, b.When)
}
