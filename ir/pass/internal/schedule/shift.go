package schedule

// A shift passes up to shortMove other units, which is enough to fill a wait. One in eight passes
// up to longMove, to shorten a value's life. With the units that it takes along, it spans at most widestWindow.
const shortMove, longMove, widestWindow = 6, 24, 48

// shift moves one unit earlier or later, taking along whatever the data flow ties to it.
//
// It marks, in a window of the order, the units that are to come first, and then puts them first.
// To move d earlier in "a b c d", where d reads b, it marks b and d, and gets "b d a c".
// To move a later, where c reads a, it marks b and d too.
func (s *search) shift(at int, c climate) {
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
	// Units already on their side of the window take no part.
	for from < to && s.marked(s.order[from]) {
		from++
	}
	for from < to && !s.marked(s.order[to-1]) {
		to--
	}
	if from == to {
		return
	}
	s.partition(from, to)
	if change, end, legal := s.evaluate(from, to); legal && s.accepts(change, c) {
		s.commit(from, end, change)
		return
	}
	copy(s.order[from:], s.window)
	s.renumber(from, to)
}

func (s *search) marked(u int32) bool { return s.marks[u] == s.mark }

// markEarlier marks a unit and those before it that it needs.
func (s *search) markEarlier(at, distance int) (from, to int) {
	s.marks[s.order[at]] = s.mark
	for from = at + 1; distance > 0 && from > 0 && at-from < widestWindow && !s.units[s.order[from-1]].barrier; {
		// A region met at its end is passed, or taken along, whole.
		end := from
		if from--; s.units[s.order[from]].last == s.order[from] {
			from = int(s.position[s.units[s.order[from]].opener])
		}
		needed := false
		for _, u := range s.order[from:end] {
			needed = needed || s.marked(u)
		}
		if !needed {
			distance--
			continue
		}
		for _, u := range s.order[from:end] {
			s.markWithOperands(u)
		}
	}
	return from, at + 1
}

func (s *search) markWithOperands(id int32) {
	u := &s.units[id]
	s.marks[id] = s.mark
	if u.previous != none {
		s.marks[u.previous] = s.mark
	}
	for at := u.first; at < u.end; at++ {
		for _, v := range s.steps[at].in {
			if v >= 0 {
				s.marks[s.values[v].unit] = s.mark
			}
		}
	}
}

// markLater marks the units after one that can do without it.
func (s *search) markLater(at, distance int) (from, to int) {
	from, to = at, at+1
	limit := min(len(s.order), at+widestWindow)
	// A region moves whole, and a unit inside one stays inside.
	switch u := &s.units[s.order[at]]; {
	case u.last == s.order[at] || u.opener == s.order[at] && s.below(2) == 0:
		from, to = int(s.position[u.opener]), int(s.position[u.last])+1
	case s.scores[s.order[at]].after.widener != none:
		limit = int(s.position[s.scores[s.order[at]].after.widener])
	}
	// Half the time, the loads just before it move too.
	if s.below(2) == 0 {
		for start := from; from > 0 && start-from < 4 && s.units[s.order[from-1]].loader; {
			from--
		}
	}
	for distance > 0 && to < limit && !s.units[s.order[to]].barrier {
		start, end := to, to+1
		if u := &s.units[s.order[to]]; u.opener == s.order[to] {
			end = int(s.position[u.last]) + 1
		}
		for ; to < end && !s.needsUnmarked(s.order[to], int32(from)); to++ {
			s.marks[s.order[to]] = s.mark
		}
		if to == end {
			distance--
			continue
		}
		// Part of a region needs what is moving. That either lands inside, or pushes the region on.
		if to > start && s.below(2) == 0 {
			break
		}
		for _, u := range s.order[start:to] {
			s.marks[u] = 0
		}
		to = end
	}
	return from, to
}

// needsUnmarked reports whether a unit must follow one, from a position on, that is not marked.
func (s *search) needsUnmarked(id, from int32) bool {
	u := &s.units[id]
	if u.previous != none && s.position[u.previous] >= from && !s.marked(u.previous) {
		return true
	}
	for at := u.first; at < u.end; at++ {
		for _, v := range s.steps[at].in {
			if v < 0 {
				continue
			}
			if def := s.values[v].unit; def != id && s.position[def] >= from && !s.marked(def) {
				return true
			}
		}
	}
	return false
}

// partition puts the marked units first, and keeps the old order in window.
func (s *search) partition(from, to int) {
	s.window, s.rest = append(s.window[:0], s.order[from:to]...), s.rest[:0]
	next := from
	for _, u := range s.window {
		if s.marked(u) {
			s.order[next] = u
			next++
		} else {
			s.rest = append(s.rest, u)
		}
	}
	copy(s.order[next:], s.rest)
	s.renumber(from, to)
}
