package schedule

import (
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// Operands that are not values of the search.
const (
	none    = -1
	outside = -2 // has a register of its own for the whole loop
	blocked = -3 // as the pending value: whatever comes next has to wait
)

// A step is a line, reduced to what its cost depends on.
type step struct {
	in        [4]int32
	def, unit int32

	distinct uint8 // has a bit for each field of in with a value that no earlier field has

	issues   bool // takes a cycle
	slow     bool // its result is ready a cycle late
	blocks   bool // whatever comes next waits a cycle
	tied     bool // its result overwrites in[D]
	commutes bool // or in[C], if that suits
	clobbers bool // it also destroys in[C]
	merges   bool // it writes some lanes, and needs the others of in[D]
}

// A unit is a Unit or one load of a source. It is what the search moves.
type unit struct {
	first, end int32 // its steps
	barrier    bool
	loader     bool

	// In a region: its first and last units, the one before this, and the next that enables a lane again.
	opener, last, previous, widener int32
}

func (u *unit) inRegion() bool { return u.opener != none }

// A value is what one step defines.
type value struct {
	unit  int32   // that defines it
	users []int32 // steps
	// A value that is one load of a source has that source, and the first of the units that load it.
	source, loader int32
	claim          claims
}

type source struct {
	Source
	instances []int32 // one value for each use, in the order only while it has users
	uses      []int32 // steps
}

// A state is everything that the search changes.
type state struct {
	order       []int32
	steps       []step
	hoisted     []int
	budget      int
	setupCycles int
}

// A search refers to steps, units and values by their indices, which never change.
type search struct {
	state
	problem Problem
	lines   []*asm.Line // by step
	units   []unit
	values  []value
	sources []source

	position      []int32 // by unit
	scores, trial []score // by unit: as things stand, and after the move being tried
	total         tally

	best         *state
	random       *rand.PCG
	marks        []uint32 // by unit, equal to mark if it is marked
	mark         uint32
	window, rest []int32 // scratch space for a move, and for undoing it
}

func newSearch(p Problem) *search {
	s := &search{problem: p, random: rand.NewPCG(p.Seed, 0)}
	s.budget = p.Budget
	sourceOf := map[*asm.Temp]int{}
	for i, src := range p.Sources {
		sourceOf[src.Temp] = i
		s.sources = append(s.sources, source{Source: src})
	}
	valueOf := map[*asm.Temp]int32{}
	var region []int32
	for _, u := range p.Units {
		// Every use starts with a load of its own, which needs the fewest registers.
		loads := make([]map[*asm.Temp]int32, len(u.Lines))
		for i, line := range u.Lines {
			for field, t := range slices.Backward(line.In[:]) {
				if index, isSource := sourceOf[t]; isSource {
					if loads[i] == nil {
						loads[i] = map[*asm.Temp]int32{}
					}
					if _, loaded := loads[i][t]; !loaded {
						loads[i][t] = s.addLoader(index)
						if line.Predicated && field == asm.D {
							s.moveAhead(len(s.units)-int(s.values[loads[i][t]].loader), region[0])
						}
					}
				}
			}
		}
		s.addUnit(unit{barrier: u.Barrier})
		for i := range u.Lines {
			s.addLine(&u.Lines[i], valueOf, loads[i])
		}
		if u.InRegion {
			region = s.extendRegion(region)
		}
	}
	s.markClaims()
	count := len(s.units)
	s.position, s.marks = make([]int32, count), make([]uint32, count)
	s.scores, s.trial = make([]score, count), make([]score, count)
	s.refresh()
	return s
}

func (s *search) addUnit(u unit) {
	u.opener, u.last, u.previous, u.widener = none, none, none, none
	u.first, u.end = int32(len(s.steps)), int32(len(s.steps))
	s.order = append(s.order, int32(len(s.units)))
	s.units = append(s.units, u)
}

// moveAhead moves the newest units to just before another.
func (s *search) moveAhead(count int, of int32) {
	rest := len(s.order) - count
	s.order = slices.Insert(s.order[:rest:rest], slices.Index(s.order, of), s.order[rest:]...)
}

// extendRegion adds the newest unit to the open region, and returns what is then still open.
func (s *search) extendRegion(region []int32) []int32 {
	newest := int32(len(s.units) - 1)
	op := s.lines[s.units[newest].first].Instr.Op
	for _, earlier := range region {
		s.units[newest].previous = earlier
		if u := &s.units[earlier]; u.widener == none && (op == arch.SFPENCC || op == arch.SFPCOMPC) {
			u.widener = newest
		}
	}
	if region = append(region, newest); op != arch.SFPENCC {
		return region
	}
	for _, member := range region {
		s.units[member].opener, s.units[member].last = region[0], newest
	}
	return nil
}

// addLoader adds a load of a source, and returns its value.
func (s *search) addLoader(index int) int32 {
	src := &s.sources[index]
	first, loaded := int32(len(s.units)), int32(none)
	for i := range src.Load {
		if i == 0 || !src.Whole {
			s.addUnit(unit{loader: true})
		}
		loaded = s.addStep(&src.Load[i], [4]int32{none, none, none, loaded}, true)
	}
	s.values[loaded].source, s.values[loaded].loader = int32(index), first
	src.instances = append(src.instances, loaded)
	return loaded
}

func (s *search) addLine(line *asm.Line, valueOf, loads map[*asm.Temp]int32) {
	in := [4]int32{none, none, none, none}
	for field, t := range line.In {
		if id, isLoaded := loads[t]; isLoaded {
			in[field] = id
			if !slices.Contains(line.In[:field], t) {
				src := &s.sources[s.values[id].source]
				src.uses = append(src.uses, int32(len(s.steps)))
			}
		} else if id, isDefined := valueOf[t]; isDefined {
			in[field] = id
		} else if t != nil {
			in[field] = outside
		}
	}
	if def := s.addStep(line, in, line.Def != nil); def != none {
		valueOf[line.Def] = def
	}
}

// addStep extends the newest unit, and returns the value that the step defines.
func (s *search) addStep(line *asm.Line, in [4]int32, defines bool) int32 {
	st := step{in: in, def: none, unit: int32(len(s.units) - 1), commutes: line.Commutes, clobbers: line.Clobbers() != nil, merges: line.Predicated}
	for field, v := range in {
		if v >= 0 && !slices.Contains(in[:field], v) {
			st.distinct |= 1 << field
		}
	}
	if line.Kind == asm.Instruction {
		spec := s.problem.Chip.Spec(line.Instr.Op, line.Instr.Mod)
		st.issues, st.slow, st.blocks = true, spec.Slow, spec.Blocks
	}
	if defines {
		st.def, st.tied = int32(len(s.values)), in[asm.D] != none
		s.values = append(s.values, value{unit: st.unit, source: none})
	}
	s.steps, s.lines = append(s.steps, st), append(s.lines, line)
	s.units[st.unit].end++
	return st.def
}

// refresh derives the users, positions and scores from the state.
func (s *search) refresh() {
	for i := range s.values {
		s.values[i].users = s.values[i].users[:0]
	}
	for i := range s.steps {
		in := s.steps[i].in
		for field, v := range in {
			if v >= 0 && !slices.Contains(in[:field], v) {
				s.values[v].users = append(s.values[v].users, int32(i))
			}
		}
	}
	s.renumber(0, len(s.order))
	clear(s.scores)
	s.total = tally{}
	change, end, _ := s.evaluate(0, len(s.order))
	s.commit(0, end, change)
}

func (s *search) renumber(from, to int) {
	for i := from; i < to; i++ {
		s.position[s.order[i]] = int32(i)
	}
}

// save copies the state, into an earlier copy if there is one.
func (s *search) save(into *state) *state {
	if into == nil {
		into = &state{}
	}
	into.copyFrom(&s.state)
	return into
}

func (s *search) restore(saved *state) {
	s.copyFrom(saved)
	s.refresh()
}

func (st *state) copyFrom(other *state) {
	st.order = append(st.order[:0], other.order...)
	st.steps = append(st.steps[:0], other.steps...)
	st.hoisted = append(st.hoisted[:0], other.hoisted...)
	st.budget, st.setupCycles = other.budget, other.setupCycles
}

// instanceAt returns the load of a source that a step uses.
func (s *search) instanceAt(use int32, source int) int32 {
	for _, v := range s.steps[use].in {
		if v >= 0 && int(s.values[v].source) == source {
			return v
		}
	}
	return none
}

func (s *search) redirect(use, from, to int32) {
	for field, v := range s.steps[use].in {
		if v == from {
			s.steps[use].in[field] = to
		}
	}
}
