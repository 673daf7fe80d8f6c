package schedule

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir/asm"
)

// toggleLoad makes a unit's use of a source, and the later ones that share its load, take the
// load of the use before it; or, if they already do, one of their own. It reports whether there was such a use.
func (s *search) toggleLoad(at int, c climate) bool {
	use := s.units[s.order[at]].first
	current := s.steps[use].in[s.below(4)]
	if current < 0 || s.values[current].source == none {
		return false
	}
	index := int(s.values[current].source)
	src, previous := &s.sources[index], s.previousUse(at, index)
	if previous == none {
		return false
	}
	target := s.instanceAt(previous, index)
	if target == current {
		target = src.instances[slices.IndexFunc(src.instances, func(v int32) bool { return len(s.values[v].users) == 0 })]
	}

	// A load goes just before its use, or before the region if all its lanes are needed.
	ahead := s.steps[use].unit
	if st := &s.steps[use]; st.merges && st.in[asm.D] == current {
		ahead = s.units[ahead].opener
	}
	from, to := s.span(current, target, use)
	if from = min(from, int(s.position[ahead])); to-from > farthestShared {
		return false
	}
	s.window = append(s.window[:0], s.order[from:to]...)
	moved := s.handOver(current, target, use)
	s.rest = s.rest[:0]
	var dropped tally
	for _, u := range s.window {
		if u == ahead && len(s.values[target].users) == moved {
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
	change, end, legal := s.evaluate(from, from+len(s.rest))
	if change.add(dropped, -1); legal && s.accepts(change, c) {
		s.commit(from, end, change)
		return true
	}
	s.splice(from, len(s.rest), s.window)
	s.handBack(target, current, moved)
	return true
}

// A load is shared over at most this many units.
const farthestShared = 256

// previousUse returns the last step before a position, and after any barrier, that uses a source.
func (s *search) previousUse(at, source int) int32 {
	if len(s.sources[source].uses) == 1 {
		return none
	}
	for i := at - 1; i >= max(at-farthestShared, 0) && !s.units[s.order[i]].barrier; i-- {
		u := &s.units[s.order[i]]
		for step := u.end - 1; step >= u.first; step-- {
			if s.instanceAt(step, source) != none {
				return step
			}
		}
	}
	return none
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

// handOver gives a use, and the later ones, to another load. handBack undoes that.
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
