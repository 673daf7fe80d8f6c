package pow

import (
	"math"
	"math/bits"

	"github.com/sfpugen/sfpugen/arch"
)

// A Float is an fp32 in a register.
type Float struct {
	Form
	// Quantum is a power of two of which it is known to be a multiple. It is 0 if none is known, and infinite for zero.
	Quantum float64
	known   bool // it is exactly its form's middle
}

// Known returns a constant, which fp32 must hold.
func Known(v float64) Float {
	if v == 0 {
		return Float{Quantum: math.Inf(1), known: true}
	}
	spare := bits.TrailingZeros64(math.Float64bits(v) | 1<<52)
	return Float{Exactly(v), math.Ldexp(Binade(v), spare-52), true}
}

// Negated returns -f.
func (f Float) Negated() Float {
	f.mid = -f.mid
	for i := range f.terms {
		f.terms[i] = -f.terms[i]
	}
	return f
}

func (f Float) isUnit() bool { return f.known && math.Abs(f.mid) == 1 }

// Binade returns the largest power of two that does not exceed |v|, or 0.
func Binade(v float64) float64 { return math.Float64frombits(math.Float64bits(v) & (0x7ff << 52)) }

// An ExactProduct is the exact product of two fp32 numbers.
type ExactProduct struct {
	Form
	Quantum float64 // as a Float's
	// Scale is at least the product of the factors' binades.
	Scale float64
	unit  bool // a factor is 1 or -1
}

// Multiply returns the exact a*b.
func Multiply(a, b Float) ExactProduct {
	p := ExactProduct{Form: a.Times(b.Form), Scale: Binade(a.Size()) * Binade(b.Size()), unit: a.isUnit() || b.isUnit()}
	if a.Quantum > 0 && b.Quantum > 0 {
		p.Quantum = a.Quantum * b.Quantum
	}
	return p
}

const (
	spacing = 0x1p-23 // of fp32 numbers, in their binade
	grid    = 0x1p-26 // the multiply-add keeps three bits more
	// flushed covers a product that is dropped for its small exponent, and a result below the normal numbers.
	flushed = 0x1p-124
	// huge is far enough from overflow. The model gives up beyond it.
	huge = 0x1p100
)

// Unrounded returns a number that gives the chip's p + c when it is rounded to nearest.
func Unrounded(chip *arch.Chip, p ExactProduct, c Float) Form {
	sum := p.Plus(1, c.Form)
	return sum.Widen(cut(chip, &p, &c, sum.Size()) + flushed)
}

// Mad returns what the chip gives for p + c.
func (s *Space) Mad(chip *arch.Chip, p ExactProduct, c Float) Float {
	sum := p.Plus(1, c.Form).Widen(flushed)
	size, quantum := sum.Size(), min(p.Quantum, c.Quantum)
	if moved := cut(chip, &p, &c, size); moved != 0 || !(size < quantum*2/spacing) {
		// A sum that passes a power of two by a quarter of the smaller spacing is rounded no worse than those below it.
		sum, quantum = s.Blur(sum, moved+spacing/2*Binade((size+moved)*(1-spacing/8))), 0
	}
	least, _ := sum.Sizes()
	return Float{Form: sum, Quantum: max(quantum, spacing*Binade(least))}
}

// cut bounds how far the chip moves a sum of the given size before it rounds.
//
// It cuts both terms to a grid that the larger exponent sets, with a sticky last bit, and adds them.
// A term that is not a multiple of the grid's step moves by less than one step. A plain addition or
// multiplication is rounded as IEEE 754 asks, since then one sticky bit stands for all that was cut.
func cut(chip *arch.Chip, p *ExactProduct, c *Float, size float64) (moved float64) {
	pLo, pHi := p.Range()
	cLo, cHi := c.Range()
	switch {
	case !(max(-pLo, pHi, -cLo, cHi) < huge):
		return math.Inf(1)
	case p.unit || c.known && c.mid == 0:
		return 0
	}
	if step := grid * max(p.Scale, Binade(max(-cLo, cHi))); step > p.Quantum {
		moved += step
	}
	if step := grid * p.Scale; step > max(c.Quantum, spacing*Binade(max(cLo, -cHi, 0))) {
		moved += step
	}
	// When the sum carries two places, which takes a larger product of the addend's sign, Wormhole drops a bit.
	if !chip.IEEESpecials && (cHi > 0 && pHi > max(cLo, 0) || cLo < 0 && pLo < min(cHi, 0)) {
		moved += min(2*grid*p.Scale, spacing/16*Binade(Up(size+moved)))
	}
	return moved
}
