package pow

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A box is the pairs of one cell of x and one of y, in one body. For each box the proof shows that the result
// is the special value that is called for, or else the exponential's result with the right sign.
type box struct {
	*Proof
	body    *body
	xIndex  int
	x, y    cell
	scope   *Scope
	sign    uint32 // of the result
	product *product
	needs   *needs
}

// needs is what the boxes of one body ask of its exponential. Errors are absolute, in t.
type needs struct {
	argumentError float64
	worst         box     // where it is largest
	logError      float64 // the logarithm's share of it
	tail          float64 // the largest magnitude
	smallError    float64 // argumentError where |t| < largeT
	flushError    float64 // argumentError where the result may flush
	// By cell of x, where |t| >= largeT: argumentError, and the most that is not the logarithm's.
	largeError, largeRest []float64
}

// The analysis divides |t| at these values. The third lies just beyond overflow.
const (
	largeT  = 64
	edgeT   = 120
	beyondT = 128.01
	// From farT on, sets of words are precise enough to show that the result saturates.
	farT = 150
)

func (b *box) survey() *survey { return &b.body.log.surveys[b.xIndex] }

// checkBoxes goes through every box in which the body may run.
func (p *Proof) checkBoxes(ctx context.Context, body *body) (*needs, error) {
	n := &needs{largeError: make([]float64, len(p.xCells)), largeRest: make([]float64, len(p.xCells))}
	b := &box{Proof: p, body: body, scope: NewScope(p.program), product: new(product), needs: n}
	bases := p.bases(body.log)
	for yIndex, yScope := range p.scopes(p.y, p.yCells) {
		if p.done.Add(uint64(len(p.xCells))); p.exhausted[yIndex] || ctx.Err() != nil {
			continue
		}
		for _, x := range bases {
			b.xIndex, b.x, b.y = x.index, p.xCells[x.index], p.yCells[yIndex]
			b.scope.Outer[p.x.Aux], b.scope.Outer[p.y.Aux] = x.scope, yScope
			if b.scope.Forget(); b.scope.Of(body.Chosen).Is(0) {
				continue
			}
			if err := b.check(); err != nil {
				return nil, &boxError{b.x, b.y, err}
			}
		}
	}
	return n, ctx.Err()
}

// A base is a cell of x, with a scope that knows its words and its logarithm's.
type base struct {
	index int
	scope *Scope
}

// bases lists a cell once for each sign and class that hi has there, lest the products
// of both signs be taken for one range. The logarithm of a NaN, say, may be anything.
func (p *Proof) bases(log *logarithm) (bases []base) {
	for i, x := range p.xCells {
		var hi, lo Set
		if log != nil {
			hi, lo = log.surveys[i].sets(x)
		}
		if hi == (Set{}) { // the logarithm was not run here
			bases = append(bases, base{i, p.scope(p.x, x)})
		}
		for piece := range hi.Pieces() {
			scope := p.scope(p.x, x)
			if scope.Assume(log.hi, SetFrom(piece)); log.lo.Op != ir.Const {
				scope.Assume(log.lo, lo)
			}
			bases = append(bases, base{i, scope})
		}
	}
	return bases
}

// scope returns a scope in which an input holds the words of a cell.
func (p *Proof) scope(input *Node, c cell) *Scope {
	scope := NewScope(p.program)
	scope.Assume(input, SetFrom(c.Piece))
	return scope
}

func (p *Proof) scopes(input *Node, cells []cell) (scopes []*Scope) {
	for _, c := range cells {
		scopes = append(scopes, p.scope(input, c))
	}
	return scopes
}

type boxError struct {
	x, y cell
	err  error
}

func (e *boxError) Error() string {
	return fmt.Sprintf("for the base from %v to %v and the exponent from %v to %v, %v",
		ulp.Bits(e.x.Lo), ulp.Bits(e.x.Hi), ulp.Bits(e.y.Lo), ulp.Bits(e.y.Hi), e.err)
}

func (b *box) check() error {
	// One pair shows the sign of all, and the special value if there is one.
	var exact [1]float64
	ulp.Pow.Exact([]uint32{b.x.Lo}, []uint32{b.y.Lo}, exact[:])
	want := uint32(ulp.BitsOf(exact[0]))
	b.sign = want & Sign
	if !b.x.ordinary || !b.y.ordinary || math.IsNaN(exact[0]) {
		return b.expectEverywhere(want)
	}
	if b.body.log == nil || !b.survey().Measured || b.survey().Others[0] != nil {
		return errors.New("the result does not come from a finite logarithm")
	}
	least, most := b.x.least*b.y.least*(1-referenceError), b.x.most*b.y.most*(1+referenceError)
	if least >= farT {
		return b.expectEverywhere(b.saturated())
	}
	for _, end := range []float64{largeT, edgeT, beyondT, math.Inf(1)} {
		if least <= min(end, most) {
			if err := b.checkSpan(least, min(end, most)); err != nil {
				return err
			}
			least = end
		}
	}
	return nil
}

// saturated returns the result for a |t| beyond the format's range.
func (b *box) saturated() uint32 {
	if b.x.sign == b.y.sign {
		return b.sign | Infinity
	}
	return b.sign
}

// expectEverywhere shows that the result is one word, or any NaN, without the analysis of the product.
func (b *box) expectEverywhere(want uint32) error {
	if b.body.log == nil {
		return b.expect(want)
	}
	b.scope.Forget()
	for _, piece := range b.body.divide(b.scope.Of(b.body.argument)) {
		b.assume(piece, nil)
		if err := b.expect(want); err != nil {
			return err
		}
	}
	return nil
}

// assume starts anew, with the exponential's argument in a piece.
func (b *box) assume(argument Piece, tail *Set) {
	b.scope.Forget()
	b.scope.Assume(b.body.argument, SetFrom(argument))
	if b.body.tail == nil {
		b.scope.Assume(b.body.power, b.body.tabulated(argument, b.claim.Routine.Program.Dst.Mask()))
	} else if tail != nil {
		b.scope.Assume(b.body.tail, *tail)
	}
}

func (b *box) expect(want uint32) error {
	got := b.scope.Of(b.body.Result)
	stored := Apply(b.program.Chip, ir.And, 0, got, &b.storedBits)
	if stored.Is(want) || ClassOf(want) == NaN && stored.Only(NaN) {
		return nil
	}
	return fmt.Errorf("the result should be %v, and may be %v", ulp.Bits(want), stored)
}

// checkSpan takes the pairs whose |t| lies from least to most.
func (b *box) checkSpan(least, most float64) error {
	b.scope.Forget()
	if b.scope.Source(b.body.argument) != b.body.shifted {
		return errors.New("the exponential may not be given the product")
	}
	p := b.product
	p.begin(b, least, most)
	shifted := p.float(b.body.shifted).Form
	var tail Form
	if b.body.tail != nil {
		tail = p.float(b.body.tail).Form
	}
	gap := p.t.Plus(-1, shifted).Plus(1, Exactly(b.body.shifter)) // from the rounded t to the true one
	argumentError := gap.Plus(-1, tail).Size()
	if p.err != nil {
		return p.err
	} else if !(argumentError+gap.Size() < 1) {
		return errors.New("the product may be far from y * log2 |x|")
	}
	var shifteds, tails Set
	shifteds.AddBetween(shifted.Range())
	tails.AddBetween(tail.Range())
	gapLo, gapHi := gap.Range()
	for _, piece := range b.body.divide(&shifteds) {
		first, last := ValueOf(piece.Lo)-b.body.shifter, ValueOf(piece.Hi)-b.body.shifter
		b.assume(piece, &tails)
		var err error
		switch rising := b.x.sign == b.y.sign; {
		case least < beyondT && (b.body.tail == nil || min(first, last) >= leastPower && max(first, last) < overflowPower):
			b.needs.add(b, least, most, argumentError, tail.Size())
			err = b.expectPower()
		case least >= beyondT, rising && first >= overflowPower && gapLo >= 0, !rising && max(first, last) < leastPower && gapHi <= 0:
			err = b.expect(b.saturated())
		default:
			err = errors.New("rounding t may make a normal result overflow or flush")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// expectPower shows that the result is the exponential's, which is positive, with the right sign.
func (b *box) expectPower() error {
	n, sign := b.scope.Source(b.body.Result), uint32(0)
	switch {
	case n.Op == ir.CopySign:
		if hull := b.scope.Of(n.Args[1]).Hull(); (hull.Lo^hull.Hi)&Sign == 0 {
			n, sign = n.Args[0], hull.Lo&Sign
		}
	case n.Op == ir.Or && b.scope.Of(n.Args[0]).Is(Sign):
		n, sign = n.Args[1], Sign
	case n.Op == ir.Or && b.scope.Of(n.Args[1]).Is(Sign):
		n, sign = n.Args[0], Sign
	}
	if b.scope.Source(n) != b.body.power || sign != b.sign {
		return errors.New("the result may not be the exponential's, with the sign that it should have")
	}
	return nil
}

func (n *needs) add(b *box, least, most, argumentError, tail float64) {
	if n.tail = max(n.tail, tail); argumentError > n.argumentError {
		n.argumentError, n.logError, n.worst = argumentError, b.product.logError, *b
	}
	if least < largeT {
		n.smallError = max(n.smallError, argumentError)
	} else {
		n.largeError[b.xIndex] = max(n.largeError[b.xIndex], argumentError)
		n.largeRest[b.xIndex] = max(n.largeRest[b.xIndex], Up(argumentError-b.product.logError))
	}
	if most > edgeT && b.x.sign != b.y.sign {
		n.flushError = max(n.flushError, argumentError)
	}
}
