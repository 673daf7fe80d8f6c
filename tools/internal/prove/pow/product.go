package pow

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// A product is the second stage, analysed on the pairs of one box whose |t| lies in a span.
//
// Each of its instructions multiplies a piece of y by hi or by lo. Such a product is a sum of
// a few unknowns: t itself, y times the logarithm's error, y*lo, and shares of those. So every
// instruction is linear in them, and affine arithmetic loses nothing.
type product struct {
	*box
	space    Space
	t        Form
	logError float64 // the most that the logarithm's error adds to t
	shares   []share
	nodes    []*Node
	floats   []Float
	err      error
}

// A share is y itself, or what one instruction takes off y, times hi + lo and times lo.
type share struct {
	node       *Node
	whole, low Form
}

// A factor is a sum of shares of y, with at most width significant bits.
type factor struct {
	of    [maxShares]float64
	width int
}

const maxShares = 4

var justY = [maxShares]float64{1}

// begin starts the analysis for |t| from least to most.
func (p *product) begin(b *box, least, most float64) {
	*p = product{box: b, shares: p.shares[:0], nodes: p.nodes[:0], floats: p.floats[:0]}
	s, sign := b.survey(), b.x.sign*b.y.sign
	p.logError = Up(min(most*s.RelError, b.y.most*s.AbsError))
	low := Up(min(most*s.RelLow, b.y.most*s.AbsLow))
	p.t = p.space.Between(sign*least, sign*most)
	p.shares = append(p.shares, share{whole: p.space.Blur(p.t, p.logError), low: p.space.Between(-low, low)})
}

func (p *product) refuse() {
	p.err = errors.New("the product of y and the logarithm has an instruction that the analysis does not know")
}

// float returns what a node of the stage holds.
func (p *product) float(n *Node) (f Float) {
	if i := slices.Index(p.nodes, n); i >= 0 {
		return p.floats[i]
	}
	switch ofY, ofX := p.factors(n); {
	case n.Op == ir.Const && ClassOf(n.Aux) < Infinite:
		return Known(ValueOf(n.Aux))
	case n.Op == ir.Neg:
		return p.float(n.Args[0]).Negated()
	case ofY != nil:
		f = p.space.Mad(p.program.Chip, p.times(p.factor(ofY), ofX), p.float(n.Args[2]))
	case n.Op == ir.Mad:
		f = p.space.Mad(p.program.Chip, Multiply(p.float(n.Args[0]), p.float(n.Args[1])), p.float(n.Args[2]))
	default:
		p.refuse()
	}
	p.nodes, p.floats = append(p.nodes, n), append(p.floats, f)
	return f
}

// times returns the exact product of a factor and a part of the logarithm.
func (p *product) times(y factor, part *Node) ExactProduct {
	sign := 1.0
	for ; part.Op == ir.Neg; part = part.Args[0] {
		sign = -sign
	}
	s, part := p.survey(), p.scope.Source(part)
	isHi, width, size := part == p.body.log.hi, 24, s.AbsLow
	if isHi {
		width, size = 24-bits.TrailingZeros32(s.HiBits|leastNormal), Up(p.x.most+s.AbsLow+s.AbsError)
	} else if part != p.body.log.lo {
		p.refuse()
	}
	var sum Form
	for i := range p.shares {
		if k, share := sign*y.of[i], &p.shares[i]; k != 0 && isHi {
			sum = sum.Plus(k, share.whole).Plus(-k, share.low)
		} else if k != 0 {
			sum = sum.Plus(k, share.low)
		}
	}
	// A piece of y, or a part, may be subnormal and count as zero.
	sum = sum.Widen(0x1p-126 * (size + p.y.most))
	least, most := sum.Sizes()
	return ExactProduct{
		Form:  sum,
		Scale: min(Binade(most), Binade(p.y.most)*Binade(size)),
		// The factors' binades multiply to more than a quarter of the product.
		Quantum: math.Ldexp(Binade(least), -1-(y.width-1)-(width-1)),
	}
}

// factor describes a node that depends on y alone. No factor exceeds y in magnitude.
func (p *product) factor(n *Node) factor {
	n = p.scope.Source(n)
	if n == p.Proof.y {
		return factor{justY, 24 - bits.TrailingZeros32(^p.y.Zeros|leastNormal)}
	}
	var f factor
	if len(n.Args) > 0 {
		f = p.factor(n.Args[0])
	}
	operand, isY := p.constant(n, 1), f.of == justY
	switch kept := bits.LeadingZeros32(^operand); {
	case n.Op == ir.Neg:
		return factor{negated(f.of), f.width}
	case n.Op == ir.And && isY && kept >= 9 && operand<<kept == 0:
		return p.less(n, 0, math.Ldexp(1, 9-kept), min(f.width, kept-8))
	case n.Op == ir.IAdd && isY && operand != 0 && -operand < 1<<12:
		// Each step down is at least 2^-24 of y.
		return p.less(n, float64(-operand)*0x1p-24, float64(-operand)*0x1p-23, 24)
	case n.Op == ir.Mad && isY && n.Args[2] == n.Args[0] && -0x1p-12 < ValueOf(operand) && ValueOf(operand) < -0x1p-22:
		// Rounding moves the sum by less than 2^-23 of y's binade.
		return p.less(n, -ValueOf(operand)-0x1p-23, -2*ValueOf(operand)+0x1p-23, 24)
	case n.Op == ir.Mad && operand == Sign|one && p.factor(n.Args[2]).of == justY:
		if isY {
			return factor{width: 1}
		}
		// y less its own leading bits is exact.
		if head := p.scope.Source(n.Args[0]); head.Op == ir.And {
			rest := negated(f.of)
			rest[0]++
			return factor{rest, 24 - f.width}
		}
	}
	p.refuse()
	return factor{}
}

// constant returns the bits of a node's constant argument, or 0.
func (p *product) constant(n *Node, arg int) uint32 {
	if arg < len(n.Args) && n.Args[arg].Op == ir.Const {
		return n.Args[arg].Aux
	}
	return 0
}

func negated(of [maxShares]float64) [maxShares]float64 {
	for i := range of {
		of[i] = -of[i]
	}
	return of
}

// less returns the factor of a node that takes something off y: at least least times y, and at most most times y's binade.
func (p *product) less(n *Node, least, most float64, width int) factor {
	i := slices.IndexFunc(p.shares, func(s share) bool { return s.node == n })
	if i < 0 {
		s, taken := p.survey(), most*Binade(p.y.most)
		lo, hi := p.shares[0].whole.Range()
		limit := Up(taken * (p.x.most + s.AbsError))
		whole := p.space.Between(max(min(lo*least, lo*most), -limit), min(max(hi*least, hi*most), limit))
		low := min(most*p.shares[0].low.Size(), taken*s.AbsLow)
		i, p.shares = len(p.shares), append(p.shares, share{n, whole.Widen(referenceError * limit), p.space.Between(-low, low)})
	}
	f := factor{justY, width}
	if i >= maxShares {
		p.refuse()
		return f
	}
	f.of[i] = -1
	return f
}
