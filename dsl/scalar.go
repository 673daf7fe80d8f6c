package dsl

import "github.com/sfpugen/sfpugen/ir"

// A Scalar is an unsigned 32-bit value on the scalar core, the same for every
// lane and row of a call. That core has no floating point, so a float parameter
// is classified by its bits. Scalar work costs no vector cycle.
type Scalar struct{ handle }

// A ScalarOperand is a Scalar, or a Go integer that fits 32 bits.
type ScalarOperand = any

func (s Scalar) with(op ir.Op, operands ...ScalarOperand) handle {
	b := s.owner()
	args := []handle{s.handle}
	for _, operand := range operands {
		arg := b.operand(operand, ir.Scalar)
		if arg.value.Type != ir.Scalar {
			fail("the scalar core cannot read a vector: turn the Scalar into one with its Int or Float method")
		}
		args = append(args, arg)
	}
	return b.emit(op, args...)
}

// Add returns s + t, wrapping.
func (s Scalar) Add(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarAdd, t)} }

// Sub returns s - t, wrapping.
func (s Scalar) Sub(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarSub, t)} }

// Mul returns s * t, wrapping.
func (s Scalar) Mul(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarMul, t)} }

// And returns s & t.
func (s Scalar) And(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarAnd, t)} }

// Or returns s | t.
func (s Scalar) Or(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarOr, t)} }

// Xor returns s ^ t.
func (s Scalar) Xor(t ScalarOperand) Scalar { return Scalar{s.with(ir.ScalarXor, t)} }

// ShiftLeft returns s << t. A run-time distance is taken modulo 32.
func (s Scalar) ShiftLeft(t ScalarOperand) Scalar { return s.shift(ir.ScalarShl, t) }

// ShiftRight returns s >> t. A run-time distance is taken modulo 32.
func (s Scalar) ShiftRight(t ScalarOperand) Scalar { return s.shift(ir.ScalarShr, t) }

func (s Scalar) shift(op ir.Op, t ScalarOperand) Scalar {
	shifted := s.with(op, t)
	if distance := shifted.value.Args[1]; distance.Op == ir.ScalarConst {
		inRange("the shift", int(int32(distance.Aux)), 0, 31)
	}
	return Scalar{shifted}
}

// Eq tests s == t.
func (s Scalar) Eq(t ScalarOperand) Cond { return Cond{s.with(ir.ScalarEq, t)} }

// Ne tests s != t.
func (s Scalar) Ne(t ScalarOperand) Cond { return Not(s.Eq(t)) }

// Less tests s < t, without signs.
func (s Scalar) Less(t ScalarOperand) Cond { return Cond{s.with(ir.ScalarLess, t)} }

// Const returns a constant of the same kernel as s.
func (s Scalar) Const(value uint32) Scalar { return Scalar{s.owner().constant(value, ir.Scalar)} }

// Choose returns then if a scalar condition holds, and otherwise if not.
func Choose(c Cond, then, otherwise ScalarOperand) Scalar {
	if !c.scalar() {
		fail("Choose needs a condition on the run-time scalar: for one on lanes, use Select")
	}
	return Scalar{Scalar(c).with(ir.ScalarSelect, then, otherwise)}
}

// Float puts the scalar's bits in every lane. Like a constant it takes two loads,
// and stays in a spare register across the row loop if there is one. It takes one
// if the scalar ends in And with a mask, or a shift, that clears either half.
func (s Scalar) Float() Float { return Float{s.with(ir.Broadcast)} }

// Int puts the scalar in every lane, at the cost that Float has.
func (s Scalar) Int() Int {
	h := s.with(ir.Broadcast)
	h.value.Type = ir.Int
	return Int{h}
}
