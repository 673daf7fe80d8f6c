package change

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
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

	shape ulp.Shape
}

// An Example is one input and the two results.
type Example struct {
	X      ulp.Bits `json:"x"`
	Y      ulp.Bits `json:"y"` // a count is its integer
	First  ulp.Bits `json:"first"`
	Second ulp.Bits `json:"second"`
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
	c := Comparison{Routine: routine, Exhaustive: trial.Exhaustive, shape: trial.Shape}
	if len(first.Results) != len(second.Results) {
		return c
	}
	widest := int64(-1)
	for _, call := range trial.Calls {
		for lane, x := range call.X {
			a, b := ulp.Bits(first.Results[c.Inputs]), ulp.Bits(second.Results[c.Inputs])
			if c.Inputs++; a == b {
				continue
			}
			gap := distance(a, b)
			if gap == 0 {
				c.Encodings++
			} else {
				c.Values++
			}
			if gap > widest {
				widest, c.Widest = gap, &Example{X: ulp.Bits(x), First: a, Second: b}
				if len(call.Y) > 0 {
					c.Widest.Y = ulp.Bits(call.Y[min(lane, len(call.Y)-1)])
				}
			}
		}
	}
	return c
}

// distance counts the fp32 numbers from a to b. All NaNs are one number, far from the others.
func distance(a, b ulp.Bits) int64 {
	rank := func(bits ulp.Bits) int64 {
		magnitude := int64(bits & math.MaxInt32)
		switch {
		case math.IsNaN(bits.Float()):
			return 1 << 40
		case bits > math.MaxInt32:
			return -magnitude
		}
		return magnitude
	}
	return max(rank(a)-rank(b), rank(b)-rank(a))
}
