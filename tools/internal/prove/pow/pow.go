// Package pow proves a bound on x^y for all 2^64 pairs, from the instructions of a routine that computes it
// as 2^t with t = y * log2 |x|. docs/proving.md gives the argument. In short:
//
//  1. The logarithm's instructions run on every x (logarithm.go).
//  2. The pairs are divided into boxes (cells.go). On each, sets of words show that the special cases and
//     thresholds are right (boxes.go), and affine arithmetic bounds the error in t (product.go).
//  3. The exponential's error is bounded for every argument (exponential.go, or table.go for bf16).
//  4. The errors are added (join.go), and a search finds a pair that comes near the sum (pairs.go).
//
// Its tools know nothing of pow: a graph of the instructions (graph.go, lift.go and runner.go),
// affine arithmetic (affine.go), and sets of words (sets.go).
package pow

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// ErrNotApplicable says that a claim is no bound in ULPs on a pow that is computed in this way.
var ErrNotApplicable = errors.New("the proof by stages does not apply")

// A Proof is the work on one claim.
type Proof struct {
	claim      contract.Claim
	program    *Program
	x, y       *Node // the base and the exponent
	storedBits Set   // the mask of Dst's format

	xRange, yRange ulp.Range
	xCells, yCells []cell
	bodies         []*body
	logarithms     []*logarithm
	// A cell of one y that has a body of its own, such as 0.5, is tried on every x.
	exhausted []bool
	shortcuts parts.Sweep

	done *atomic.Uint64 // counts the boxes
}

// Plan lists the long parts of a claim's proof.
func Plan(list *parts.List, c contract.Claim) (*Proof, error) {
	subject, bound := c.Subject(), c.Bound
	base := slices.Index([]ulp.Reference{ulp.Pow, ulp.RPow}, subject.Reference)
	if base < 0 || !slices.Equal(subject.Numbers(), []ir.Number{ir.Real, ir.Real}) || subject.Signature.Result != ir.Real ||
		bound.MaxULP == 0 || bound.MaxAbs+bound.MaxRel > 0 || bound.CorrectlyRounded || bound.Monotonic != 0 {
		return nil, ErrNotApplicable
	}
	program, err := Lift(c.Routine.Routine)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrNotApplicable, err)
	}
	if err := NewRunner(program.Chip, arch.Lanes, program.Nodes...).try(nil, nil); err != nil {
		return nil, err
	}
	p := &Proof{claim: c, program: program, x: program.Input(base), y: program.Input(1 - base), storedBits: SetOf(subject.Dst.Mask())}
	p.xRange, p.yRange = rangeOf(bound, subject, base), rangeOf(bound, subject, 1-base)
	p.xCells, p.yCells = baseCells(subject.Format(base), p.xRange), exponentCells(p.yRange)
	for _, b := range program.Bodies {
		p.bodies = append(p.bodies, &body{Body: b})
		if err := p.findStages(p.bodies[len(p.bodies)-1]); err != nil {
			return nil, fmt.Errorf("%v%w", p.bodies[len(p.bodies)-1], err)
		}
	}
	if len(p.logarithms) == 0 {
		return nil, ErrNotApplicable
	}
	return p, p.plan(list)
}

// rangeOf returns the values that the claim covers. A range of one value stands for the nearest number of the format.
func rangeOf(bound ulp.Bound, subject sweep.Subject, input int) ulp.Range {
	r := [...]ulp.Range{bound.X, bound.Y}[input]
	if r.Lo == r.Hi && r.Lo != 0 {
		return ulp.At(ulp.Round(r.Lo, subject.Format(input)).Float())
	}
	return r
}

// xStep is the distance between the words of neighbouring x.
func (p *Proof) xStep() uint32 { return p.xCells[0].Zeros + 1 }

func (p *Proof) plan(list *parts.List) error {
	p.exhausted = make([]bool, len(p.yCells))
	xScopes, yScopes := p.scopes(p.x, p.xCells), p.scopes(p.y, p.yCells)
	p.bodies = slices.DeleteFunc(p.bodies, func(b *body) bool {
		return !slices.ContainsFunc(xScopes, b.mayRun) || !slices.ContainsFunc(yScopes, b.mayRun)
	})
	for _, b := range p.bodies {
		if b.log == nil {
			if err := p.planShortcuts(list, b, yScopes); err != nil {
				return err
			}
			continue
		}
		for i, scope := range xScopes {
			b.log.needed[i] = b.log.needed[i] || b.mayRun(scope)
		}
		if b.tail == nil {
			p.planTable(list, b)
		}
	}
	for _, log := range p.logarithms {
		if slices.Contains(log.needed, true) {
			p.planSurvey(list, log)
		}
	}
	return nil
}

func (b *body) mayRun(scope *Scope) bool { return !scope.Of(b.Chosen).Is(0) }

func (p *Proof) planShortcuts(list *parts.List, b *body, yScopes []*Scope) error {
	for i, y := range p.yCells {
		if !y.ordinary || y.Lo != y.Hi || p.exhausted[i] || yScopes[i].Of(b.Chosen).Has(0) {
			continue
		}
		domain := p.claim.Bound.Domain()
		*domain.Of(int(p.y.Aux)) = ulp.Only(ValueOf(y.Lo))
		shortcut, err := list.Exhaust(p.claim, domain)
		if err != nil {
			return err
		}
		p.exhausted[i], p.shortcuts = true, append(p.shortcuts, shortcut...)
	}
	return nil
}
