package sweep

import (
	"math/bits"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A sampler draws cells of one class, none twice.
type sampler struct {
	space
	random
	class uint64
	taken ledger // what it has drawn, or must pass over

	held    bool // the batch's scalars are chosen, and are those of scalars
	scalars cell
	walked  uint64 // how many cells walk has visited
}

// fill draws up to quota lanes, a batch at a time, each with the aim that choose gives. It
// returns their number, which is less only if the class has no more.
func (s *sampler) fill(quota uint64, choose func(step, left uint64) aim, take func(cell) error) (done uint64, err error) {
	const patience = 16 // how many spots with nothing new end a batch
	offer := func(c cell, end uint64) bool {
		key := s.key(&c)
		for c.lanes &^= s.taken[key]; uint64(bits.OnesCount64(c.lanes)) > end-done; {
			c.lanes &= c.lanes - 1
		}
		if c.lanes != 0 {
			s.taken[key] |= c.lanes
			done, err = done+uint64(bits.OnesCount64(c.lanes)), take(c)
		}
		return c.lanes != 0
	}
	for step := uint64(0); done < quota && err == nil && s.class < s.units(s.split); step++ {
		// Small sweeps use small batches, so that they still see every aim, and smaller yet at the end, so that the search can climb.
		batch := min(max(quota/32/cellLanes, 1)*cellLanes, batchLanes)
		if quota-done <= quota/searchedShare {
			batch = min(max(quota/256/cellLanes, 1)*cellLanes, batchLanes)
		}
		aim, start, end := choose(step, quota-done), done, min(done+batch, quota)
		s.held = false
		for misses := 0; done < end && misses < patience && err == nil; {
			for range min((end-done+cellLanes-1)/cellLanes, patience) {
				if c := s.cellAt(aim(s)); done < end && err == nil && !offer(c, end) {
					misses++
				}
			}
		}
		// An aim that finds nothing new gives its turn to a walk through the whole class.
		for spent := done == start; spent && done < end && err == nil; {
			c, ok := s.walk()
			if !ok {
				return done, nil
			}
			offer(c, quota)
		}
	}
	return done, err
}

// cellAt picks a cell of the sampler's class in a spot, or next to it.
func (s *sampler) cellAt(at spot) cell {
	if !s.held && s.operands < len(s.axes) {
		s.hold(at)
	}
	c := s.scalars
	for operand := range s.operands {
		i := s.inside(operand, at.at[operand], at.width[operand])
		if operand != s.along {
			s.set(&c, operand, s.own(operand, i))
			continue
		}
		s.set(&c, operand, s.own(operand, (i+cellOffset)/cellLanes))
		if at.pinned {
			c.lanes &= 1 << ((i + cellOffset) % cellLanes)
		}
	}
	return c
}

// hold chooses the scalars of a batch.
func (s *sampler) hold(at spot) {
	for input := s.operands; input < len(s.axes); input++ {
		s.set(&s.scalars, input, s.own(input, s.inside(input, at.at[input], at.width[input])))
	}
	s.held = true
}

// settle returns the word that an input after x will have, if a spot asks for exactly the proposed one.
func (s *sampler) settle(input int, proposed uint32) uint32 {
	if s.held {
		return s.scalars.at[input]
	}
	i := s.confine(&s.axes[input], proposed)
	if input != s.along {
		i = s.own(input, i)
	}
	return s.axes[input].at(i)
}

// own moves a unit of an input into the sampler's class.
func (s *sampler) own(input int, unit uint64) uint64 {
	if input != s.split || s.classes == 1 {
		return unit
	}
	if unit += s.class - unit%s.classes; unit >= s.units(input) {
		unit -= s.classes
	}
	return unit
}

// inside returns the number of a random value from a window around centre.
func (s *sampler) inside(input int, centre, width uint32) uint64 {
	a := &s.axes[input]
	if width == anyWidth {
		return s.below(a.size)
	}
	i := s.confine(a, centre)
	if width <= 1 {
		return i
	}
	size := min(max(uint64(width>>a.shift), 8), a.size)
	return min(i-min(i, size/2), a.size-size) + s.below(size)
}

// confine returns the number of a value on an axis, or of a random one if the axis lacks it.
func (r *random) confine(a *axis, word uint32) uint64 {
	if i, ok := a.find(word); ok || a.size == 1 {
		return min(i, a.size-1)
	}
	// Most bit patterns of a range around zero are tiny, so sample by value too.
	if a.list == nil && r.below(4) != 0 {
		if i, ok := a.find(ulp.Word(a.number, r.between(a.ends()))); ok {
			return i
		}
	}
	return r.below(a.size)
}

// walk returns each cell of the class once, in a scattered order.
func (s *sampler) walk() (c cell, ok bool) {
	const stride = 2654435761 // a prime, so that its multiples meet every remainder
	rest := s.walked
	for input := range s.axes {
		first, step := uint64(0), uint64(1)
		if input == s.split {
			first, step = s.class, s.classes
		}
		units := (s.units(input) - first + step - 1) / step
		s.set(&c, input, first+step*((rest%units*stride+units/3)%units))
		rest /= units
	}
	s.walked++
	return c, rest == 0
}
