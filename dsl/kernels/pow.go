package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// pow computes |x|^y as 2^t with t = y * log2 |x|, and then mends the special cases.
//
// In fp32, t can be as large as 128 and must be good to 2^-24, so it is kept in double-float arithmetic:
//
//  1. Argument reduction writes |x| as 2^e * m. An atanh series gives log2 |x| = hi + lo (pow_log2.go).
//  2. y is split as in Dekker's product, so that the leading part of y * hi is exact.
//  3. t = n + r, a polynomial gives 2^r, and scaling by 2^n is exact (pow_exp2.go).
//
// An absolute error d in t is a relative error of d * ln 2 in the result. So, in ULPs,
//
//	error <= Eexp + 2^24 * ln 2 * (|y| * Elog + Emul)
//
// where Elog and Emul are the absolute errors of steps 1 and 2, and Eexp is the error of step 3 in ULPs,
// of which 0.5 is the last rounding. Where the sum is largest, the terms add these ULPs:
//
//	                             logarithm       Elog   Emul   Eexp   together
//	binary pow, |y| <= 16        PowLog2         0.11   0.10   0.74   0.87
//	binary pow, any y            PowLog2         1.63   0.16   0.74   2.43
//	unary pow, |y| <= 16         powLog2Coarse   0.25   0.06   0.74   0.97
//	unary pow, other y; rpow     powLog2Fine     0.28   0.04   0.74   0.98
//	bf16, in plain fp32 sums                     0.02   0.01   0.53   0.54
//
// Together they make less than that, because the first two peak at a significand near 2, and Eexp near 1.5.
// Binary pow has one more case. A result just below a power of two can be computed just above it, where
// the last rounding is twice as coarse: that makes 2.58.
//
// sfpugen prove -json computes these figures from the instructions, as docs/proving.md explains.

// BinaryPow is tt-metal's power_binary_tile.
var BinaryPow = Define(Kernel{
	Name: "binary_pow",
	Doc: "x^y as 2^(y * log2 |x|), with every special case of C99. " + powMethod +
		"Subnormal operands and results count as zero.",
	Body:      binaryPow,
	Entry:     Symbol{Name: "calculate_sfpu_binary_pow", Template: []TemplateParam{Approximation, Iterations.Or("8"), FP32Dst.Or("false"), KnownBF16}},
	Init:      Symbol{Name: "sfpu_binary_pow_init", Template: []TemplateParam{Approximation}},
	Functions: []Function{{Name: powFunction}},
	Replaces:  Op{TTNN: "ttnn.pow(x, y)"},
	// The header can be copied over tt-metal's, so it sets only the constants that tt-metal's init does.
	MayUse: []Allowance{{WormholeB0: L12 | L13, Blackhole: L12 | L13}},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy: []Bound{
			{Dst: FP32, Y: Range{Lo: -16, Hi: 16}, MaxULP: 0.99, Exact: true},
			{Dst: FP32, MaxULP: 2.6},
			powBF16Bound,
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 108, Blackhole: 104},
			{Dst: BF16, WormholeB0: 67.5, Blackhole: 63},
			{Dst: FP32, Function: powFunction, WormholeB0: 111, Blackhole: 107},
			{Dst: BF16, Function: powFunction, WormholeB0: 70, Blackhole: 68},
		},
	},
})

const powMethod = "In fp32 the logarithm and the product are each kept as a sum of two floats, " +
	"since the exponential magnifies their errors up to 128 times. "

const powFunction = "_sfpu_binary_power_"

var powBF16Bound = Bound{Dst: BF16, MaxULP: 0.55, Exact: true}

// Pow returns x^y in the Dst format, for any fp32 x and y.
//
// Subnormal operands count as zero, and results below 2^-126 are zero. The special
// cases are those of C99. The first line that fits decides:
//
//	y = 0, or x = 1                     1, even if the other is NaN
//	x or y NaN                          NaN
//	x < 0 and finite, y a fraction      NaN
//	|x| = 1                             1
//	x zero or infinite, or y infinite   infinity if (|x| > 1) == (y > 0), else 0
//
// The result has x's sign if y is an odd integer, and is positive otherwise.
func Pow(x, y Float) Float {
	if x.Target().Dst == BF16 {
		return powBF16(x, y)
	}
	hi, lo := PowLog2(powReduceNormal(x))
	return powWithSpecialCases(x, y, powLogSign(x), PowExp2(y, hi, lo))
}

// powWithSpecialCases finishes x^y in fp32 from the parts of |x|^y, which must be NaN unless x is normal.
// logSign is as powLogSign gives it.
func powWithSpecialCases(x, y, logSign Float, parts PowParts) Float {
	tExponent := parts.exponent()
	infiniteT := Mul(Mul(logSign, y), math.Inf(1))
	yField := BiasedExponent(y)
	yNonzero := Not(Zero(yField))
	magnitude := parts.Value()
	If(Not(powInRange(tExponent)), func() {
		Assign(&magnitude, 1) // stands where y = 0 or |x| = 1
		If(All(yNonzero, Not(Zero(logSign))), func() { powSaturate(&magnitude, infiniteT) })
	})

	extraBits := yField.Const(0) // what a negative base adds: nothing, the sign bit, or a NaN's bits
	If(All(Negative(x), yNonzero), func() {
		Assign(&extraBits, powKeepNaN(y, x.Const(0)).Bits())
		If(powMayBeOdd(yField), func() {
			Assign(&extraBits, powUnitsAndFraction(y, yField))
			fraction := Abs(extraBits.AsFloat())
			// For a normal x this shifts a small negative integer, whose bits become a positive NaN. For x = -0 or -Inf it is 0.
			If(Not(Zero(fraction)), func() { Assign(&extraBits, ShiftRight(IAdd(tExponent, -128), 1)) })
		})
	})
	return Or(magnitude.Bits(), extraBits).AsFloat()
}

// binaryPow is Pow, with a quicker logarithm where x is known to have few bits.
func binaryPow(x, y Float) Float {
	if !x.Template(KnownBF16) {
		return Pow(x, y)
	}
	log, counted := powLog2Short(x, powLog2ShortTable)
	return powOfLogBF16(x, y, log, func() Float { return WithExponent(counted, 255) }, func(*Float) {})
}

// powBF16 takes any fp32 x. Its logarithm holds only for a normal one.
func powBF16(x, y Float) Float {
	log := powLog2BF16(x)
	return powOfLogBF16(x, y, log, func() Float { return NaN(y) }, func(t *Float) {
		infiniteLog := Mul(powLogSign(x), math.Inf(1))
		If(Not(IsNormal(x)), func() { Assign(t, Mul(y, infiniteLog)) })
	})
}

// powOfLogBF16 settles the special cases in t, since the bf16 exponential takes any argument.
// noRoot stands for log where x is negative and y a fraction, and mend may then correct t.
func powOfLogBF16(x, y, log Float, noRoot func() Float, mend func(t *Float)) Float {
	yField := BiasedExponent(y)
	parity := yField // its sign bit is the result's
	If(Negative(x), func() {
		Assign(&log, powKeepNaN(y, log))
		If(powMayBeOdd(yField), func() {
			Assign(&parity, IAbs(powUnitsAndFraction(y, yField))) // negative if odd, zero if even, positive if a fraction
			If(powPositive(parity), func() { Assign(&log, noRoot()) })
		})
	})
	t := x.Const(exp2Bias)
	// A zero y or a zero logarithm gives 1, whatever the other factor is.
	If(All(Not(Zero(BiasedExponent(y))), Not(Zero(log))), func() {
		Assign(&t, Mad(y, log, t))
		mend(&t)
	})
	return CopySign(CutToBF16(exp2BeforeCut(t)), parity.AsFloat())
}
