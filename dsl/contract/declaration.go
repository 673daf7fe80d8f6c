package contract

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// declarationFailures finds promises that could never be checked, and so would otherwise pass unseen.
func declarationFailures(k *dsl.Kernel) (failures []Failure) {
	report := func(field string, index int, problem string) {
		if problem != "" {
			message := fmt.Sprintf("kernel %s: Contract.%s[%d] %s", k.Name, field, index, problem)
			failures = append(failures, Failure{Kind: Declaration, Pos: k.Pos, Message: message})
		}
	}
	for i, bound := range k.Contract.Accuracy {
		report("Accuracy", i, boundProblem(k, bound))
	}
	for i, budget := range k.Contract.Cycles {
		report("Cycles", i, budgetProblem(k, budget))
	}
	return failures
}

const unknownDst = "has an unknown Dst: use dsl.FP32 or dsl.BF16"

func boundProblem(k *dsl.Kernel, b dsl.Bound) string {
	switch {
	case k.Contract.Reference == nil:
		return "has nothing to be measured against: set Contract.Reference, to ulp.Func1(math.Cbrt) for example"
	case b.Dst > arch.BF16:
		return unknownDst
	case !(b.MaxULP >= 0) || math.IsInf(b.MaxULP, 0):
		return fmt.Sprintf("has MaxULP %v: give a finite number of ULPs", b.MaxULP)
	}
	for _, dst := range arch.Formats {
		subject := ulp.Subject{Name: "the kernel", Dst: dst, Shape: k.Shape(), Reference: k.Contract.Reference}
		if _, err := ulp.Edges(b.Domain()).Size(subject); err != nil && b.AppliesTo(dst) {
			return fmt.Sprint("cannot be checked: ", err)
		}
	}
	return ""
}

func budgetProblem(k *dsl.Kernel, b dsl.CycleBudget) string {
	named := func(f dsl.Function) bool { return f.Name == b.Function && (f.Dst == 0 || b.Dst == 0 || f.Dst == b.Dst) }
	notCount := func(n float64) bool { return float64(uint32(n)) != n }
	switch {
	case b.Dst > arch.BF16:
		return unknownDst
	case b.Function != "" && !slices.ContainsFunc(k.Functions, named):
		return fmt.Sprintf("names %s, which is not among the kernel's Functions for that Dst", b.Function)
	case !(b.WormholeB0 >= 0 && b.Blackhole >= 0 && b.WormholeB0+b.Blackhole > 0):
		return "caps nothing: set WormholeB0, Blackhole or both to a positive number"
	case len(b.At) > 0 && k.Shape() != ulp.WithScalar && k.Shape() != ulp.WithCount:
		return "has values At, but the kernel takes no run-time scalar"
	case k.Shape() == ulp.WithCount && slices.ContainsFunc(b.At, notCount):
		return "has a value At that is not an unsigned 32-bit integer"
	}
	return ""
}
