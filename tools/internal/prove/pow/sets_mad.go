package pow

import (
	"math"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// mad adds what the chip's a*b + c can give.
func (s *Set) mad(chip *arch.Chip, a, b, c Piece) {
	aClass, bClass, cClass := ClassOf(a.Lo), ClassOf(b.Lo), ClassOf(c.Lo)
	productSign := (a.Lo ^ b.Lo) & Sign
	zeroFactor := min(aClass, bClass) <= Subnormal
	switch {
	case a.single() && b.single() && c.single():
		s.Add(constant(interp.Mad(chip, a.Lo, b.Lo, c.Lo)))
	case max(aClass, bClass, cClass) == NaN, zeroFactor && max(aClass, bClass) == Infinite:
		s.addNaN(chip)
	case zeroFactor && cClass <= Subnormal:
		s.Add(constant(interp.Mad(chip, a.Lo, b.Lo, c.Lo)))
	case zeroFactor:
		s.Add(c)
	default:
		// A product is infinite if its factors' exponents say so, whatever the addend might cancel.
		infinite := max(aClass, bClass) == Infinite
		overflows := infinite || a.Hi>>23&0xff+b.Hi>>23&0xff >= 255+127
		if cClass == Infinite && overflows && c.Lo&Sign != productSign {
			s.addNaN(chip)
		}
		switch {
		case cClass == Infinite:
			s.Add(c)
		case overflows:
			s.Add(constant(productSign | Infinity))
		}
		if cClass != Infinite && !infinite {
			s.finiteMad(chip, a, b, c)
		}
	}
}

func (s *Set) addNaN(chip *arch.Chip) {
	if chip.IEEESpecials {
		s.Add(constant(interp.Mad(chip, Infinity, 0, 0)))
		return
	}
	s.Add(Piece{Lo: Infinity + 1, Hi: magnitude})
	s.Add(Piece{Lo: Sign + Infinity + 1, Hi: all})
}

// ValueOf returns the number that arithmetic takes a word for: a subnormal counts as zero.
func ValueOf(word uint32) float64 {
	if word&Infinity == 0 {
		word &= Sign
	}
	return float64(math.Float32frombits(word))
}

// finiteMad takes normal factors and a finite addend.
//
// Before it rounds, the chip cuts product and addend to 26 bits below the larger one's leading bit. That
// moves the sum by less than 5/8 * 2^-24 * (|a*b| + |c|); the rest of the margin covers float64's roundings.
// With a factor of 1 or -1 it changes no rounding.
func (s *Set) finiteMad(chip *arch.Chip, a, b, c Piece) {
	cut := 0x1.6p-25
	if isUnit(a) || isUnit(b) {
		cut = 0
	}
	least, most := ValueOf(a.Lo)*ValueOf(b.Lo), ValueOf(a.Hi)*ValueOf(b.Hi)
	if a.Lo>>23&0xff+b.Lo>>23&0xff < 127 {
		least = 0 // a product whose exponent underflows is dropped
	}
	span := func(least, most float64) (lo, hi float64) {
		least, most = least*(1-cut), most*(1+cut)
		return min(least, most), max(least, most)
	}
	productLo, productHi := span(least, most)
	addendLo, addendHi := span(ValueOf(c.Lo), ValueOf(c.Hi))
	s.AddBetween(productLo+addendLo, productHi+addendHi)
	if !chip.IEEESpecials {
		s.used &^= 1 << slot(Sign)
	}
}

func isUnit(p Piece) bool { return p.single() && p.Lo&magnitude == one }

// AddBetween adds what the numbers from lo to hi can round to. One below 2^-126 gives a zero of either sign, or 2^-126.
func (s *Set) AddBetween(lo, hi float64) {
	const least = 0x1p-126
	rounded := func(v float64) uint32 { return math.Float32bits(float32(max(v, least))) }
	if hi > 0 {
		s.Add(Piece{Lo: rounded(lo), Hi: rounded(hi)})
	}
	if lo < 0 {
		s.Add(Piece{Lo: Sign | rounded(-hi), Hi: Sign | rounded(-lo)})
	}
	if lo < least && hi > -least {
		s.Add(constant(0))
		s.Add(constant(Sign))
	}
}
