package design

import (
	"fmt"
	"math"
	"sync"

	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// An exponential computes 2^t as p*scale, from t in fixed point: see kernels.CoarseExp2.
// A rough one is a step shorter, and good to 8 bits. A fine one splits t in floating point, and is good to 18.
type exponential struct {
	bits, shrink int
}

// exponentialFrom returns the one whose range reaches down to t, with a little to spare.
func exponentialFrom(t float64, bits int) exponential {
	if bits == roughBits {
		return exponential{bits, max(0, int(math.Ceil((-124.4-t+2)/2)))}
	}
	return exponential{bits, max(0, int(math.Ceil((-122.2-t+2)/3)))}
}

func (e exponential) fixed(t float64) float64 {
	switch e.bits {
	case kernels.Fine:
		return t * kernels.FieldStep
	case roughBits: // (m^2 + 2)/3 is near 2^(m - 1), and a little low on average
		return 1 + (t+kernels.ExponentBias+2*float64(e.shrink)-math.Log2(3)+0.0004)*kernels.FieldStep
	}
	return kernels.CoarseExp2{Shrink: e.shrink}.Fixed(t)
}

func (e exponential) parts(fixed *node, sign float64) (p, scale *node) {
	if fixed = fixed.as("fixed", "the exponent, in fixed point"); e.bits == kernels.Fine {
		p, scale = fineParts(fixed, 1/kernels.FieldStep, float64(3*e.shrink), sign*math.Ldexp(1, -3*e.shrink))
		return p, scale
	} else if e.bits == roughBits {
		m, scale := mantissaAndScale(fixed, kernels.ExponentBias-e.shrink)
		if p = opMad.of(m, m, math.Ldexp(2, -2*e.shrink)).as("p", "nearly a multiple of 2^m"); sign < 0 {
			scale = opNeg.of(scale)
		}
		return p, scale
	}
	op := &operation{fmt.Sprintf("kernels.CoarseExp2{Shrink: %d}.Parts", e.shrink), kernels.CoarseExp2{Shrink: e.shrink}.Parts, 6.5}
	both := op.of(fixed, sign).parts("p", "scale")
	return both[0], both[1]
}

// mantissaAndScale shifts a fixed-point exponent's whole part into a float's exponent, and its fraction into the mantissa.
func mantissaAndScale(fixed *node, exponent int) (m, scale *node) {
	line := opShiftLeft.of(fixed, 9).as("line", "a power of two at whole exponents, and straight between")
	return opWithExponent.of(line, exponent).as("m", ""), opWithMantissa.of(line, 0).as("scale", "")
}

// power returns 2^(rate*v + shift), for exponents from lowest up. A fine one takes a whole shift.
func power(v *node, rate, shift, lowest float64, bits int) *node {
	var p, scale *node
	if e := exponentialFrom(lowest+shift, bits); bits == kernels.Fine {
		p, scale = fineParts(v, rate, shift, 1)
	} else {
		p, scale = e.parts(mad(v, rate*kernels.FieldStep, e.fixed(shift)), 1)
	}
	return mul(p, scale).means("exp2(%s*%s%s)", decimal(rate), v.ideal, plus(shift))
}

func plus(v float64) string {
	if v == 0 {
		return ""
	}
	return " + " + decimal(v)
}

// fineParts returns two factors of times*2^(rate*v + shift), for a whole shift.
func fineParts(v *node, rate, shift, times float64) (p, scale *node) {
	split := opSplitExponent.of(v, rate, kernels.WholeOrigin+kernels.ExponentBias+shift).parts("n", "field")
	reach := 0.501 / math.Abs(rate)
	rest := standard("exponential", fmt.Sprintf("%s*exp2(%s*x)", decimal(times), decimal(rate)), -reach, reach, 4, true)
	return rest.at(opMad.of(split[0], -1/rate, v)).as("p", ""), opPowerOfField.of(split[1]).as("scale", "")
}

func reciprocal(d *node, bits int) *node {
	if bits == kernels.Fine {
		return opRecipInRange.of(d, fineRecipBits).means("(1/%s)", d.ideal)
	}
	both := opCoarseRecip.of(neg(d), 0).parts("guess", "correction")
	return mul(both[0], both[1]).means("(1/%s)", d.ideal)
}

// fineRecipBits are those of three terms of the reciprocal's series.
const fineRecipBits = 21

func squareRoot(w *node, bits int) *node {
	return opSqrt.to(bits, w).as("root", "").means("sqrt(%s)", w.ideal)
}

func inverseRoot(w *node, bits int) *node {
	return opRsqrt.to(bits, w).as("inverseRoot", "").means("rsqrt(%s)", w.ideal)
}

// to calls a built-in piece that takes its accuracy after its argument.
func (op operation) to(bits int, x *node) *node {
	if bits == kernels.Fine {
		op.cycles *= 1.6
	}
	return op.of(x, max(bits, kernels.Coarse))
}

// cubeRootGuess returns scaled and u, for which cbrt(w) is scaled * u^(-2/3), and u is a little above 1.
func cubeRootGuess(w *node) (scaled, u *node) {
	// A third of the bits, taken from a constant, is a guess at 1/cbrt(w).
	const origin = 1 + (kernels.ExponentBias*4.0/3)*kernels.FieldStep
	guess := opShiftLeft.of(opMad.of(opToFloat.of(w), -kernels.FieldStep*0x1p-23/3, origin), 9).as("guess", "")
	scaled = mul(mul(w, guess), guess).as("scaled", "")
	return scaled, mul(scaled, guess)
}

// withFewBits rounds a logarithm's factor to 14 bits. Then the chord's two terms are exact for w = 1, and cancel.
func withFewBits(factor float64) float64 {
	fraction, exponent := math.Frexp(factor)
	return math.Ldexp(math.Round(fraction*0x1p14), exponent-14)
}

// chord returns factor*(e + m - 1) + shift for w = 2^e * m, which w's bits are in fixed point. At powers of two that is a logarithm.
// With specials it lays the bits across the largest floats, so that zero gives an infinity and a negative w NaN.
func chord(w *node, factor, shift float64, specials bool) *node {
	if factor = withFewBits(factor); !specials {
		return mad(opToFloat.of(w), factor*0x1p-23, shift-kernels.ExponentBias*factor).as("chord", "the logarithm, but straight between powers of two")
	}
	return mad(fromTop(w), -topStep*factor, shift+topOrigin*factor).as("chord", "the logarithm, but straight between powers of two")
}

// The chord is topOrigin - topStep*fromTop(w).
const topStep, topOrigin = 0x1p-119, 0x1p128*topStep - kernels.ExponentBias

// fromTop takes w's bits from those of infinity. The patterns just below are evenly spaced numbers, and those just above are NaNs.
func fromTop(w *node) *node {
	bits := w
	if w.kind != call {
		bits = opFlush.of(w).as("flushed", "")
	}
	const note = "linear in the bits, infinite for zero and NaN below it"
	signed := opISub.of(kernels.InfinityBits, opShiftSigned.of(bits, 8)).as("top", note)
	// Flipping the sign makes a plain shift add 2^23. The NaN must be negative here, to be positive in the chord.
	unsigned := opCopySign.of(opISub.of(kernels.InfinityBits+1<<23, opShiftRight.of(opNeg.of(bits), 8)), bits).as("top", note)
	return opMad.of(w, -topStep, byChip(signed, unsigned))
}

// gapFormula is the gap between log2(m) and its chord, over x^2 + x, where x = 1 - m.
const gapFormula = "(log1p(-x)/log(2) + x)/(x*x + x)"

// gapParts returns 1 - m for w's mantissa m, and a factor that is zero where m is 1 or 2.
func gapParts(w *node) (fall, zeroAtEnds *node) {
	fall = opSub.of(1, opWithExponent.of(w, kernels.ExponentBias)).as("fall", "1 less the mantissa")
	return fall, opMad.of(fall, fall, fall)
}

// logarithm returns log2(w) for a positive normal w, and keeps its relative accuracy near 1.
func logarithm(w *node, degree int, specials bool) *node {
	fall, zeroAtEnds := gapParts(w)
	gap := standard("logGap", gapFormula, -1, 0, degree, false)
	return opMad.of(zeroAtEnds, gap.at(fall), chord(w, 1, 0, specials)).as("log", "").means("log2(%s)", w.ideal)
}

// roughLogarithm is cheaper, and has only absolute accuracy.
func roughLogarithm(w *node, degree int, specials bool) *node {
	bits, step, rest := opToFloat.of(w), 0x1p-23, standard("logRest", "log2(x) - x - 126", 1, 2, degree, false)
	if specials {
		bits, step, rest = fromTop(w), -topStep, standard("logTop", "log2(x) - x + 386", 1, 2, degree, false)
	}
	return opMad.of(bits, step, rest.at(opWithExponent.of(w, kernels.ExponentBias))).as("log", "").means("log2(%s)", w.ideal)
}

var standardTables sync.Map

// standard fits a polynomial that does not depend on the formula. Its coefficients are short as far as that costs little.
func standard(name, of string, lo, hi float64, degree int, relative bool) *table {
	key := fmt.Sprint(name, of, degree)
	if t, known := standardTables.Load(key); known {
		return t.(*table)
	}
	const points = 200
	problem, f := minimax.Problem{MinGain: 0.01, MaxBranches: 100}, parsed("%s", of)
	for i := range points {
		p := minimax.Point{X: lo + (hi-lo)*(1-math.Cos(math.Pi*(float64(i)+0.5)/points))/2, Weight: 1}
		if p.Y = f.At(p.X); relative {
			p.Weight = 1 / math.Abs(p.Y)
		}
		problem.Points = append(problem.Points, p)
	}
	for range degree + 1 {
		problem.Terms = append(problem.Terms, minimax.Term{Format: minimax.OneLoad})
	}
	least, _ := problem.Unrounded()
	fit, _ := problem.Solve()
	for i := 0; i <= degree && (fit.Coefficients == nil || fit.Error > 1.2*least); i++ {
		problem.Terms[i].Format = minimax.FP32
		fit, _ = problem.Solve()
	}
	t := &table{name: name, of: of, on: ulp.Range{Lo: lo, Hi: hi}, relative: relative, chain: chain{steps: degree}, coefficients: fit.Coefficients}
	standardTables.Store(key, t)
	return t
}
