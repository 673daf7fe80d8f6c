package schedule

import "math/bits"

// Costs and temperatures. A move that costs one temperature is taken half the time.
const (
	cycleCost           = 256
	liveCost            = 1 // a slight pull towards free registers, which hoisting can then take
	hot, cold           = 80, 24
	lenient, strict     = 64, 320 // the cost of one register too many at one step
	stages              = 16
	shortMove, longMove = 6, 24
	widestWindow        = 48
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
func (s *search) anneal(effort int) {
	best, bestTotal, bound := s.save(nil), s.total, s.lowerBound()
	moves := effort * len(s.order) / stages
	for stage := int32(0); stage < stages && (bestTotal.excess > 0 || bestTotal.cycles > bound); stage++ {
		c := climate{hot + (cold-hot)*stage/(stages-1), lenient + (strict-lenient)*stage/(stages-1)}
		for range moves {
			if s.below(2*len(s.order)) < len(s.shared) {
				s.toggleLoad(c)
			} else {
				s.shift(c)
			}
			if s.total.better(bestTotal) {
				best, bestTotal = s.save(best), s.total
			}
		}
	}
	if bestTotal.better(s.total) {
		s.restore(best)
	}
}

func (s *search) below(n int) int { return int(s.random.Uint64() >> 32 * uint64(n) >> 32) }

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

// troubled picks a position, preferring the neighbourhood of a wasted cycle or of too many live values.
func (s *search) troubled() int {
	at := s.below(len(s.order))
	for range 3 {
		u := s.order[at]
		if sc := &s.scores[u]; sc.excess > 0 || sc.cycles > s.units[u].end-s.units[u].first {
			return min(max(at+s.below(7)-3, 0), len(s.order)-1)
		}
		at = s.below(len(s.order))
	}
	return at
}
