package ulp

import (
	"math"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// anyWidth spreads a cluster over the whole axis.
const anyWidth = math.MaxUint32

// aimsFor returns the aims that take turns, a batch each. Their number is odd,
// so that chunks of any size meet them all.
func aimsFor(s Subject) []aim {
	if s.Reference == Pow && s.Numbers()[1] == ir.Real {
		return powAims
	}
	return []aim{anyBits, generalSpot, generalSpot, generalSpot, generalSpot}
}

var powAims = []aim{
	baseFirst(nearBoundary, largeResult),
	exponentFirst(smallExponent, anyResult),
	baseFirst(nearOne, anyResult),
	anyBits,
	baseFirst(nearBoundary, anyResult),
	exponentFirst(specialExponent, anyResult),
	negated(exponentFirst(integerExponent, anyResult)),
	baseFirst(anyBase, thresholdResult),
	boundaryBase,
	exponentFirst(specialExponent, thresholdResult),
	baseFirst(anyBase, anyResult),
	generalSpot,
	exponentFirst(smallExponent, largeResult),
	baseFirst(nearOne, largeResult),
	shortOperands,
}

func anyBits(s *sampler) spot {
	return spot{uint32(s.next()), uint32(s.next()), anyWidth, anyWidth}
}

func generalSpot(s *sampler) (at spot) {
	at.x, at.xWidth = generalOperand(s, &s.x)
	at.y, at.yWidth = generalOperand(s, &s.y)
	return at
}

// generalOperand knows nothing of the function, only where range reductions and special cases usually lie.
func generalOperand(s *sampler, a *axis) (centre, width uint32) {
	switch s.below(8) {
	case 0:
		return pick(&s.random, edgeMagnitudes) | s.sign(), s.width(5, 12)
	case 1:
		return uint32(BitsOf(float64(s.below(uint64(s.width(2, 9))))/2)) | s.sign(), s.width(5, 18)
	case 2:
		return nearBoundary(s) | s.sign(), s.width(5, 18)
	case 3:
		return nearOne(s), s.width(5, 18)
	case 4:
		return uint32(BitsOf(s.between(a.ends()))), 1 << 20
	case 5:
		return s.magnitude(-30, 30) | s.sign(), 1 << 23
	}
	return s.magnitude(-4, 7) | s.sign(), 1 << 23
}

// Bases.

func anyBase(s *sampler) uint32 { return s.magnitude(-126, 128) }

func nearOne(s *sampler) uint32 {
	distance := s.width(1, 23)
	return oneBits - distance + uint32(s.below(2*uint64(distance)))
}

// nearBoundary is near sqrt 2 times a power of two, where a logarithm's reduced argument is largest,
// or near another usual split. Half of them are within a binade of 1, where log2 x has no integer part.
func nearBoundary(s *sampler) uint32 {
	mantissa := pick(&s.random, []uint32{sqrt2Mantissa, sqrt2Mantissa, sqrt2Mantissa, 0x400000, 0x2aaaab, 0})
	reach := pick(&s.random, []int{1, 1, 4, 125})
	distance := s.width(16, 21)
	return s.magnitude(-reach, reach)&exponentField + mantissa - distance + uint32(s.below(2*uint64(distance)))
}

// Exponents.

func smallExponent(s *sampler) uint32 { return uint32(BitsOf(s.between(-16, 16))) }

func integerExponent(s *sampler) uint32 {
	return uint32(BitsOf(float64(s.below(uint64(s.width(2, 26)))))) | s.sign()
}

// specialExponent is one that a kernel may treat apart, or a neighbour of one.
func specialExponent(s *sampler) uint32 {
	switch s.below(4) {
	case 0:
		return pick(&s.random, edgeMagnitudes) | s.sign()
	case 1:
		return uint32(BitsOf(float64(s.below(65))/4)) | s.sign() + uint32(s.below(3)) - 1
	}
	return uint32(BitsOf(pick(&s.random, []float64{0.5, -0.5, -1, 2, 1, 3, -2, 1.5, 2.5, 16, -16})))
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
			return solveBase(s, s.heldY, result)
		}
		x := s.x.at(s.confine(&s.x, base(s)))
		log2x := lanes.Log2(x)
		log2, width := result(s)
		y := uint32(BitsOf(log2 / log2x))
		return spot{x, s.holdY(y), stray(log2x, width), width}
	}
}

// exponentFirst picks y, and then the x that gives the target. Short exponents stay as they are.
func exponentFirst(exponent func(*sampler) uint32, result target) aim {
	return func(s *sampler) spot { return solveBase(s, s.holdY(exponent(s)), result) }
}

func solveBase(s *sampler, y uint32, result target) spot {
	log2, width := result(s)
	log2x := log2 / Bits(y).Float()
	if !(math.Abs(log2x) < 128) {
		return spot{anyBase(s), y, 1 << 23, 1}
	}
	at := spot{uint32(BitsOf(lanes.Exp2(log2x))), y, max(stray(log2x, width), clusterLanes), 1}
	if y&0xff != 0 && !isInteger(y) {
		at.yWidth = width
	}
	return at
}

func negated(positive aim) aim {
	return func(s *sampler) spot {
		at := positive(s)
		at.x |= signBit
		return at
	}
}

// boundaryBase pairs a large reduced argument with the largest exponents of a narrow domain.
func boundaryBase(s *sampler) spot {
	lo, hi := s.y.ends()
	end := pick(&s.random, []float64{lo, hi})
	if !(math.Abs(end) < 256) {
		end = pick(&s.random, []float64{-16, 16})
	}
	return spot{nearBoundary(s), uint32(BitsOf(end * s.between(0.75, 1))), 1 << 16, 1 << 16}
}

// shortOperands have few significant bits, so that many of their powers are exact or ties.
func shortOperands(s *sampler) spot {
	y := uint32(BitsOf(pick(&s.random, []float64{1, 1, 2, 3, 0.5, -1})))
	return spot{anyBase(s) | s.sign(), y, 1 << 23, 1}
}
