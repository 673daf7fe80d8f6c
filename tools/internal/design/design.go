// Package design searches for the fastest kernel that computes a formula within a bound, and writes it as Go.
//
// A bf16 function has only 65,536 inputs, so the search measures where a person would reason:
//
//  1. goal.go turns the bound into a range of right results for each input.
//  2. fold.go and traits.go probe the formula for symmetry, roots, singular points and tails.
//  3. forms.go and periodic.go list methods that those suggest, each with one curve left open, and screen.go fits them all roughly.
//  4. tune.go fits the best to each input's range, on the chips' own arithmetic. chainsearch.go shortens their curves.
//  5. edges.go finds where a method is still wrong, and the cheapest tests that put that right.
//  6. judge.go has the scheduler price the finalists, and holds the winner to its contract as sfpugen check would.
//
// compose.go also tries the formula as it is written, which is all that fp32 gets, and split.go joins several methods.
// Every search ends after a count of steps, never a time.
package design

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Request asks for a kernel.
type Request struct {
	Name, Formula string
	Dst           arch.Format
	Chips         []*arch.Chip
	MaxULP        float64
	X, Y          ulp.Range
	// Finite gives up NaN, infinite inputs, the sign of zero, and inputs at which the formula has no value.
	Finite bool
	// Trade asks for designs at some looser bounds too. They are sought anyway if there is none at MaxULP.
	Trade bool
	// Progress, if set, is told how the search goes.
	Progress func(line string)
}

// A Design is a kernel that has been scheduled and measured.
type Design struct {
	Kernel *dsl.Kernel
	Method string
	Bound  float64
	// Cycles are vector cycles per row, in the order of the request's chips.
	Cycles []float64
	// MaxULP is the largest error on any chip, Worst says where, and Coverage whether on all inputs or a sample.
	MaxULP          float64
	Worst, Coverage string
	// Caveats say how the contract's reference differs from the formula.
	Caveats []string
	// Breach says how the design breaks its bound, if it does.
	Breach string

	problem *problem
	program *program
	broken  uint64
}

// An Answer holds the design that was asked for, or nil. Trade starts with it, and goes on with quicker ones at looser bounds.
type Answer struct {
	Design *Design
	Trade  []*Design
}

// ErrRequest marks a request that makes no sense, and ErrNoDesign one that the search could not meet.
var (
	ErrRequest  = errors.New("cannot design")
	ErrNoDesign = errors.New("no design")
)

const mostULP = 1 << 20

var kernelName = regexp.MustCompile(`^[A-Za-z]\w{0,63}$`)

func (q Request) check() (*problem, error) {
	switch {
	case !kernelName.MatchString(q.Name):
		return nil, fmt.Errorf("the name %q must be up to 64 ASCII letters, digits and underscores, and start with a letter", q.Name)
	case !(q.MaxULP >= 0.5 && q.MaxULP <= mostULP):
		return nil, fmt.Errorf("the bound must be from 0.5 ULP, which rounding alone costs, to %d, and not %v", mostULP, q.MaxULP)
	}
	if _, err := compile.Entry(dsl.Define(dsl.Kernel{Name: q.Name, Body: dsl.Abs}), dsl.Target{Chip: q.Chips[0], Dst: q.Dst}, throwaway); err != nil {
		return nil, fmt.Errorf("%s cannot name a kernel in C++: choose another name", q.Name)
	}
	p, err := q.read()
	if err == nil && p.formula.Inputs() == 1 && !q.Y.All() {
		return nil, errors.New("-y limits an operand that the formula does not have")
	} else if err == nil && len(p.bounds(q.MaxULP)) > mostRanges {
		return nil, fmt.Errorf("the formula's domain falls into more than %d intervals: limit it with -x", mostRanges)
	}
	return p, err
}

// looser lists the bounds of the trade.
func (q Request) looser() []float64 {
	if q.Dst == dsl.FP32 {
		return []float64{4 * q.MaxULP, 32 * q.MaxULP, max(4096, 256*q.MaxULP)}
	}
	bounds := slices.DeleteFunc([]float64{0.6, 1, 2, 4, 16}, func(b float64) bool { return b < 1.1*q.MaxULP })
	return bounds[:min(len(bounds), 3)]
}

// Search designs a kernel. With ErrNoDesign, the answer still has the trade that was found.
func Search(ctx context.Context, q Request) (Answer, error) {
	p, err := q.check()
	if err != nil {
		return Answer{}, fmt.Errorf("%w %s: %w", ErrRequest, q.Name, err)
	}
	say := func(format string, args ...any) {
		if q.Progress != nil {
			q.Progress(fmt.Sprintf(format, args...))
		}
	}
	say("searching at %v ULP", q.MaxULP)
	asked := p.design(ctx, q.MaxULP, thorough, say)
	holds := asked != nil && asked.Breach == ""
	var others []*Design
	if bounds := q.looser(); q.Trade || !holds {
		say("searching briefly at %v ULP", bounds)
		others = make([]*Design, len(bounds))
		var running sync.WaitGroup
		for i, bound := range bounds {
			running.Go(func() { others[i] = p.design(ctx, bound, brief, func(string, ...any) {}) })
		}
		running.Wait()
	}
	if ctx.Err() != nil {
		return Answer{}, ctx.Err()
	}
	var a Answer
	least := math.Inf(1)
	for _, d := range append([]*Design{asked}, others...) {
		if d != nil && d.Breach == "" && d.meanCycles() < least {
			a.Trade, least = append(a.Trade, d), d.meanCycles()
		}
	}
	if holds {
		a.Design = asked
		return a, nil
	}
	return a, fmt.Errorf("%w holds %v ULP for %s: %s", ErrNoDesign, q.MaxULP, p.formula.Text(), p.nearest(asked, a.Trade))
}

func (d *Design) meanCycles() (mean float64) {
	for _, cycles := range d.Cycles {
		mean += cycles / float64(len(d.Cycles))
	}
	return mean
}

// nearest says how near a failed search came.
func (p *problem) nearest(failed *Design, trade []*Design) string {
	c := composer{bits: roughBits}
	switch c.value(p.formula, inputX, inputY); {
	case trade != nil && failed != nil:
		const both = "the nearest has %s%s. The tightest that holds everywhere has an error of %.3f ULP, where %s"
		return fmt.Sprintf(both, failed.Breach, p.rightOn(failed), trade[0].MaxULP, trade[0].Worst)
	case trade != nil:
		return fmt.Sprintf("the nearest has an error of %.3f ULP, where %s. Loosen -ulp, or limit -x", trade[0].MaxULP, trade[0].Worst)
	case failed != nil:
		return fmt.Sprintf("the nearest has %s%s", failed.Breach, p.rightOn(failed))
	case c.missing != "":
		return fmt.Sprintf("there is no piece for %s, and no fitted form came near. Limit -x", c.missing)
	}
	return "no method that came near fits the chip's eight registers. Simplify the formula, or limit -x"
}
