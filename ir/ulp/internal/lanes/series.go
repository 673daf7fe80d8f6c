// Package lanes does the checker's arithmetic on many lanes at once, with AVX2.
//
// Each batch function handles the ordinary lanes and lists the others for the
// caller's full rules. Without AVX2 it lists them all, so the full rules are both
// the fallback and the oracle of the vector code.
package lanes

import "math"

//go:generate go run ./asmgen -out lanes_amd64.s -stubs stubs_amd64.go -pkg lanes

// Log2 and Exp2 together give 2^(y*log2 x) to about 2^-41, which is 1e-5 ULP of fp32.
// They use no tables, since vectors look them up slowly, and fuse every multiply-add
// explicitly, so that all platforms and the vector code compute the same bits.

// Constants that the vector code shares.
const (
	// LogOrigin is the bits of sqrt(1/2), where the reduced interval starts.
	LogOrigin = 0x3f3504f3
	// RoundingShift rounds a sum to an integer.
	RoundingShift = 0x1.8p52
	// LargestPower keeps 2^t within float64 and far outside fp32. It is no integer, or 2^t would look exact.
	LargestPower = 1000.3
	// SmallestPower keeps 2^t on its own side of 1, where the size of an ULP changes.
	SmallestPower = 0x1p-50

	// ExactWindow, in float64 steps, is wider than the error of 2^(y*log2 x).
	ExactWindow = 1 << 16
	// MidpointBits are those that fp32 numbers, and the ties between them, leave clear in a float64.
	MidpointBits = 1<<28 - 1
)

// Taylor coefficients, highest first: log2((1+s)/(1-s))/s in s^2, and 2^r in r.
var LogSeries, ExpSeries = series()

func series() (log [9]float64, exp [11]float64) {
	for k := range log {
		log[len(log)-1-k] = 2 / math.Ln2 / float64(2*k+1)
	}
	term := 1.0
	for k := range exp {
		exp[len(exp)-1-k] = term
		term *= math.Ln2 / float64(k+1)
	}
	return log, exp
}

func horner(x float64, coefficients []float64) float64 {
	p := coefficients[0]
	for _, c := range coefficients[1:] {
		p = math.FMA(p, x, c)
	}
	return p
}

// Log2 returns log2|x| for the bits of a normal fp32 number, exactly so for a power of two.
func Log2(x uint32) float64 {
	offset := x&0x7fffffff - LogOrigin
	m := float64(math.Float32frombits(offset&0x007fffff + LogOrigin))
	s := (m - 1) / (m + 1)
	return math.FMA(horner(s*s, LogSeries[:]), s, float64(int32(offset)>>23))
}

// Exp2 returns 2^t, with |t| held between SmallestPower and LargestPower.
func Exp2(t float64) float64 {
	t = math.Copysign(min(max(math.Abs(t), SmallestPower), LargestPower), t)
	shifted := t + RoundingShift
	p := horner(t-(shifted-RoundingShift), ExpSeries[:])
	return math.Float64frombits(math.Float64bits(p) + math.Float64bits(shifted)<<52)
}

// MayBeExact says that a power is within its error of an fp32 number, or of a tie between two.
func MayBeExact(v float64) bool {
	return (math.Float64bits(v)+ExactWindow)&MidpointBits < 2*ExactWindow
}
