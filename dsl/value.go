// Package dsl is what a kernel author imports: typed vector values, the SFPU's
// operations on them, and a kernel's declaration and contract.
//
// A kernel is an ordinary Go function. Calling an operation records it, so Go's
// own functions, loops and constants work as macros. Each arithmetic call is one
// rounding point, and nothing later fuses, splits, reorders or drops one.
//
// Wherever an operation takes an operand, a Go number will do.
package dsl

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir"
)

// A Float is a vector of fp32 lanes.
type Float struct{ handle }

// An Int is a vector of 32-bit integer lanes.
type Int struct{ handle }

// A Vector is a Float or an Int.
type Vector interface{ Float | Int }

// A FloatOperand is a Float, or a Go number, which is rounded to the nearest fp32.
type FloatOperand interface {
	Float | float64 | float32 | int
}

// An IntOperand is an Int, or a Go integer that fits 32 bits, signed or not.
type IntOperand interface{ Int | int | int32 | uint32 }

// An Operand is either kind of operand.
type Operand interface{ FloatOperand | IntOperand }

type handle struct {
	builder *builder
	value   *ir.Value
	scope   *scope
}

func (h handle) unwrap() handle { return h }

type wrapper interface{ unwrap() handle }

func (h handle) owner() *builder {
	if h.builder == nil {
		fail("this uses a value that was never set")
	}
	return h.builder
}

// Target returns the chip and Dst format that the kernel is being built for.
func (h handle) Target() Target { return h.owner().target }

// Bits returns the same bits as an Int, at no cost.
func (x Float) Bits() Int { return Int(x) }

// AsFloat returns the same bits as a Float, at no cost.
func (i Int) AsFloat() Float { return Float(i) }

// Const returns a constant of the same kernel as x, for where a Go number will not do.
func (x Float) Const(value float64) Float { return Float{x.owner().operand(value, ir.Float)} }

// Const returns a constant of the same kernel as i, for where a Go number will not do.
func (i Int) Const(value int) Int { return Int{i.owner().operand(value, ir.Int)} }

// writtenAs records how the author would say a new constant or test.
func (h handle) writtenAs(format string, args ...handle) handle {
	h.value.Written = ir.Phrase{Format: format}
	for _, arg := range args {
		h.value.Written.Args = append(h.value.Written.Args, arg.value)
	}
	return h
}

func (h handle) constant() (uint32, bool) { return h.value.Aux, h.value.Op == ir.Const }

func (b *builder) constant(bits uint32, t ir.Type) handle {
	op := ir.Const
	if t == ir.Scalar {
		op = ir.ScalarConst
	}
	h := b.emitAux(op, bits)
	if h.value.Type = t; t == ir.Float {
		h.value.Written = ir.Literal(b.coefficients[bits])
	}
	return h
}

// nameCoefficients makes text show a table's numbers as name[i]. Simple ones, which other code may use too, stay numbers.
func (b *builder) nameCoefficients(name string, coefficients []float64) {
	for i, c := range coefficients {
		if bits := math.Float32bits(float32(c)); bits<<9 != 0 && b.positions {
			b.coefficients[bits] = fmt.Sprintf("%s[%d]", name, i)
		}
	}
}

// builderOf finds the builder among an operation's operands.
func builderOf(operands ...any) *builder {
	for _, operand := range operands {
		if w, ok := operand.(wrapper); ok {
			return w.unwrap().owner()
		}
	}
	fail("every operand is a Go number: work it out in Go, or make one a vector with x.Const")
	return nil
}

// operand turns a value or a Go number into a value of type t.
func (b *builder) operand(operand any, t ir.Type) handle {
	switch o := operand.(type) {
	case wrapper:
		b.use(o.unwrap())
		return o.unwrap()
	case float32:
		return b.operand(float64(o), t)
	case float64:
		if t != ir.Float {
			fail("%v is not an integer: for its bits, use math.Float32bits", o)
		}
		if math.IsInf(float64(float32(o)), 0) && !math.IsInf(o, 0) {
			fail("the constant %g is out of range for fp32: for infinity, use math.Inf", o)
		}
		return b.constant(math.Float32bits(float32(o)), t)
	case int32:
		return b.operand(int(o), t)
	case uint32:
		return b.operand(int(o), t)
	case int:
		if t == ir.Float {
			return b.operand(float64(o), t)
		}
		inRange("the constant", o, math.MinInt32, math.MaxUint32)
		return b.constant(uint32(o), t)
	}
	fail("%T is not an operand: use a value of the kernel or a Go integer", operand)
	return handle{}
}

func inRange(what string, value, lo, hi int) {
	if value < lo || value > hi {
		fail("%s %d is out of range: use %d to %d", what, value, lo, hi)
	}
}

// apply records op on operands whose Go numbers are of type t.
func apply(op ir.Op, t ir.Type, operands ...any) handle {
	b := builderOf(operands...)
	args := make([]handle, len(operands))
	for i, operand := range operands {
		args[i] = b.operand(operand, t)
	}
	return b.emit(op, args...)
}

func typeOf[V Vector]() ir.Type {
	if _, isFloat := any(V{}).(Float); isFloat {
		return ir.Float
	}
	return ir.Int
}
