package compile

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/pass"
	"github.com/sfpugen/sfpugen/ir/store"
)

// A winner is what the search over seeds and styles found for one body.
type winner struct {
	Style    pass.Style
	Outcomes []pass.Outcome
}

// bestKnown is search, but searches only for a body that the store does not know.
// A known one still goes through every pass and the checker, so names and comments are always today's.
func (r *Routine) bestKnown(body *ir.Body) *pass.Attempt {
	// A key covers the source of the built-in chips, and of no other.
	if r.options.Throwaway || !slices.Contains(arch.Chips, r.Program.Chip) {
		return r.search(body)
	}
	schedules, key := store.Shared("schedules"), r.searchKey(body)
	if known := new(winner); schedules.Get(key, known) {
		a := pass.NewAttempt(r.Routine, body, known.Style)
		a.Earlier = known.Outcomes
		return runThrough("check", a)
	}
	best := r.search(body)
	_ = schedules.Put(key, winner{best.Style, best.Outcomes}) // the next run searches again
	return best
}

// searchKey digests all that the passes are given, less what only names it. It takes whole structs, so a new field is not forgotten.
func (r *Routine) searchKey(body *ir.Body) store.Key {
	options, routine, program := r.options, *r.Routine, *r.Program
	options.Sources = nil
	program.Name, program.Pos, program.Method, program.Chip, program.Bodies = "", ir.Pos{}, nil, nil, nil
	routine.Program, routine.Bodies, routine.Programmable = &program, nil, slices.Clone(routine.Programmable)
	for i := range routine.Programmable {
		routine.Programmable[i].Label = ""
	}
	return store.KeyOf(r.Program.Chip.Name, options, routine, body.Code())
}
