package contract

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/internal/guide"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A flow is what a routine's scalar code does on the scalars that samples aim at, whatever the contract's domains are.
type flow struct {
	*compile.Routine
	// example has, for each body, scalars that choose it, or nil.
	example [][]uint32
	endless []Failure
	long    bool // some scalars need more trips than samples make
}

func follow(r *compile.Routine) flow {
	f, subject := flow{Routine: r, example: make([][]uint32, len(r.Program.Bodies))}, r.Subject()
	subject.Reference = nil
	settings, _ := sweep.Settings(subject, ulp.Domain{}) // the whole domain suits any kernel
	slices.SortStableFunc(settings, func(a, b ulp.Point) int { return cmp.Compare(largestCount(r, a), largestCount(r, b)) })
	for _, p := range settings {
		// A large count may rightly need many trips. A small one, or a float, has no such excuse.
		small, limit := largestCount(r, p) <= sweep.MostTrips, sweep.MostTrips
		if small && f.endless == nil {
			limit = ir.MaxTrips
		}
		run, scalars := guide.Follow(r.Program, p, limit), scalarsOf(r, p)
		if f.example[run.Branch] == nil {
			f.example[run.Branch] = scalars
		}
		if f.long = f.long || run.Trips > sweep.MostTrips; run.Unfinished != nil && (small || run.Circles) && f.endless == nil {
			endless := failure(Flow, r, "this loop does not end for %s: its scalar must reach zero", describeScalars(r, scalars))
			endless.Pos = run.Unfinished.Pos()
			f.endless = []Failure{endless}
		}
	}
	return f
}

func scalarsOf(r *compile.Routine, p ulp.Point) []uint32 {
	return p[len(r.Program.Operands):][:len(r.Program.Scalars)]
}

func largestCount(r *compile.Routine, p ulp.Point) (largest float64) {
	for i, word := range scalarsOf(r, p) {
		if number := r.Program.Scalars[i]; number != ir.Real {
			largest = max(largest, math.Abs(ulp.Value(number, word)))
		}
	}
	return largest
}

// FlowFailures finds a loop that does not end, and the branches that a caller's inputs left out: ran says, by body, which they reached.
func FlowFailures(r *compile.Routine, ran []bool) []Failure {
	f := follow(r)
	return append(f.endless, f.unrun(ran)...)
}

// unrun excuses a body that no scalars choose, if each of its tests holds in some body that ran.
// Such a body comes of two Branch calls that exclude each other.
func (f flow) unrun(ran []bool) (failures []Failure) {
	held := map[string]bool{}
	for i, body := range f.Program.Bodies {
		for _, guard := range body.Guards {
			held[formula(guard)] = held[formula(guard)] || ran[i]
		}
	}
	for i, body := range f.Program.Bodies {
		switch {
		case ran[i]:
		case f.example[i] != nil:
			failures = append(failures, failure(Flow, f.Routine, "branch %q was never run: add a Bound that covers it, as at %s", body.Label, describeScalars(f.Routine, f.example[i])))
		case slices.ContainsFunc(body.Guards, func(guard *ir.Value) bool { return !held[formula(guard)] }):
			failures = append(failures, failure(Flow, f.Routine, "branch %q was never run: no scalar was found that takes it. Remove it, or add a Bound At one that does", body.Label))
		}
	}
	return failures
}

// formula is the same for one test in any body.
func formula(v *ir.Value) string {
	text := fmt.Sprint(v.Op, v.Aux, v.Pos())
	for _, arg := range v.Args {
		text += fmt.Sprint(" ", arg.Op, arg.Aux)
	}
	return text
}
