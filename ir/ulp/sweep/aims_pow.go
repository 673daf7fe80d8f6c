package sweep

import (
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// Aims for x^y. Each picks one of x and y, and solves for the other so that the result lands on a target. They cover x near 1
// with a huge y, mantissas near sqrt 2, results near overflow and underflow, negative x with integer y, and special y.
var (
	sharpPowAims = []aim{
		exponentFirst(specialExponent, anyResult),
		negated(exponentFirst(integerExponent, anyResult)),
		baseFirst(anyBase, thresholdResult),
		exponentFirst(specialExponent, thresholdResult),
		shortOperands,
	}
	broadPowAims = []aim{
		baseFirst(nearBoundary, largeResult),
		exponentFirst(smallExponent, anyResult),
		baseFirst(nearOne, anyResult),
		anyBits,
		baseFirst(nearBoundary, anyResult),
		boundaryBase,
		baseFirst(anyBase, anyResult),
		generalSpot,
		exponentFirst(smallExponent, largeResult),
		baseFirst(nearOne, largeResult),
	}
)

// Bases.

func anyBase(s *sampler) uint32 { return s.magnitude(-126, 128) }

// Exponents.

func smallExponent(s *sampler) uint32 { return uint32(ulp.BitsOf(s.between(-16, 16))) }

func integerExponent(s *sampler) uint32 {
	return uint32(ulp.BitsOf(float64(s.below(uint64(s.width(2, 26)))))) | s.sign()
}

// specialExponent is one that a kernel may treat apart, or a neighbour of one.
func specialExponent(s *sampler) uint32 {
	switch s.below(4) {
	case 0:
		return pick(&s.random, edgeMagnitudes) | s.sign()
	case 1:
		return uint32(ulp.BitsOf(float64(s.below(65))/4)) | s.sign() + uint32(s.below(3)) - 1
	}
	return uint32(ulp.BitsOf(pick(&s.random, []float64{0.5, -0.5, -1, 2, 1, 3, -2, 1.5, 2.5, 16, -16})))
}

// A target chooses log2 of the result, and how many fp32 steps y may stray from giving it.
type target func(s *sampler) (log2 float64, width uint32)

func anyResult(s *sampler) (float64, uint32) { return s.between(-126, 128), 1 << 16 }

// largeResult magnifies the logarithm's error most.
func largeResult(s *sampler) (float64, uint32) {
	return s.between(112, 126) * float64(1-2*int(s.below(2))), 1 << 16
}

func thresholdResult(s *sampler) (float64, uint32) {
	return pick(&s.random, []float64{128, -126}), 4
}

// stray returns how many steps x may move before its logarithm has moved as far as width steps of y would take it.
func stray(log2x float64, width uint32) uint32 {
	return uint32(min(math.Abs(log2x)*float64(width), 1<<22)) + 2
}

// baseFirst picks x, and then the y that gives the target.
func baseFirst(base func(*sampler) uint32, result target) aim {
	return func(s *sampler) spot {
		if s.held {
			return solveBase(s, s.settle(1, 0), result)
		}
		x := s.axes[0].at(s.confine(&s.axes[0], base(s)))
		log2x := lanes.Log2(x)
		log2, width := result(s)
		y := uint32(ulp.BitsOf(log2 / log2x))
		return pair(x, y, stray(log2x, width), width)
	}
}

// exponentFirst picks y, and then the x that gives the target. Short exponents stay as they are.
func exponentFirst(exponent func(*sampler) uint32, result target) aim {
	return func(s *sampler) spot { return solveBase(s, s.settle(1, exponent(s)), result) }
}

func solveBase(s *sampler, y uint32, result target) spot {
	log2, width := result(s)
	log2x := log2 / ulp.Bits(y).Float()
	if !(math.Abs(log2x) < 128) {
		return pair(anyBase(s), y, 1<<23, 1)
	}
	return pair(uint32(ulp.BitsOf(lanes.Exp2(log2x))), y, stray(log2x, width), 1)
}

func negated(positive aim) aim {
	return func(s *sampler) spot {
		at := positive(s)
		at.at[0] |= float.SignBit
		return at
	}
}

// boundaryBase pairs a large reduced argument with the largest exponents of a narrow domain.
func boundaryBase(s *sampler) spot {
	lo, hi := s.axes[1].ends()
	end := pick(&s.random, []float64{lo, hi})
	if !(math.Abs(end) < 256) {
		end = pick(&s.random, []float64{-16, 16})
	}
	return pair(nearBoundary(s), uint32(ulp.BitsOf(end*s.between(0.75, 1))), 1<<16, 1<<16)
}

// shortOperands have few significant bits, so that many of their powers are exact or ties.
func shortOperands(s *sampler) spot {
	y := uint32(ulp.BitsOf(pick(&s.random, []float64{1, 1, 2, 3, 0.5, -1})))
	return pair(anyBase(s)|s.sign(), y, 1<<23, 1)
}
