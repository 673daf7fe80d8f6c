package dsl

import "github.com/sfpugen/sfpugen/ir"

// A Cond is a truth value for each lane or, if it came from a Scalar, for the whole call.
// It needs no register: its operands are tested again wherever it is used.
type Cond struct{ handle }

func (c Cond) scalar() bool { return c.owner().use(c.handle).Type == ir.Scalar }

// Negative tests the sign bit, so -0 counts. It is free straight after IAdd, ISub or Exponent.
func Negative[V Vector](v V) Cond { return Cond{apply(ir.Negative, ir.Int, v)} }

// Zero tests that all 32 bits are clear, so -0 does not count.
func Zero[V Vector](v V) Cond { return Cond{apply(ir.Zero, ir.Int, v)} }

// Not negates a condition.
func Not(c Cond) Cond {
	if c.scalar() {
		return Scalar(c).Eq(0)
	}
	return Cond{apply(ir.CondNot, ir.Int, c)}
}

// All holds where every condition does.
func All(first Cond, rest ...Cond) Cond {
	for _, next := range rest {
		op := ir.CondAnd
		if first.scalar() != next.scalar() {
			fail("this mixes a scalar condition with a lane condition: nest one If inside another")
		} else if first.scalar() {
			op = ir.ScalarAnd
		}
		first = Cond{apply(op, ir.Int, first, next)}
	}
	return first
}

// Any holds where at least one condition does.
func Any(first Cond, rest ...Cond) Cond {
	none := Not(first)
	for _, next := range rest {
		none = All(none, Not(next))
	}
	return Not(none)
}

// Greater tests a > b in the order -NaN < -Inf < -0 < +0 < +Inf < +NaN. It is one
// instruction on Blackhole. Wormhole is quickest with a constant and an Abs.
func Greater[A, B FloatOperand](a A, b B) Cond {
	build := builderOf(a, b)
	x, y := Float{build.operand(a, ir.Float)}, Float{build.operand(b, ir.Float)}
	if x.value.IsConst(0) {
		return Negative(y)
	}
	if build.target.has(ir.Greater) {
		return Cond{build.emit(ir.Greater, x.handle, y.handle)}
	}
	// Floats of one sign are ordered as their bits are, and their difference cannot wrap.
	if bound, isConst := y.constant(); isConst && bound < signBit-1 {
		return atLeast(x, Float{build.constant(bound+1, ir.Float).writtenAs("next(%s)", y.handle)}, "%s <= %s", y)
	}
	if bound, isConst := x.constant(); isConst && bound < signBit {
		return Not(atLeast(y, x, "%s < %s", x))
	}
	return Not(Cond{Zero(Xor(Min(x, y).Bits(), x.Bits())).writtenAs("%s <= %s", x.handle, y.handle)})
}

// atLeast tests x >= bound, a constant whose sign is clear. opposite is how to say that it is not, of x and the author's threshold.
func atLeast(x, bound Float, opposite string, threshold Float) Cond {
	reached := Not(Cond{Negative(ISub(x.Bits(), bound.Bits())).writtenAs(opposite, x.handle, threshold.handle)})
	if x.value.Op == ir.Abs {
		return reached
	}
	return All(reached, Not(Negative(x)))
}

// Less tests a < b, in the order that Greater uses.
func Less[A, B FloatOperand](a A, b B) Cond { return Greater(b, a) }

// Equal tests that two vectors have the same bits.
func Equal[V Vector, O Operand](a V, b O) Cond {
	build := builderOf(a)
	x, y := Int(a), Int{build.vector(b, typeOf[V]())}
	return Cond{Zero(ISub(x, y)).writtenAs("%s == %s", x.handle, y.handle)}
}

// ILess tests a < b for two's complement integers whose difference fits 32 bits.
func ILess[A, B IntOperand](a A, b B) Cond {
	build := builderOf(a, b)
	x, y := Int{build.operand(a, ir.Int)}, Int{build.operand(b, ir.Int)}
	return Cond{Negative(ISub(x, y)).writtenAs("%s < %s", x.handle, y.handle)}
}

// IsNaN tests for a NaN of either sign.
func IsNaN(x Float) Cond {
	return Cond{Negative(ISub(infinityBits, Abs(x).Bits())).writtenAs("isNaN(%s)", x.handle)}
}

// Select returns then where c holds and otherwise elsewhere. It overwrites
// otherwise in place, so it is cheapest when that has no later use.
func Select[V Vector, O Operand](c Cond, then O, otherwise V) V {
	b := c.owner()
	chosen := b.emit(ir.Select, c.handle, b.vector(then, typeOf[V]()), Int(otherwise).handle)
	chosen.value.Type = typeOf[V]()
	return V(Int{chosen})
}

// vector is operand for the calls whose signature cannot keep Float and Int apart.
func (b *builder) vector(operand any, t ir.Type) handle {
	_, isFloat := operand.(Float)
	_, isInt := operand.(Int)
	if isFloat && t != ir.Float || isInt && t != ir.Int {
		fail("this mixes a Float with an Int: convert one with Bits, AsFloat or ToFloat")
	}
	return b.operand(operand, t)
}
