package design

import (
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

type (
	float   = dsl.Float
	integer = dsl.Int
)

// The operations of the DSL that designs use. The source imports it with a dot.
var (
	opMad          = &operation{"Mad", dsl.Mad[float, float, float], 1}
	opMul          = &operation{"Mul", dsl.Mul[float, float], 1}
	opAdd          = &operation{"Add", dsl.Add[float, float], 1}
	opSub          = &operation{"Sub", dsl.Sub[float, float], 1}
	opNeg          = &operation{"Neg", dsl.Neg, 0.5}
	opAbs          = &operation{"Abs", dsl.Abs, 1}
	opCopySign     = &operation{"CopySign", dsl.CopySign[float, float], 1.25}
	opMin          = &operation{"Min", dsl.Min[float, float], 2.5}
	opMax          = &operation{"Max", dsl.Max[float, float], 2.5}
	opConst        = &operation{"Float.Const", float.Const, 0}
	opApproxRecip  = &operation{"ApproxRecip", dsl.ApproxRecip, 1}
	opRecipInRange = &operation{"RecipInRange", dsl.RecipInRange, 5}
	opRecip        = &operation{"Recip", dsl.Recip, 13}
	opWithExponent = &operation{"WithExponent", dsl.WithExponent[float, integer], 0.6}
	opAddExponent  = &operation{"AddExponent", dsl.AddExponent, 1}
	opWithMantissa = &operation{"WithMantissa", dsl.WithMantissa[float, integer], 1}
	opToFloat      = &operation{"ToFloat", dsl.ToFloat, 1}
	opRoundBF16    = &operation{"RoundBF16", dsl.RoundBF16, 1}
	opRoundToDst   = &operation{"RoundToDst", dsl.RoundToDst, 4}
	opRoundUint8   = &operation{"RoundUint8", dsl.RoundUint8, 1}
	opRoundInt8    = &operation{"RoundInt8", dsl.RoundInt8, 1}
	opISub         = &operation{"ISub", dsl.ISub[integer, integer], 1}
	opInvert       = &operation{"Invert", dsl.Invert, 1}
	opXor          = &operation{"Xor", dsl.Xor[integer, integer], 1}
	opShiftLeft    = &operation{"ShiftLeft", dsl.ShiftLeft, 0.6}
	opShiftRight   = &operation{"ShiftRight", dsl.ShiftRight, 0.6}
	opShiftSigned  = &operation{"ShiftRightSigned", dsl.ShiftRightSigned, 1}

	opSelect   = &operation{"Select", dsl.Select[float, float], 0.75}
	opNegative = &operation{"Negative", dsl.Negative[float], 1}
	opLess     = &operation{"Less", dsl.Less[float, float], 1.25}
	opIsNaN    = &operation{"IsNaN", dsl.IsNaN, 2.5}
	opNot      = &operation{"Not", dsl.Not, 0}
	opAll      = &operation{"All", func(a, b dsl.Cond) dsl.Cond { return dsl.All(a, b) }, 0}
	opAny      = &operation{"Any", func(a, b dsl.Cond) dsl.Cond { return dsl.Any(a, b) }, 1}
)

// The built-in pieces.
var (
	opFlush           = &operation{"kernels.Flush", kernels.Flush, 1}
	opNaN             = &operation{"kernels.NaN", kernels.NaN, 0.75}
	opAtMost          = &operation{"kernels.AtMost", kernels.AtMost, 1.5}
	opClassify        = &operation{"kernels.Classify", kernels.Classify, 2.4}
	opIsNormal        = &operation{"kernels.IsNormal", kernels.IsNormal, 3}
	opHasRoot         = &operation{"kernels.HasRoot", kernels.HasRoot, 2.4}
	opUnitStep        = &operation{"kernels.UnitStep", kernels.UnitStep, 2}
	opCut             = &operation{"kernels.CutToBF16", kernels.CutToBF16, 0}
	opRoundArithmetic = &operation{"kernels.RoundArithmetic", kernels.RoundArithmetic, 1.4}
	opCoarseRecip     = &operation{"kernels.CoarseRecip", kernels.CoarseRecip, 2.5}
	opQuotient        = &operation{"kernels.Quotient", kernels.Quotient, 4.5}
	opPowerOfField    = &operation{"kernels.PowerOfField", kernels.PowerOfField, 1}
	opPowerOfTwo      = &operation{"kernels.PowerOfTwo", kernels.PowerOfTwo, 2.4}
	opSplitExponent   = &operation{"kernels.SplitExponent", kernels.SplitExponent[float], 2}
	opSqrt            = &operation{"kernels.SqrtInRange", kernels.SqrtInRange, 7}
	opRsqrt           = &operation{"kernels.RsqrtInRange", kernels.RsqrtInRange, 7}
)

// The arithmetic below leaves out what changes nothing, and folds a product into the sum that takes it.

func mul(left, right any) *node {
	a, b := asNode(left), asNode(right)
	if a.kind == constant {
		a, b = b, a
	}
	switch {
	case a.kind == constant:
		return number(a.value * b.value)
	case b.is(1):
		return a
	case b.kind == constant && a.op == opNeg:
		return mul(a.args[0], -b.value)
	case b.kind == constant && a.op == opMul && a.name == "" && a.args[1].kind == constant:
		return mul(a.args[0], a.args[1].value*b.value)
	case a.is(1):
		return b
	}
	return opMul.of(a, b).means("(%s*%s)", a.ideal, b.ideal)
}

func add(left, right any) *node {
	a, b := asNode(left), asNode(right)
	if a.kind == constant || b.op == opMul && a.op != opMul {
		a, b = b, a
	}
	sum := opAdd.of(a, b)
	switch {
	case a.kind == constant:
		return number(a.value + b.value)
	case b.is(0):
		return a
	case a.op == opMul && a.name == "":
		sum = opMad.of(a.args[0], a.args[1], b)
	case a.op == opNeg:
		sum = opSub.of(b, a.args[0])
	case b.op == opNeg:
		sum = opSub.of(a, b.args[0])
	}
	return sum.means("(%s + %s)", a.ideal, b.ideal)
}

func mad(a, b, c any) *node { return add(mul(a, b), c) }

func neg(a *node) *node {
	switch {
	case a.kind == constant:
		return number(-a.value)
	case a.op == opNeg:
		return a.args[0]
	case a.op == opMul && a.args[1].kind == constant:
		return mul(a, -1)
	case a.op == opAdd && a.args[1].kind == constant:
		return opSub.of(-a.args[1].value, a.args[0]).means("(-%s)", a.ideal)
	case a.op == opMad && a.args[1].kind == constant && a.args[2].kind == constant:
		return opMad.of(a.args[0], -a.args[1].value, -a.args[2].value).means("(-%s)", a.ideal)
	}
	return opNeg.of(a).means("(-%s)", a.ideal)
}

// literal is a number that may be NaN, as a value of a kernel.
func literal(v float64) *node {
	if math.IsNaN(v) {
		return opNaN.of(inputX)
	}
	return number(v)
}

// asVector makes a value of a number, for a place in which Go takes no number.
func asVector(n *node) *node {
	if n.kind == constant {
		return opConst.of(inputX, n)
	}
	return n
}

var sizeOfX = opAbs.of(inputX).as("size", "")
