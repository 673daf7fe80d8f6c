package schedule

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A Unit is lines that stay together, most often one instruction.
type Unit struct {
	Lines []asm.Line
	// InRegion units set the lane flags or write under them. From the first to its
	// SFPENCC they keep their order, and another unit can come between them only
	// if nothing needs its result in the lanes that are off there.
	InRegion bool
	// Nothing moves past a Barrier, in either direction.
	Barrier bool
}

// A Source is a value that can be loaded wherever it is needed.
type Source struct {
	Temp *asm.Temp  // stands for the value in the units
	Load []asm.Line // each line after the first updates the one before
	// Invariant sources are the same for every row.
	Invariant bool
	// Whole keeps the lines of a load together.
	Whole bool
}

// A Problem is straight-line code to order. A temp that no unit or source
// defines has a register outside the Budget, which is never overwritten.
type Problem struct {
	Chip    *arch.Chip
	Units   []Unit // each after those that it depends on
	Sources []Source
	Budget  int
	// Trips is how often the units run for each run of the Setup.
	Trips int
	// Seed picks one of many equally good searches.
	Seed uint64
}

// A Schedule is the best order found, with its loads and copies written out.
type Schedule struct {
	Setup, Lines []asm.Line
	// Resident lists the temps that Setup leaves for every trip.
	Resident []*asm.Temp
	// Cycles covers the Setup and all trips.
	Cycles int
	// Excess is zero if the schedule fits the budget.
	Excess  int
	Outcome Outcome
}

// Solve searches for the quickest order that fits or, failing that, the one that comes nearest.
// It takes up an earlier outcome instead, if one is of the same problem.
func Solve(p Problem, earlier ...Outcome) Schedule {
	s := newSearch(p)
	key := s.key()
	if s.resume(key, earlier) {
		return s.result(key)
	}
	s.anneal(firstEffort)
	for s.total.excess == 0 && p.Trips > 1 && s.tryHoisting() {
	}
	return s.result(key)
}

// Moves tried for each unit: in the first search, and in each one after a hoist, which starts from a good order.
const (
	firstEffort    = 400
	hoistingEffort = 150
)

// nearlyFits tells a kernel that more searching may save from one that should be refused at once.
func (s *search) nearlyFits() bool { return s.peak() <= s.budget+2 }

func (s *search) cycles() int { return s.setupCycles + s.problem.Trips*int(s.total.cycles) }
