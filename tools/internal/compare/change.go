// Package compare runs two routines on the same inputs, and says where their results differ.
//
// For sfpugen parity they are a [Pair]: two kernels, or one with and without a rounding point.
// For sfpugen diff they are a routine in the work tree and at a [Revision], which is another program. That is sent
// [Trials], adds inputs that are aimed from its own kernels, and answers with a [Snapshot].
package compare

import (
	"context"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// A Change is the difference between a revision and the work tree.
type Change struct {
	Version  int             `json:"version"`
	Revision string          `json:"revision"`
	Commit   string          `json:"commit"`
	Before   measure.Summary `json:"before"`
	After    measure.Summary `json:"after"`
	// Broken lists the promises that the work tree does not keep, as far as the report's quick sweep shows.
	Broken []string `json:"broken_contracts"`
	// Symbols lists what a caller of the earlier headers no longer finds as it was.
	Symbols []SymbolChange `json:"symbols"`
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
	measure.Routine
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

// Since compares kernels in some formats, on so many inputs for each routine, with the revision that earlier questions.
func Since(ctx context.Context, kernels []*compile.Kernel, formats []arch.Format, samples uint64, earlier func(Trials) (*Snapshot, error)) (*Change, error) {
	routines := compile.Routines(compile.InFormats(kernels, formats))
	trials := newTrials(routines, samples)
	if err := trials.aim(ctx, routines); err != nil {
		return nil, err
	}
	before, err := earlier(trials)
	if err != nil {
		return nil, err
	}
	if before.Trials != nil {
		trials = before.Trials
	}
	before.Report = measure.Summary{Costs: inFormats(before.Report.Costs, formats), Accuracies: inFormats(before.Report.Accuracies, formats)}
	after, err := take(ctx, kernels, formats, trials)
	if err != nil {
		return nil, err
	}
	for _, r := range routines {
		trials[trialOf(measure.RoutineOf(r.ID()))].signature = r.Program.Signature // which does not survive the exchange
	}
	c := &Change{
		Version: 1, Before: before.Report, After: after.Report, Broken: after.broken, Symbols: compareSymbols(before.Symbols, after.Symbols),
		Chips: betweenChips(after, trials), ChipsBefore: betweenChips(before, trials),
	}
	for _, now := range routinesOf(after) {
		for _, old := range routinesOf(before) {
			// A body that has begun, or ceased, to depend on a template parameter is compared for each value of it.
			if trialOf(old) != trialOf(now) || old.Chip != now.Chip || !ir.Variant(old.Variant).Agrees(ir.Variant(now.Variant)) {
				continue
			}
			comparison := compare(now, trials[trialOf(now)], before.Runs[old], after.Runs[now])
			if len(old.Variant) > len(now.Variant) {
				comparison.Variant = old.Variant
			}
			comparison.SameOperations = before.Runs[old].Operations == after.Runs[now].Operations && comparison.differing() == 0
			c.Bits, c.BitsChanged = append(c.Bits, comparison), c.BitsChanged || comparison.differing() > 0
		}
	}
	return c, nil
}

// inFormats narrows the earlier revision's figures. It is asked for all formats, since some releases crash when asked for one.
func inFormats[R measure.Row](rows []R, formats []arch.Format) []R {
	return slices.DeleteFunc(rows, func(row R) bool {
		return !slices.ContainsFunc(formats, func(format arch.Format) bool { return format.String() == row.Of().Dst })
	})
}

func routinesOf(s *Snapshot) []measure.Routine {
	var routines []measure.Routine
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
			both := first
			both.Chip = ""
			comparisons = append(comparisons, compare(both, trials[trialOf(first)], s.Runs[first], s.Runs[second]))
		}
	}
	return comparisons
}

func (c Comparison) differing() int { return c.Values + c.Encodings }

func compare(routine measure.Routine, trial *Trial, first, second Run) Comparison {
	c := Comparison{Routine: routine, Exhaustive: trial.Exhaustive, signature: trial.signature}
	if first.Results == nil || len(first.Results) != len(second.Results) {
		return c
	}
	widest := int64(-1)
	for _, call := range trial.Calls {
		from := c.Inputs
		c.Inputs += len(call.X)
		for m := range ulp.Mismatches(c.signature.Result, call.batch(), first.Results[from:c.Inputs], second.Results[from:]) {
			if m.Distance == 0 {
				c.Encodings++
			} else {
				c.Values++
			}
			if m.Distance > widest {
				widest, c.Widest = m.Distance, &Example{ulp.Bits(m.Input[0]), ulp.Bits(m.Input[1]), ulp.Bits(m.First), ulp.Bits(m.Second), m.Input}
			}
		}
	}
	return c
}
