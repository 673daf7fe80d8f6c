package schedule

import "math/bits"

// Costs are in 256ths of a cycle. A move that costs as much as the temperature is taken half the time.
// The values were found by trial on the built-in kernels: they trade the search's time against cycles, and cannot make code wrong.
const (
	cycleCost = 256
	// liveCost, for each live value at each step, breaks ties towards free registers, which hoisting can then take.
	liveCost = 1
	// A cooling goes in stages from hot, where a move that loses a cycle is taken one time in 6, to cold, one in 570.
	stages    = 16
	hot, cold = 96, 28
	// One register too many at one step costs a quarter of a cycle at first, so that the search can pass
	// through orders that do not fit, and more than a cycle at last, so that it does not end in one.
	lenient, strict = 64, 320
)

// How the effort is spread.
const (
	wholeEffort   = 150  // moves for each unit in the first cooling, of the whole order
	stretch       = 32   // units in each later cooling
	stretchEffort = 100  // and its moves for each of them
	mostUnits     = 2000 // a longer order gets no more moves than this one, as each costs more
)

// A climate is the temperature and the penalty of one stage.
type climate struct{ temperature, penalty int32 }

func (t tally) better(other tally) bool {
	if t.excess != other.excess {
		return t.excess < other.excess
	}
	return t.cycles < other.cycles
}

// anneal tries effort moves for each unit, and ends in the best state that it saw.
// After one cooling of the whole order it reheats a stretch at a time, keeping
// each result that is no worse, so that luck in different places adds up.
func (s *search) anneal(effort int) {
	effort = min(effort, effort*mostUnits/len(s.order))
	moves, bound := effort*len(s.order), s.lowerBound()
	moves -= s.cool(0, len(s.order), min(effort, wholeEffort), bound)
	if s.total.excess > 0 && s.nearlyFits() {
		moves *= 2
	}
	for moves > 0 && s.nearlyFits() && (s.total.excess > 0 || s.total.cycles > bound) {
		from := max(s.troubled(0, len(s.order))-stretch/2, 0)
		moves -= s.cool(from, min(stretch, len(s.order)-from), stretchEffort, bound)
	}
}

// cool anneals the moves that start in one stretch of the order, and returns how many it was allowed.
func (s *search) cool(from, length, effort int, bound int32) int {
	s.best = s.save(s.best)
	best, moves := s.total, 1+effort*length/int(stages)
	for stage := int32(0); stage < stages && (best.excess > 0 || best.cycles > bound); stage++ {
		c := climate{hot + (cold-hot)*stage/(stages-1), lenient + (strict-lenient)*stage/(stages-1)}
		for range moves {
			at := s.troubled(from, length)
			if !s.toggleLoad(at, c) {
				s.shift(at, c)
			}
			if s.total.better(best) {
				s.best, best = s.save(s.best), s.total
			}
		}
	}
	if best.better(s.total) {
		s.restore(s.best)
	}
	return moves * int(stages)
}

// below returns a random number from 0 to n-1.
func (s *search) below(n int) int { return int(s.random.Uint64() >> 32 * uint64(n) >> 32) }

// accepts decides on a move: one of cost c is taken with probability 2^(-c/temperature).
func (s *search) accepts(change tally, c climate) bool {
	cost := change.cycles*cycleCost + change.excess*c.penalty + change.live*liveCost
	if cost <= 0 {
		return true
	}
	// -log2 of a uniform number, in 256ths, with a straight line between powers of two.
	draw := s.random.Uint64() | 1
	zeros := bits.LeadingZeros64(draw)
	surprise := int32(zeros+1)<<8 - int32(draw<<(zeros+1)>>56)
	return cost <= c.temperature*surprise>>8
}

// troubled picks a random position. If one of two draws finds a wasted cycle, or too many live values, it picks near that.
func (s *search) troubled(from, length int) int {
	last := len(s.order) - 1
	for range 2 {
		at := min(from+s.below(length), last)
		u := s.order[at]
		if sc := &s.scores[u]; sc.excess > 0 || sc.cycles > s.units[u].end-s.units[u].first {
			return min(max(at+s.below(7)-3, 0), last)
		}
	}
	return min(from+s.below(length), last)
}
