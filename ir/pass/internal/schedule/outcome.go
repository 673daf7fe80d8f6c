package schedule

import "github.com/sfpugen/sfpugen/ir/store"

// An Outcome is the state in which a search ended. It is plain data, so a later run can skip the search.
type Outcome struct {
	Of                  store.Key // the search's input
	Order               []int32
	Operands            [][4]int32 // by step
	Hoisted             []int
	Budget, SetupCycles int
}

// key digests a search that has not begun. Its graph stands for the problem's chip, units and sources.
func (s *search) key() store.Key {
	settings := s.problem
	settings.Chip, settings.Units, settings.Sources = nil, nil, nil
	var invariant []bool
	for _, src := range s.sources {
		invariant = append(invariant, src.Invariant)
	}
	return store.KeyOf(settings, s.state, s.units, s.values, invariant)
}

// resume moves to the end of an earlier search with the same key, if there was one.
func (s *search) resume(key store.Key, earlier []Outcome) bool {
	for _, o := range earlier {
		if o.Of == key {
			for i, in := range o.Operands {
				s.steps[i].in = in
			}
			s.restore(&state{order: o.Order, steps: s.steps, hoisted: o.Hoisted, budget: o.Budget, setupCycles: o.SetupCycles})
			return true
		}
	}
	return false
}

func (s *search) result(key store.Key) Schedule {
	solved := s.writeOut()
	solved.Outcome = Outcome{Of: key, Order: s.order, Hoisted: s.hoisted, Budget: s.budget, SetupCycles: s.setupCycles}
	for _, st := range s.steps {
		solved.Outcome.Operands = append(solved.Outcome.Operands, st.in)
	}
	return solved
}
