package schedule

import (
	"math/bits"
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
	pending int32 // the value that is not ready yet, or blocked
	widener int32 // while some lanes are off, the unit that will enable them
	claims  claims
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
	return v >= 0 && (len(s.values[v].users) == 1 || s.lastOf(s.values[v].users, at))
}

// lastOf reports whether a step comes after the other users. They keep roughly to their first order, so it looks from the back.
func (s *search) lastOf(users []int32, at int32) bool {
	here := s.position[s.steps[at].unit]
	for i := len(users) - 1; i >= 0; i-- {
		if there := s.position[s.steps[users[i]].unit]; there > here || there == here && users[i] > at {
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
	return st.overwrites(s.dies(st.in[asm.D], at), s.dies(st.in[asm.C], at))
}

// overwrites is for a tied step, given whether it is the last use of in[D] and of in[C].
func (st *step) overwrites(lastD, lastC bool) overwritten {
	if st.clobbers {
		return overwritten{copyD: !lastD, copyC: st.in[asm.C] == st.in[asm.D] || !lastC}
	}
	exchange := !lastD && st.commutes && lastC
	return overwritten{exchange: exchange, copyD: !lastD && !exchange}
}

// price scores a unit that finds the pipeline in a given state. Most of the compiler's time is spent here.
func (s *search) price(u *unit, p pipeline, into *score) {
	var cycles, excess, live, peak int32
	for at := u.first; at < u.end; at++ {
		st := &s.steps[at]
		during, waits, lastC, lastD := p.live, false, false, false
		for fields := st.distinct; fields != 0; fields &= fields - 1 {
			v := st.in[bits.TrailingZeros8(fields)&3]
			if v < 0 {
				continue
			}
			waits = waits || v == p.pending
			if operand := &s.values[v]; len(operand.users) == 1 || s.lastOf(operand.users, at) {
				p.live--
				p.claims -= operand.claim
				lastC, lastD = lastC || v == st.in[asm.C], lastD || v == st.in[asm.D]
			}
		}
		issued := int32(0)
		if st.tied {
			if o := st.overwrites(lastD, lastC); o.copyD || o.copyC {
				issued = int32(o.count())
				during += issued
				waits = o.copyD && st.in[asm.D] == p.pending || !o.copyD && st.in[asm.C] == p.pending
			}
		}
		if st.def != none {
			during = max(during, p.live+1)
			if def := &s.values[st.def]; len(def.users) > 0 {
				if p.claims.meets(def.claim) {
					cycles++
				}
				p.live++
				p.claims += def.claim
			}
		}
		if st.issues {
			issued++
		}
		if issued > 0 {
			if waits || p.pending == blocked {
				issued++
			}
			switch {
			case st.slow:
				p.pending = st.def
			case st.blocks:
				p.pending = blocked
			default:
				p.pending = none
			}
		} else if waits && st.def != none {
			p.pending = st.def
		}
		cycles, excess, live, peak = cycles+issued, excess+max(during-int32(s.budget), 0), live+during, max(peak, during)
	}
	into.cycles, into.excess, into.live, into.peak, into.after = cycles, excess, live, peak, p
}

// evaluate scores the order between two positions into trial, and on from there until
// nothing changes. It returns the change in the total, where it stopped, and whether the order is legal.
func (s *search) evaluate(from, to int) (change tally, end int, legal bool) {
	p := pipeline{pending: none, widener: none}
	if from > 0 {
		p = s.scores[s.order[from-1]].after
	}
	// Definitions ahead of the trial can lack lanes only if it starts inside a region.
	startsMasked := p.widener != none
	for end = from; end < len(s.order); {
		id := s.order[end]
		u, trial, old := &s.units[id], &s.trial[id], &s.scores[id]
		if (startsMasked || p.widener != none) && !s.lanesSuffice(id, p.widener, from) {
			return change, end, false
		}
		if u.inRegion() {
			p.widener = u.widener
		}
		s.price(u, p, trial)
		p = trial.after
		change = tally{change.cycles + trial.cycles - old.cycles, change.excess + trial.excess - old.excess, change.live + trial.live - old.live}
		if end++; end > to && p == old.after {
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
