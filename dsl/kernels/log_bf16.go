package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// With x = 2^e * m and m in [1, 2), x's bits are e + m - 1 in fixed point. That is the chord of log2(x)
// between two powers of two. The logarithms for a 16-bit Dst add a polynomial for the gap above it.

// Log2BF16 returns log2(x) rounded to bf16, for any bf16 x.
func Log2BF16(x Float) Float { return RoundArithmetic(logOfBF16(x, 1, log2Chain)) }

// scaledLog2BF16 is the body for factor * log2(x), with a factor of at most 1.
func scaledLog2BF16(factor float64, chain *Table) func(Float) Float {
	return func(x Float) Float {
		if x.Template(KnownBF16) {
			return RoundArithmetic(logOfBF16(x, factor, chain))
		}
		return RoundArithmetic(logOfFP16(x, factor))
	}
}

// knownBF16 names the quicker variant in a contract.
const knownBF16 = "DST_IS_BF16=true"

var (
	logEntry = Symbol{Template: []TemplateParam{Approximation, FP32Dst, Iterations.Or("8"), KnownBF16}}
	logInit  = Symbol{Template: []TemplateParam{Approximation, FP32Dst, KnownBF16}}
)

const (
	// chordStep is 1 / (2^15 spacings of the largest floats).
	chordStep = 0x1p-119
	// The chord is chordOrigin - chordStep*chordFromTop(x).
	chordOrigin = 0x1p128*chordStep - 127
)

// chordFromTop turns x's bits into a float that is linear in them. It shifts them right by 8, and subtracts
// that from the bits of infinity. The patterns just below infinity's are evenly spaced numbers, and those
// just above are NaNs. So the special cases need no test:
// the result is +Inf for zero, -Inf for infinity, and NaN for a negative x or NaN.
// tiny is any positive number up to chordStep, best one that the caller loads anyway.
func chordFromTop(x Float, tiny float64) Float { return chordOfFlushed(x, Flush(x), tiny) }

// chordOfFlushed is chordFromTop for a caller that has Flush(x), as it does if x is a result of arithmetic.
func chordOfFlushed(x, flushed Float, tiny float64) Float {
	var top Float
	if x.Target().HasSignedShift() {
		top = ISub(InfinityBits, ShiftRightSigned(flushed.Bits(), 8)).AsFloat()
	} else {
		// The same number: flipping the sign first makes a plain shift add 2^23.
		top = ISub(InfinityBits+1<<23, ShiftRight(Neg(flushed).Bits(), 8)).AsFloat()
	}
	if !x.Target().IEEESpecials() {
		top = CopySign(top, flushed) // the NaN must be negative here, to be positive in the chord
	}
	return Mad(x, -tiny, top) // changes nothing unless x is infinite or NaN
}

// logChainTable declares m - log2(m) - 1/2 as v^2 * chordStep, where v is a quartic in m * 2^14.
// Each logarithm has its own, so that the fit can steer it past that one's near-ties.
func logChainTable(name string) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(wide float64) float64 { return wide*0x1p-14 - math.Log2(wide*0x1p-14) - 0.5 }, On: Range{Lo: 0x1p14, Hi: 0x1.fep14},
		Steps: func(wide Float, c []float64) Float {
			v := logQuartic(wide, c)
			return Mul(Mul(v, v), chordStep)
		},
		Start: []float64{-0.62424, 37619, -5.2243e8, 5.2454e17}, Terms: ShortTerms(4, 0, 1),
	})
}

// logQuartic is that v: the square of a quadratic, plus a constant. Each step needs only the one before, which leaves registers for constants.
func logQuartic(wide Float, c []float64) Float {
	line := Mad(wide, c[0], c[1])
	u := Mad(line, line, c[2])
	return Mad(u, u, c[3])
}

var (
	log2Chain  = logChainTable("log2_bf16")
	logChain   = logChainTable("log_bf16")
	log10Chain = logChainTable("log10_bf16")
)

// logOfBF16 returns factor * log2(x) for a bf16 x. With x = 2^e * m, its bits give e + m - 1, the chord
// of the logarithm between powers of two. A polynomial in m adds the rest, and two squarings take that
// to degree 8 in four steps. It is fitted to the 128 mantissas of bf16, and promises nothing between them.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.05 where the fit tips a near-tie.
func logOfBF16(x Float, factor float64, chain *Table) Float {
	// With 14 bits in the factor, the two terms of the last step are exact for x = 1, and cancel.
	mantissa, exponent := math.Frexp(factor)
	factor = math.Ldexp(math.Round(mantissa*0x1p14), exponent-14)
	step, origin := chordStep*factor, (chordOrigin+0.5)*factor

	wide := WithExponent(x, 127+14) // m * 2^14
	v := logQuartic(wide, chain.Coefficients(wide))
	sum := Mad(v, v, chordFromTop(x, step))
	return Mad(sum, -step, origin)
}

// logGap is the gap between log2(m) and its chord m - 1, divided by g^2 + g, where g = 1 - m.
func logGap(g float64) float64 { return (math.Log1p(-g)*math.Log2E + g) / (g*g + g) }

// logGapRelative weighs an error in logGap so that it is relative to the logarithm, on both sides of x = 1.
func logGapRelative(g, _ float64) float64 {
	log := math.Log1p(-g) * math.Log2E
	return (g*g + g) / min(log, 1-log)
}

var logGapTable = Fit(Polynomial{
	Name: "log_fp16", Of: logGap, On: Range{Lo: -1, Hi: 0}, Weight: logGapRelative, Degree: 4, Terms: ShortTerms(5, 0, 1, 2, 3, 4),
})

// logOfFP16 returns factor * log2(x) for a bf16 or fp16 x. With x = 2^e * m, its bits give e + m - 1,
// the chord of the logarithm between powers of two. A polynomial adds the rest. It is zero for
// m = 1 and m = 2, so the sum keeps its relative accuracy on both sides of x = 1.
//
// Error, in ULPs of bf16: 0.5 from rounding, and up to 0.03 from the fit.
func logOfFP16(x Float, factor float64) Float {
	top := chordFromTop(x, chordStep)
	g := Sub(1, WithExponent(x, 127))
	zeroAtEnds, gap := Mad(g, g, g), logGapTable.At(g)
	if factor == 1 && !x.Target().IEEESpecials() {
		// A NaN must end in a product with a number below 1.
		twiceChord := Mad(top, -2*chordStep, 2*chordOrigin)
		return Mad(twiceChord, 0.5, Mul(zeroAtEnds, gap))
	}
	log2 := Mad(zeroAtEnds, gap, Mad(top, -chordStep, chordOrigin))
	if factor == 1 {
		return log2
	}
	return Mul(log2, factor)
}
