package change

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

// A Change is the difference between a revision and the work tree.
type Change struct {
	Revision string        `json:"revision"`
	Commit   string        `json:"commit"`
	Before   report.Report `json:"before"`
	After    report.Report `json:"after"`
	// BitsChanged says that some input gives another result.
	BitsChanged bool `json:"bits_changed"`
	// Bits compares the revision with the work tree, for each routine that both have.
	Bits []Comparison `json:"bits"`
	// Chips compares Wormhole with Blackhole in the work tree, and ChipsBefore at the revision.
	Chips       []Comparison `json:"chips"`
	ChipsBefore []Comparison `json:"chips_before"`
}

// A Comparison is of two runs of one trial.
type Comparison struct {
	report.Routine
	Inputs     int  `json:"inputs"`
	Exhaustive bool `json:"exhaustive"`
	// SameOperations says that the IR is the same, so that no input can differ.
	SameOperations bool `json:"same_operations"`
	// Values counts the results that differ as numbers. Encodings counts those that are both NaN, or both zero, in other bits.
	Values    int `json:"values"`
	Encodings int `json:"encodings"`
	// Widest is the input on which the two lie furthest apart.
	Widest *Example `json:"widest,omitempty"`

	signature ir.Signature
}

// An Example is one input and the two results.
type Example struct {
	X      ulp.Bits `json:"x"`
	Y      ulp.Bits `json:"y"` // a count is its integer
	First  ulp.Bits `json:"first"`
	Second ulp.Bits `json:"second"`

	input ulp.Point
}

// New compares two snapshots of the same trials.
func New(before, after *Snapshot, trials Trials) *Change {
	c := &Change{Before: before.Report, After: after.Report, Chips: betweenChips(after, trials), ChipsBefore: betweenChips(before, trials)}
	for _, routine := range routinesOf(after) {
		if old, ok := before.Runs[routine]; ok {
			comparison := compare(routine, trials[anyChip(routine)], old, after.Runs[routine])
			comparison.SameOperations = old.Operations == after.Runs[routine].Operations && comparison.differing() == 0
			c.Bits, c.BitsChanged = append(c.Bits, comparison), c.BitsChanged || comparison.differing() > 0
		}
	}
	return c
}

func routinesOf(s *Snapshot) []report.Routine {
	var routines []report.Routine
	for _, cost := range s.Report.Costs {
		routines = append(routines, cost.Routine)
	}
	return slices.Compact(routines)
}

func betweenChips(s *Snapshot, trials Trials) (comparisons []Comparison) {
	for _, first := range routinesOf(s) {
		second := first
		second.Chip = arch.Blackhole.Name
		if first.Chip == arch.WormholeB0.Name && s.Runs[second].Results != nil {
			comparisons = append(comparisons, compare(anyChip(first), trials[anyChip(first)], s.Runs[first], s.Runs[second]))
		}
	}
	return comparisons
}

func (c Comparison) differing() int { return c.Values + c.Encodings }

func compare(routine report.Routine, trial Trial, first, second Run) Comparison {
	c := Comparison{Routine: routine, Exhaustive: trial.Exhaustive, signature: trial.signature}
	if len(first.Results) != len(second.Results) {
		return c
	}
	widest := int64(-1)
	for _, call := range trial.Calls {
		for m := range ulp.Mismatches(c.signature.Result, call.batch(), first.Results[c.Inputs:][:len(call.X)], second.Results[c.Inputs:]) {
			if m.Distance == 0 {
				c.Encodings++
			} else {
				c.Values++
			}
			if m.Distance > widest {
				widest, c.Widest = m.Distance, &Example{ulp.Bits(m.Input[0]), ulp.Bits(m.Input[1]), ulp.Bits(m.First), ulp.Bits(m.Second), m.Input}
			}
		}
		c.Inputs += len(call.X)
	}
	return c
}
