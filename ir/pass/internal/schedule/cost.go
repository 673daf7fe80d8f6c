package schedule

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir/asm"
)

// A tally sums over steps: cycles, registers over the budget, and live values.
type tally struct{ cycles, excess, live int32 }

func (t *tally) add(other tally, sign int32) {
	t.cycles += sign * other.cycles
	t.excess += sign * other.excess
	t.live += sign * other.live
}

// A pipeline is what one step leaves for the next.
type pipeline struct {
	live    int32
	pending int32 // the value that is not ready yet
	widener int32 // while some lanes are off, the unit that will enable them
	claims  claims
	blocked bool
}

type score struct {
	tally
	peak  int32
	after pipeline
}

// before reports whether one step comes before another.
func (s *search) before(a, b int32) bool {
	pa, pb := s.position[s.steps[a].unit], s.position[s.steps[b].unit]
	return pa < pb || pa == pb && a < b
}

// dies reports whether a step is the last use of an operand.
func (s *search) dies(v, at int32) bool {
	if v < 0 {
		return false
	}
	// Users keep roughly to their first order, so a later one is most likely found from the back.
	users := s.values[v].users
	for i := len(users) - 1; i >= 0; i-- {
		if user := users[i]; user != at && s.before(at, user) {
			return false
		}
	}
	return true
}

// overwritten says how a step gets at the operands that it destroys.
type overwritten struct{ exchange, copyD, copyC bool }

func (o overwritten) count() int {
	count := 0
	if o.copyD {
		count++
	}
	if o.copyC {
		count++
	}
	return count
}

func (s *search) overwrites(at int32) overwritten {
	st := &s.steps[at]
	if !st.tied {
		return overwritten{}
	}
	d, c := st.in[asm.D], st.in[asm.C]
	switch {
	case st.clobbers:
		return overwritten{copyD: !s.dies(d, at), copyC: c == d || !s.dies(c, at)}
	case s.dies(d, at):
		return overwritten{}
	case st.commutes && s.dies(c, at):
		return overwritten{exchange: true}
	}
	return overwritten{copyD: true}
}

// scoreUnit prices a unit that finds the pipeline in a given state.
func (s *search) scoreUnit(u int32, p pipeline) score {
	var result score
	for at := s.units[u].first; at < s.units[u].end; at++ {
		st := &s.steps[at]
		during, waits := p.live, false
		for field, v := range st.in {
			if v < 0 || field > 0 && (v == st.in[0] || field > 1 && (v == st.in[1] || field > 2 && v == st.in[2])) {
				continue // no value, or one that an earlier field has
			}
			waits = waits || v == p.pending
			if s.dies(v, at) {
				p.live--
				p.claims -= s.values[v].claim
			}
		}
		issued := int32(0)
		if st.tied {
			if o := s.overwrites(at); o.copyD || o.copyC {
				issued = int32(o.count())
				during += issued
				waits = o.copyD && st.in[asm.D] == p.pending || !o.copyD && st.in[asm.C] == p.pending
			}
		}
		if st.def != none {
			during = max(during, p.live+1)
			if def := &s.values[st.def]; len(def.users) > 0 {
				if p.claims.meets(def.claim) {
					result.cycles++
				}
				p.live++
				p.claims += def.claim
			}
		}
		if st.issues {
			issued++
		}
		if issued > 0 {
			if waits || p.blocked {
				issued++
			}
			p.pending, p.blocked = none, st.blocks
			if st.slow {
				p.pending = st.def
			}
		} else if waits && st.def != none {
			p.pending = st.def
		}
		result.cycles += issued
		result.excess += max(during-int32(s.budget), 0)
		result.live += during
		result.peak = max(result.peak, during)
	}
	result.after = p
	return result
}

// evaluate scores the order between two positions into trial, and on from there until
// nothing changes. It returns the change in the total, where it stopped, and whether the order is legal.
func (s *search) evaluate(from, to int) (change tally, end int, legal bool) {
	p := pipeline{pending: none, widener: none}
	if from > 0 {
		p = s.scores[s.order[from-1]].after
	}
	for end = from; end < len(s.order); {
		u := s.order[end]
		if s.hasRegions && !s.lanesSuffice(u, p.widener, from) {
			return change, end, false
		}
		if s.units[u].inRegion() {
			p.widener = s.units[u].widener
		}
		s.trial[u] = s.scoreUnit(u, p)
		p = s.trial[u].after
		change.add(s.trial[u].tally, 1)
		change.add(s.scores[u].tally, -1)
		if end++; end > to && p == s.scores[u].after {
			break
		}
	}
	return change, end, true
}

// lanesSuffice reports whether a unit can run with the lanes that are enabled
// until widener, and finds its operands computed in all the lanes that it needs.
func (s *search) lanesSuffice(id, widener int32, trialFrom int) bool {
	u := &s.units[id]
	if u.inRegion() && widener != none && s.units[widener].opener != u.opener {
		return false
	}
	if !u.inRegion() && widener != none {
		if u.end-u.first > 1 && !u.loader || u.barrier {
			return false
		}
		def := s.steps[u.end-1].def
		for _, user := range s.values[def].users {
			if st := &s.steps[user]; s.position[st.unit] > s.position[widener] || st.merges && st.in[asm.D] == def {
				return false
			}
		}
	}
	// A definition ahead of the trial was not looked at again, but this use of it may have moved.
	for at := u.first; at < u.end; at++ {
		st := &s.steps[at]
		for field, v := range st.in {
			if v < 0 {
				continue
			}
			def := s.values[v].unit
			if int(s.position[def]) < trialFrom && s.masked(def) && (s.scores[def].after.widener != widener || st.merges && field == asm.D) {
				return false
			}
		}
	}
	return true
}

// masked reports whether a unit that is no part of a region lies inside one.
func (s *search) masked(u int32) bool {
	return !s.units[u].inRegion() && s.scores[u].after.widener != none
}

func (s *search) commit(from, end int, change tally) {
	for _, u := range s.order[from:end] {
		s.scores[u] = s.trial[u]
	}
	s.total.add(change, 1)
}

func (s *search) peak() int {
	var peak int32
	for _, u := range s.order {
		peak = max(peak, s.scores[u].peak)
	}
	return int(peak)
}

// lowerBound is the cycles of a trip with no stall, no copy and one load of each source.
func (s *search) lowerBound() int32 {
	bound := 0
	for _, st := range s.steps {
		if st.issues && !s.units[st.unit].loader {
			bound++
		}
		if st.blocks {
			bound++
		}
	}
	for i, src := range s.sources {
		if len(src.uses) > 0 && !slices.Contains(s.hoisted, i) {
			bound += len(src.Load)
		}
	}
	return int32(bound)
}
