package pow

import (
	"math/bits"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// Apply returns what an operation can give. A condition gives 0 or 1. An operation that has no rule here can give any word.
func Apply(chip *arch.Chip, op ir.Op, aux uint32, args ...*Set) (result Set) {
	for a := args[0].used; a != 0; a &= a - 1 {
		if len(args) == 1 {
			result.unary(op, aux, args[0].lowest(a))
			continue
		}
		for b := args[1].used; b != 0; b &= b - 1 {
			if op != ir.Mad {
				result.binary(op, args[0].lowest(a), args[1].lowest(b))
				continue
			}
			for c := args[2].used; c != 0; c &= c - 1 {
				result.mad(chip, args[0].lowest(a), args[1].lowest(b), args[2].lowest(c))
			}
		}
	}
	return result
}

var anything = Piece{Hi: all}

func constant(word uint32) Piece { return Piece{word, word, ^word, word} }

func (p Piece) single() bool { return p.Lo == p.Hi }

func (p Piece) negative() bool { return p.Lo&Sign != 0 }

func (p Piece) withSign(sign uint32) Piece {
	return Piece{p.Lo&magnitude | sign, p.Hi&magnitude | sign, p.Zeros&magnitude | ^sign&Sign, p.Ones&magnitude | sign}
}

// truth adds 1 if a condition can hold, and 0 if it can fail.
func (s *Set) truth(canHold, canFail bool) {
	if canHold {
		s.Add(constant(1))
	}
	if canFail {
		s.Add(constant(0))
	}
}

func (s *Set) unary(op ir.Op, aux uint32, a Piece) {
	field := Piece{Lo: a.Lo >> 23 & 0xff, Hi: a.Hi >> 23 & 0xff}
	switch op {
	case ir.Neg:
		s.Add(a.withSign(^a.Lo & Sign))
	case ir.Abs:
		s.Add(a.withSign(0))
	case ir.AbsKeepNaN:
		if ClassOf(a.Lo) != NaN {
			a = a.withSign(0)
		}
		s.Add(a)
	case ir.IAbs:
		if !a.negative() {
			s.Add(a)
		} else {
			s.sum(a.inverted(), constant(1), 0)
		}
	case ir.BiasedExponent:
		s.Add(field)
	case ir.Exponent:
		s.sum(field, constant(^uint32(126)), 0)
	case ir.AddExponent:
		s.addExponent(a, field, aux)
	case ir.Negative:
		s.truth(a.negative(), !a.negative())
	case ir.Zero, ir.CondNot:
		s.truth(a.Lo == 0, a.Hi != 0)
	default:
		s.Add(anything)
	}
}

func (s *Set) addExponent(a, field Piece, step uint32) {
	switch {
	case field.Lo == 0xff:
		s.Add(a)
	case (field.Lo+step)&0xff <= (field.Hi+step)&0xff:
		s.sum(a, constant(((field.Lo+step)&0xff-field.Lo)<<23), 0)
	default:
		s.Add(anything)
	}
}

func (s *Set) binary(op ir.Op, a, b Piece) {
	switch op {
	case ir.And, ir.CondAnd:
		s.Add(and(a, b))
	case ir.Or:
		s.Add(or(a, b))
	case ir.Xor:
		s.Add(xor(a, b))
	case ir.CopySign:
		s.Add(a.withSign(b.Lo & Sign))
	case ir.WithMantissa:
		s.Add(merge(a, b, Mantissa))
	case ir.WithExponent:
		s.Add(merge(a, b.left(23), Infinity))
	case ir.IAdd:
		s.sum(a, b, 0)
	case ir.ISub:
		s.sum(a, b.inverted(), 1)
	case ir.Shift, ir.ScalarShl, ir.ScalarShr:
		s.Add(shift(op, a, b))
	case ir.ScalarEq:
		s.truth(a.Lo <= b.Hi && b.Lo <= a.Hi && a.Zeros&b.Ones|a.Ones&b.Zeros == 0, !a.single() || a != b)
	case ir.ScalarLess:
		s.truth(a.Lo < b.Hi, a.Hi >= b.Lo)
	case ir.Greater:
		aFirst, aLast, bFirst, bLast := arch.Rank(a.Lo), arch.Rank(a.Hi), arch.Rank(b.Lo), arch.Rank(b.Hi)
		s.truth(max(aFirst, aLast) > min(bFirst, bLast), min(aFirst, aLast) <= max(bFirst, bLast))
	default:
		s.Add(anything)
	}
}

func (p Piece) inverted() Piece { return Piece{^p.Hi, ^p.Lo, p.Ones, p.Zeros} }

// and and or take pieces of one sign each, and bound the magnitudes.
func and(a, b Piece) Piece {
	result := Piece{Hi: min(a.Hi&magnitude, b.Hi&magnitude), Zeros: a.Zeros | b.Zeros, Ones: a.Ones & b.Ones}
	// A mask that keeps the leading bits keeps the order.
	if dropped := ^(a.Zeros | b.Ones) & magnitude; dropped&(dropped+1) == 0 {
		result.Lo = a.Lo & magnitude &^ dropped
	}
	return result.withSign(a.Lo & b.Lo & Sign)
}

func or(a, b Piece) Piece {
	aLo, aHi, bLo, bHi := a.Lo&magnitude, a.Hi&magnitude, b.Lo&magnitude, b.Hi&magnitude
	return Piece{max(aLo, bLo), min(aHi+bHi, magnitude), a.Zeros & b.Zeros, a.Ones | b.Ones}.withSign((a.Lo | b.Lo) & Sign)
}

func xor(a, b Piece) Piece {
	result := Piece{Hi: all, Zeros: a.Zeros&b.Zeros | a.Ones&b.Ones, Ones: a.Zeros&b.Ones | a.Ones&b.Zeros}
	if a.Hi < b.Lo || b.Hi < a.Lo {
		result.Lo = 1
	}
	return result
}

// merge takes the bits of field from b, and the others from a.
func merge(a, b Piece, field uint32) Piece {
	return Piece{Hi: all, Zeros: a.Zeros&^field | b.Zeros&field, Ones: a.Ones&^field | b.Ones&field}
}

// sum adds a + b + carry, which wraps. The low bits that are known in both are known in the sum.
func (s *Set) sum(a, b Piece, carry uint32) {
	known := uint32(uint64(1)<<bits.TrailingZeros32(^((a.Zeros|a.Ones)&(b.Zeros|b.Ones))) - 1)
	low := a.Ones + b.Ones + carry
	zeros, ones := known&^low, known&low
	lo, hi := a.Lo+b.Lo+carry, a.Hi+b.Hi+carry
	switch {
	case uint64(a.Hi-a.Lo)+uint64(b.Hi-b.Lo) > all:
		s.Add(Piece{0, all, zeros, ones})
	case lo <= hi:
		s.Add(Piece{lo, hi, zeros, ones})
	default:
		s.Add(Piece{lo, all, zeros, ones})
		s.Add(Piece{0, hi, zeros, ones})
	}
}

func shift(op ir.Op, a, distance Piece) Piece {
	switch n := distance.Lo; {
	case !distance.single():
		return anything
	case op == ir.ScalarShr:
		return a.right(n % 32)
	case op == ir.Shift && distance.negative():
		return a.right(-n % 32)
	default:
		return a.left(n % 32)
	}
}

func (p Piece) left(n uint32) Piece { return Piece{0, all, ^(^p.Zeros << n), p.Ones << n} }

func (p Piece) right(n uint32) Piece {
	return Piece{p.Lo >> n, p.Hi >> n, ^(^p.Zeros >> n), p.Ones >> n}
}
