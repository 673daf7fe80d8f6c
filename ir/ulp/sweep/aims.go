package sweep

import (
	"math"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// A spot is a neighbourhood of inputs. Its widths are in fp32 steps, or integers.
type spot struct {
	at, width ulp.Point
	pinned    bool // take this very input, and not its cell
}

// pair is a spot for a kernel of two inputs.
func pair(x, y, xWidth, yWidth uint32) spot {
	return spot{at: ulp.Point{x, y}, width: ulp.Point{xWidth, yWidth}}
}

// anyWidth spreads a spot over the whole axis.
const anyWidth = math.MaxUint32

// An aim chooses a spot, which may lie outside the domain. If x depends on y, it first asks sampler.settle what y will be.
type aim func(s *sampler) spot

// aimsFor returns the aims that take turns, a batch each. The sharp ones
// need exact values, and the broad ones do not mind being moved a few steps.
func aimsFor(s Subject) (sharp, broad []aim) {
	if s.Reference == ulp.Pow && s.Numbers()[1] == ir.Real {
		return sharpPowAims, broadPowAims
	}
	return []aim{generalSpot}, []aim{anyBits, generalSpot, generalSpot, generalSpot, generalSpot}
}

func anyBits(s *sampler) (at spot) {
	for input := range s.axes {
		at.width[input] = anyWidth
	}
	return at
}

// generalSpot knows nothing of the function, only where range reductions and special cases usually lie.
func generalSpot(s *sampler) (at spot) {
	for input := range s.axes {
		switch a := &s.axes[input]; {
		case input > 0 && a.number == s.axes[input-1].number && s.below(8) == 0: // for kernels that compare or subtract their inputs
			at.at[input], at.width[input] = at.at[input-1], at.width[input-1]
		case a.number == ir.Real:
			at.at[input], at.width[input] = generalFloat(s, a)
		default:
			at.at[input], at.width[input] = pick(&s.random, edgeIntegers), s.width(1, 8)*s.width(0, 1)*uint32(1+s.below(2)<<s.below(22))
		}
	}
	return at
}

func generalFloat(s *sampler, a *axis) (centre, width uint32) {
	switch s.below(8) {
	case 0:
		return pick(&s.random, edgeMagnitudes) | s.sign(), s.width(5, 12)
	case 1:
		return uint32(ulp.BitsOf(float64(s.below(uint64(s.width(2, 9))))/2)) | s.sign(), s.width(5, 18)
	case 2:
		return nearBoundary(s) | s.sign(), s.width(5, 18)
	case 3:
		return nearOne(s), s.width(5, 18)
	case 4:
		return uint32(ulp.BitsOf(s.between(a.ends()))), 1 << 20
	case 5:
		return s.magnitude(-30, 30) | s.sign(), 1 << 23
	}
	return s.magnitude(-4, 7) | s.sign(), 1 << 23
}

func nearOne(s *sampler) uint32 {
	distance := s.width(1, 23)
	return float.OneBits - distance + uint32(s.below(2*uint64(distance)))
}

// nearBoundary is near sqrt 2 times a power of two, where a logarithm's reduced argument is largest,
// or near another usual split. Half of them are within a binade of 1, where log2 x has no integer part.
func nearBoundary(s *sampler) uint32 {
	mantissa := pick(&s.random, []uint32{float.Sqrt2Mantissa, float.Sqrt2Mantissa, float.Sqrt2Mantissa, 0x400000, 0x2aaaab, 0})
	reach := pick(&s.random, []int{1, 1, 4, 125})
	distance := s.width(16, 21)
	return s.magnitude(-reach, reach)&float.ExponentField + mantissa - distance + uint32(s.below(2*uint64(distance)))
}

// atScalars takes its scalars from one of some settings, and lets another aim choose the operands.
func atScalars(settings []ulp.Point, operands aim) aim {
	return func(s *sampler) spot {
		if !s.held {
			s.hold(spot{at: pick(&s.random, settings)})
		}
		return operands(s)
	}
}

// climb aims at the neighbours of the worst cases so far. A kernel's error is often a part that
// x fixes, times y, plus rounding noise. So holding one input while another moves keeps what was found.
func climb(worst []Outcome) aim {
	return func(s *sampler) spot {
		at := spot{at: worst[min(s.below(uint64(len(worst))), s.below(uint64(len(worst))))].Input()}
		for input := range s.axes {
			if input == s.along || s.below(2) == 0 {
				at.width[input] = s.width(6, 22)
			}
		}
		// Most tries are of one lane, which tells as much about a distant place as a whole cell would.
		if at.pinned = s.below(4) != 0; at.pinned && s.operands > 1 {
			at.width[s.along], at.width[s.split] = 1, s.width(10, 22)
		}
		return at
	}
}
