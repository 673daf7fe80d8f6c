package schedule

import (
	"math/bits"
	"slices"
)

// Costs and temperatures. A move that costs one temperature is taken half the time.
const (
	cycleCost           = 256
	liveCost            = 1 // a slight pull towards free registers, which hoisting can then take
	hot, cold           = 80, 24
	lenient, strict     = 64, 320 // the cost of one register too many at one step
	stages              = 16
	shortMove, longMove = 6, 24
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

// shift moves one unit earlier or later, taking along whatever the data flow ties to it.
func (s *search) shift(c climate) {
	at := s.troubled()
	if s.units[s.order[at]].barrier {
		return
	}
	reach := shortMove
	if s.below(8) == 0 {
		reach = longMove
	}
	distance := 1 + s.below(reach)
	s.mark++
	var from, to int
	if s.below(2) == 0 {
		from, to = s.markEarlier(at, distance)
	} else {
		from, to = s.markLater(at, distance)
	}
	s.window = append(s.window[:0], s.order[from:to]...)
	if !s.partition(from) {
		return
	}
	s.renumber(from, to)
	if change, end := s.evaluate(from, to); s.accepts(change, c) {
		s.commit(from, end, change)
		return
	}
	copy(s.order[from:], s.window)
	s.renumber(from, to)
}

// markEarlier marks a unit and those before it that it needs. They go first.
func (s *search) markEarlier(at, distance int) (from, to int) {
	s.marks[s.order[at]] = s.mark
	for from = at; ; from-- {
		if u := s.order[from]; s.marks[u] == s.mark {
			for _, st := range s.steps[s.units[u].first:s.units[u].end] {
				for _, v := range st.in {
					if v >= 0 {
						s.marks[s.values[v].unit] = s.mark
					}
				}
			}
		} else {
			distance--
		}
		if distance == 0 || from == 0 || at-from > 2*longMove || s.units[s.order[from-1]].barrier {
			return from, at + 1
		}
	}
}

// markLater marks the units after one that can do without it. They go first.
func (s *search) markLater(at, distance int) (from, to int) {
	from = at
	if s.below(2) == 0 {
		for from > 0 && at-from < 4 && s.units[s.order[from-1]].loader {
			from--
		}
	}
	for to = at + 1; distance > 0 && to < len(s.order) && to-at < 2*longMove && !s.units[s.order[to]].barrier; to++ {
		if u := s.order[to]; !s.needsUnmarked(u, int32(from)) {
			s.marks[u] = s.mark
			distance--
		}
	}
	return from, to
}

func (s *search) needsUnmarked(u, from int32) bool {
	for _, st := range s.steps[s.units[u].first:s.units[u].end] {
		for _, v := range st.in {
			if v < 0 {
				continue
			}
			if def := s.values[v].unit; def != u && s.position[def] >= from && s.marks[def] != s.mark {
				return true
			}
		}
	}
	return false
}

// partition puts the window's marked units first, and reports whether that changed anything.
func (s *search) partition(from int) (changed bool) {
	s.rest = s.rest[:0]
	for _, u := range s.window {
		if s.marks[u] == s.mark {
			s.order[from] = u
			from++
			changed = changed || len(s.rest) > 0
		} else {
			s.rest = append(s.rest, u)
		}
	}
	copy(s.order[from:], s.rest)
	return changed
}

// toggleLoad makes one use of a source, and the later ones that share its load,
// take the load of the use before it; or, if they already do, one of their own.
func (s *search) toggleLoad(c climate) {
	index := s.shared[s.below(len(s.shared))]
	src := &s.sources[index]
	use, previous := src.uses[s.below(len(src.uses))], int32(none)
	for _, other := range src.uses {
		if s.before(other, use) && (previous == none || s.before(previous, other)) {
			previous = other
		}
	}
	current := s.instanceAt(use, index)
	if current == none || previous == none || s.units[s.steps[previous].unit].epoch != s.units[s.steps[use].unit].epoch {
		return
	}
	target := s.instanceAt(previous, index)
	if target == current {
		target = src.instances[slices.IndexFunc(src.instances, func(v int32) bool { return len(s.values[v].users) == 0 })]
	}

	from, to := s.span(current, target, use)
	s.window = append(s.window[:0], s.order[from:to]...)
	moved := s.handOver(current, target, use)
	s.rest = s.rest[:0]
	var dropped tally
	for _, u := range s.window {
		if u == s.steps[use].unit && len(s.values[target].users) == moved {
			for loader := s.values[target].loader; loader <= s.values[target].unit; loader++ {
				s.rest, s.scores[loader] = append(s.rest, loader), score{}
			}
		}
		if v := &s.values[current]; len(v.users) == 0 && u >= v.loader && u <= v.unit {
			dropped.add(s.scores[u].tally, 1)
		} else {
			s.rest = append(s.rest, u)
		}
	}
	s.splice(from, len(s.window), s.rest)
	change, end := s.evaluate(from, from+len(s.rest))
	if change.add(dropped, -1); s.accepts(change, c) {
		s.commit(from, end, change)
		return
	}
	s.splice(from, len(s.rest), s.window)
	s.handBack(target, current, moved)
}

// span returns the positions whose cost can change when a use and those after it go from one load to another.
func (s *search) span(current, target, use int32) (from, to int) {
	first, last := s.position[s.steps[use].unit], s.position[s.steps[use].unit]
	for _, v := range [...]int32{current, target} {
		latestBefore := int32(none)
		for _, user := range s.values[v].users {
			at := s.position[s.steps[user].unit]
			if last = max(last, at); s.before(user, use) {
				latestBefore = max(latestBefore, at)
			}
		}
		if latestBefore != none {
			first = min(first, latestBefore)
		} else if len(s.values[v].users) > 0 {
			first = min(first, s.position[s.values[v].loader])
		}
	}
	return int(first), int(last) + 1
}

func (s *search) handOver(current, target, use int32) (moved int) {
	kept := s.values[current].users[:0]
	for _, user := range s.values[current].users {
		if s.before(user, use) {
			kept = append(kept, user)
			continue
		}
		s.redirect(user, current, target)
		s.values[target].users = append(s.values[target].users, user)
		moved++
	}
	s.values[current].users = kept
	return moved
}

func (s *search) handBack(target, current int32, moved int) {
	users := s.values[target].users
	for _, user := range users[len(users)-moved:] {
		s.redirect(user, target, current)
		s.values[current].users = append(s.values[current].users, user)
	}
	s.values[target].users = users[:len(users)-moved]
}

func (s *search) splice(from, length int, units []int32) {
	s.order = slices.Replace(s.order, from, from+length, units...)
	if length == len(units) {
		s.renumber(from, from+length)
	} else {
		s.renumber(from, len(s.order))
	}
}
