package schedule

import (
	"cmp"
	"slices"
)

// tryHoisting loads more sources before the loop, to stay in registers, if that is quicker.
func (s *search) tryHoisting() bool {
	type candidate struct{ source, saving int }
	var candidates []candidate
	for i := range s.sources {
		if saving := s.hoistingSaves(i); saving > 0 {
			candidates = append(candidates, candidate{i, saving})
		}
	}
	if len(candidates) == 0 {
		return false
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.saving, a.saving) })
	before, cycles := s.save(nil), s.cycles()
	// Spare registers are taken all at once; after them each one has to be searched for.
	for count := min(max(s.budget-s.peak(), 1), len(candidates)); count > 0; count /= 2 {
		for _, c := range candidates[:count] {
			s.hoist(c.source)
		}
		s.anneal(hoistingEffort)
		if s.total.excess == 0 && s.cycles() < cycles {
			return true
		}
		s.restore(before)
	}
	return false
}

// hoistingSaves estimates the cycles that a register of its own would save a source.
func (s *search) hoistingSaves(index int) int {
	src := &s.sources[index]
	if !src.Invariant || len(src.uses) == 0 || slices.Contains(s.hoisted, index) || s.contested(index) {
		return 0
	}
	perTrip := 0
	for _, v := range src.instances {
		if len(s.values[v].users) > 0 {
			perTrip += len(src.Load)
		}
	}
	for _, use := range src.uses {
		st, v := &s.steps[use], s.instanceAt(use, index)
		before, original := s.overwrites(use), st.in
		s.redirect(use, v, outside)
		perTrip -= s.overwrites(use).count() - before.count()
		st.in = original
	}
	return perTrip*s.problem.Trips - len(src.Load)
}

func (s *search) hoist(index int) {
	src := &s.sources[index]
	for _, use := range src.uses {
		s.redirect(use, s.instanceAt(use, index), outside)
	}
	s.order = slices.DeleteFunc(s.order, func(u int32) bool {
		return s.units[u].loader && s.loads(u, src)
	})
	s.hoisted = append(s.hoisted, index)
	s.budget--
	s.setupCycles += len(src.Load)
	s.refresh()
}

func (s *search) loads(u int32, src *source) bool {
	line := s.lines[s.units[u].first]
	return line == &src.Load[0] || line == &src.Load[len(src.Load)-1]
}
