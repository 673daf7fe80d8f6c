package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Whole functions whose results are left in fp32, for kernels that go on computing with them.
// Those named InRange give junk outside their domain, for NaN and the infinities too, unless they say otherwise.
// Those named Unrounded take any x, and give NaN for NaN. Errors are relative, or in ULPs of fp32.

// The precisions that a piece can be asked for, in bits. dsl.Recip takes them too.
const (
	Coarse = 13 // enough for a result that is then rounded to bf16
	Fine   = 23 // a few ULPs of fp32 at most
)

// BitsFor returns the precision that suits the Dst format for which x is being built.
func BitsFor(x Float) int {
	if x.Target().Dst == BF16 {
		return Coarse
	}
	return Fine
}

var plainExp2 = CoarseExp2{Shrink: 1}

// ExpInRange returns e^x for x from -86 to 88.
// Coarse: within 2^-12.5, in 7 operations. Fine: within 0.9 ULP, in 13.
func ExpInRange(x Float, bits int) Float {
	if bits <= Coarse {
		return Mul(plainExp2.Parts(Mad(x, math.Log2E*FieldStep, plainExp2.Fixed(0)), 1))
	}
	r, scale := reduceExp(x, bits)
	return Mul(Mad(expSlope.At(r), r, 1), scale)
}

// ExpUnrounded is ExpInRange for any x, in about twice the cycles. Coarse gives zero from x = -86.8 down, a little early.
func ExpUnrounded(x Float, bits int) Float {
	if bits > Coarse {
		return ExpFP32(x)
	}
	const zeroAt, infiniteAt = -87, 89
	return Select(Not(IsNaN(x)), ExpInRange(Min(Max(x, zeroAt), infiniteAt), bits), x)
}

// reduceExp writes e^x as scale * e^r, with |r| at most ln(2)/2.
func reduceExp(x Float, bits int) (r, scale Float) {
	n, field := SplitExponent(x, math.Log2E, WholeOrigin+ExponentBias)
	if bits <= Coarse {
		return Mad(n, -math.Ln2, x), PowerOfField(field)
	}
	return Mad(n, -Ln2Low, Mad(n, -Ln2High, x)), PowerOfField(field)
}

// e^r - 1 = r + r^2 * rest(r).
var expm1CoarseRest = Fit(Polynomial{
	Name: "expm1_coarse", Of: func(r float64) float64 { return (math.Expm1(r) - r) / (r * r) }, On: Range{Lo: -0.3467, Hi: 0.3467},
	Weight: func(r, _ float64) float64 { return r },
	Degree: 2, Terms: ShortTerms(3, 0, 1, 2),
})

// Expm1InRange returns e^x - 1 for x from -87 to 88, and keeps its relative accuracy near zero. Either zero gives +0.
// Coarse: within 2^-13.5, in 10 operations. Fine: within 1.7 ULP, in 14.
func Expm1InRange(x Float, bits int) Float {
	r, scale := reduceExp(x, bits)
	var rest Float
	if bits <= Coarse {
		rest = expm1CoarseRest.At(r)
	} else {
		rest = Horner(r, expSlope.Coefficients(r)[1:]...)
	}
	return Mad(scale, Mad(Mul(r, r), rest, r), Sub(scale, 1))
}

// SigmoidInRange returns 1/(1 + e^-x) for x from -86 to 23, where it has long rounded to 1.
// Coarse: within 2^-12.3, in 11 operations at most. Fine: within 2.5 ULP, in 19.
func SigmoidInRange(x Float, bits int) Float {
	if bits <= Coarse {
		return sigmoidCoarse(x)
	}
	return sigmoidFine(x)
}

// SigmoidUnrounded is SigmoidInRange for any x, in about eight cycles more. Coarse gives zero below x = -87, a little early.
func SigmoidUnrounded(x Float, bits int) Float {
	if bits <= Coarse {
		return sigmoidEdges(x, sigmoidCoarse(x), func(y Float) Float { return y })
	}
	return sigmoidFP32(x)
}

// TanhInRange returns tanh(x) for |x| from 2^-100 to 40, as t/(t + 2) with t = e^2x - 1. Either zero gives +0.
// Coarse: within 2^-12.8, in 17 operations at most. Fine: within 3 ULP, in 24.
func TanhInRange(x Float, bits int) Float {
	t := Expm1InRange(Add(x, x), bits)
	return Quotient(t, Mad(t, -1, -2), bits)
}

// TanhUnrounded is TanhInRange for any x, in about twelve cycles more. A zero keeps its sign.
// At the infinities the result is -1 and 1 within that error, which Coarse may also pass.
func TanhUnrounded(x Float, bits int) Float {
	const linearBelow, flatFrom = 0x1p-13, 10 // sizes of x at which the result rounds to x, and to 1
	size := Abs(x)
	curve := TanhInRange(Min(size, flatFrom), bits)
	number, linear := Classify(size, linearBelow)
	return CopySign(Select(All(number, Not(linear)), curve, Flush(x)), x)
}

// log(1 + f) = f + f^2 * rest(f).
var logCoarseRest = Fit(Polynomial{
	Name: "log_coarse", Of: func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) }, On: logInterval,
	Weight: func(f, _ float64) float64 { return f * f / math.Log1p(f) },
	Degree: 3, Terms: ShortTerms(4, 0, 1, 2, 3),
})

// logTo returns log(2^e * (1 + f)), for e and f as Log2Reduce gives them.
func logTo(e, f Float, bits int) Float {
	if bits <= Coarse {
		return Mad(e, math.Ln2, Mad(Mul(f, f), logCoarseRest.At(f), f))
	}
	return logOfParts(e, f)
}

// LogUnrounded returns the natural logarithm. A zero gives -Inf, and a negative x NaN.
// Coarse: within 2^-13.5, in 16 operations. Fine: within 0.95 ULP, in 21.
func LogUnrounded(x Float, bits int) Float {
	e, f := Log2Reduce(x)
	return logTo(e, f, bits)
}

// Log1pInRange returns log(1 + x) for x above -1 and up to 2^125, and keeps its relative accuracy near zero.
// Either zero gives +0. Coarse: within 2^-13.5, in 15 operations. Fine: within 1.5 ULP, in 20.
func Log1pInRange(x Float, bits int) Float {
	// The rounded 1 + x only chooses e. Then f = (1 + x)/2^e - 1 comes from x itself, so none of its digits is lost.
	shiftedE := And(ISub(Add(x, 1).Bits(), BitsOf(math.Sqrt2/2)), uint32(SignBit|InfinityBits))
	scale := ISub(BitsOf(1), shiftedE).AsFloat() // 2^-e
	e := Sub(ExponentBias, ToFloat(BiasedExponent(scale)))
	return logTo(e, Mad(x, scale, Sub(scale, 1)), bits)
}
