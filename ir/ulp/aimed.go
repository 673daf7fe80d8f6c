package ulp

import (
	"fmt"
	"math/bits"
)

// DefaultSeed is the seed that commands and contracts use unless told another.
const DefaultSeed = 1

// Aimed is n seeded samples of a domain, placed where kernels tend to fail.
// The last eighth of each chunk is a local search around its worst cases.
func Aimed(d Domain, n, seed uint64) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		name := fmt.Sprintf("aimed samples with seed %d", seed)
		return plan{name: name, parts: []part{aimed(s, axes, n, seed)}}, checkSamples(n)
	})
}

// Sampled is the usual test of a domain, of n inputs in all: Edges, ExactCases and then Aimed samples.
// The first two are left out if they would take more than half of n.
func Sampled(d Domain, n, seed uint64) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		var p plan
		for _, fixed := range []struct {
			name string
			part
		}{{"edge grid, ", edgeGrid(axes)}, {"exact cases, ", exactCases(s, axes)}} {
			if fixed.lanes > 0 && p.lanes()+fixed.lanes <= n/2 {
				p.name, p.parts = p.name+fixed.name, append(p.parts, fixed.part)
			}
		}
		p.name += fmt.Sprintf("aimed samples with seed %d", seed)
		p.parts = append(p.parts, aimed(s, axes, n-p.lanes(), seed))
		return p, checkSamples(n)
	})
}

// Within is the strongest test of a domain in at most n inputs: Exhaustive if that fits, and otherwise Sampled.
func Within(d Domain, n, seed uint64) Inputs {
	return Inputs{func(s Subject) (plan, error) {
		if p, err := Exhaustive(d).plan(s); err == nil && p.lanes() <= n {
			return p, nil
		}
		return Sampled(d, n, seed).plan(s)
	}}
}

func checkSamples(n uint64) error {
	if n == 0 || n > MaxInputs {
		return fmt.Errorf("the number of samples must be from 1 to %d, not %d", uint64(MaxInputs), n)
	}
	return nil
}

// aimed gives large sweeps large chunks, in which the search can climb further.
func aimed(s Subject, axes []axis, n, seed uint64) part {
	chunkLanes := min(max(n/64, 1<<16), 1<<22) / batchLanes * batchLanes
	aims := aimsFor(s)
	return part{n, (n + chunkLanes - 1) / chunkLanes, func(w *worker, chunk uint64) error {
		w.floor = 0 // the search starts from this chunk's own worst, whatever other chunks have found
		sampler := &sampler{random: newRandom(seed, chunk), x: axes[0], y: append(axes[:len(axes):len(axes)], axis{size: 1, list: []int64{0}})[1], rest: axes[min(2, len(axes)):], scalar: len(axes) > 1 && s.operands() == 1}
		lanes := min(chunkLanes, n-chunk*chunkLanes)
		// Small sweeps use small batches, so that they still see every aim.
		step := min(max(lanes/16/clusterLanes, 1)*clusterLanes, batchLanes)
		for done := uint64(0); done < lanes; done += step {
			aim := aims[(chunk*chunkLanes+done)/step%uint64(len(aims))]
			if w.searching = done >= lanes-lanes/8 && len(w.tally.Worst) > 0; w.searching {
				aim = climb(w.tally.Worst)
			}
			count := int(min(step, lanes-done))
			sampler.fill(w, count, aim)
			w.filled = count
			if err := w.flush(); err != nil {
				return err
			}
		}
		return nil
	}}
}

// clusterLanes samples share one spot, which spreads the cost of choosing it.
const clusterLanes = 32

// A spot is a neighbourhood of inputs. Its widths are in fp32 steps.
type spot struct {
	x, y           uint32
	xWidth, yWidth uint32
}

// An aim chooses a spot. If x depends on y, it takes y from holdY, since a batch may have to share one.
type aim func(s *sampler) spot

type sampler struct {
	random
	x, y   axis
	rest   []axis
	scalar bool
	held   bool // the batch's scalar y is chosen
	heldY  uint32
}

// holdY returns the y to use in place of a proposed one, which may lie outside the domain.
func (s *sampler) holdY(y uint32) uint32 {
	if !s.held {
		s.heldY, s.held = s.y.at(s.confine(&s.y, y)), s.scalar
	}
	return s.heldY
}

// confine returns the number of a value on an axis, or of a random one if the axis lacks it.
func (s *sampler) confine(a *axis, value uint32) uint64 {
	if i, ok := a.find(value); ok {
		return i
	}
	// Most bit patterns of a range around zero are tiny, so sample by value too.
	if a.list == nil && s.below(4) != 0 {
		if i, ok := a.find(uint32(BitsOf(s.between(a.ends())))); ok {
			return i
		}
	}
	return s.below(a.size)
}

func (s *sampler) fill(w *worker, n int, aim aim) {
	s.held = false
	for first := 0; first < n; first += clusterLanes {
		spot := aim(s)
		s.scatter(&s.x, (*[clusterLanes]uint32)(w.words[0][first:]), spot.x, spot.xWidth)
		if w.operands > 1 {
			s.scatter(&s.y, (*[clusterLanes]uint32)(w.words[1][first:]), spot.y, spot.yWidth)
		} else if first == 0 {
			if y := s.holdY(spot.y); len(w.words) > 1 {
				w.words[1][0] = y
			}
		}
		for i := range s.rest {
			if centre, width := generalOperand(s, &s.rest[i]); 2+i < w.operands {
				s.scatter(&s.rest[i], (*[clusterLanes]uint32)(w.words[2+i][first:]), centre, width)
			} else {
				w.words[2+i][0] = s.rest[i].at(s.confine(&s.rest[i], centre))
			}
		}
	}
}

// scatter fills out with random values of an axis from a window around centre.
func (s *sampler) scatter(a *axis, out *[clusterLanes]uint32, centre, width uint32) {
	size := uint64(1)
	if width > 1 {
		size = min(max(uint64(width>>a.shift), 8), a.size)
	}
	i := s.confine(a, centre)
	first := min(i-min(i, size/2), a.size-size)
	bits, step, even := a.run(first, size)
	if !even {
		for lane := range out {
			out[lane] = a.at(first + s.below(size))
		}
		return
	}
	// Equal strides around the window are cheaper than random points, and repeat less.
	position, stride := uint32(s.next()), pick(&s.random, strides)+uint32(s.below(1<<22))
	for lane := range out {
		out[lane] = bits + step*uint32(uint64(position)*size>>32)
		position += stride
	}
}

// strides are the fractions of the golden ratio and of the roots of 2, 3 and 7, whose multiples spread evenly.
var strides = []uint32{0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0xa54ff53a}

// climb aims at the neighbours of the worst cases so far. A kernel's error is a part that x fixes,
// times y, plus rounding noise. So holding one operand while the other moves keeps what was found.
func climb(worst []Outcome) aim {
	return func(s *sampler) spot {
		from := worst[min(s.below(uint64(len(worst))), s.below(uint64(len(worst))))]
		at := spot{x: uint32(from.X), y: uint32(from.Y), xWidth: s.width(6, 20), yWidth: s.width(6, 22)}
		switch move := s.below(4); {
		case s.scalar && move < 2:
			at.y += uint32(s.below(uint64(at.yWidth))) - at.yWidth/2
		case s.y.size > 1 && move < 2:
			at.xWidth = 1
		case move == 2:
			at.yWidth = 1
		}
		return at
	}
}

// random is the wyrand generator: one multiplication a draw, and the same stream everywhere.
type random uint64

func newRandom(seed, stream uint64) random {
	fromSeed, fromStream := random(seed), random(^stream)
	return random(fromSeed.next() ^ bits.RotateLeft64(fromStream.next(), 32))
}

func (r *random) next() uint64 {
	*r += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*r), uint64(*r)^0xe7037ed1a0b428db)
	return high ^ low
}

func (r *random) below(n uint64) uint64 {
	high, _ := bits.Mul64(r.next(), n)
	return high
}

func (r *random) between(lo, hi float64) float64 {
	return lo + float64((hi-lo)*float64(int64(r.next()>>11))*0x1p-53)
}

// width returns a power of two from 2^lo to 2^hi.
func (r *random) width(lo, hi uint64) uint32 { return 1 << (lo + r.below(hi-lo+1)) }

func (r *random) sign() uint32 { return uint32(r.next()) & signBit }

// magnitude returns a positive number from 2^lo up to 2^hi, evenly over bit patterns.
func (r *random) magnitude(lo, hi int) uint32 {
	return uint32(lo+127)<<23 + uint32(r.below(uint64(hi-lo)<<23))
}

func pick[T any](r *random, from []T) T { return from[r.below(uint64(len(from)))] }
