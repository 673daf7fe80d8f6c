package guide

import (
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Run is what the scalar code of a call does.
type Run struct {
	Branch, Trips int
	// Unfinished is the loop that was still going at the limit of trips, or that Circles: its scalar has come back to an earlier value.
	Unfinished *ir.Value
	Circles    bool
}

// Follow runs just the scalar code for a point, until its loops have made more than so many trips in all.
func Follow(program *ir.Program, p ulp.Point, limit int) (run Run) {
	var scalars ir.Scalars
	run.Branch, scalars = program.Choose(p[len(program.Operands):][:len(program.Scalars)]...)
	body := program.Bodies[run.Branch]
	var follow func(values []*ir.Value)
	follow = func(values []*ir.Value) {
		for i := 0; i < len(values) && run.Unfinished == nil; i++ {
			loop, first := values[i], i+1
			if loop.Op != ir.Loop {
				continue
			}
			for values[i].Op != ir.EndLoop || values[i].Args[0] != loop {
				i++
			}
			// Brent's method: remember the value at each power of two of trips, and watch for it.
			value, remembered := scalars[loop.Args[0].ID], uint32(0)
			for trip := 1; value != 0 && run.Unfinished == nil; trip++ {
				if run.Trips++; run.Trips > limit || value == remembered {
					run.Unfinished, run.Circles, run.Trips = loop, value == remembered, limit+1
					return
				}
				if trip&(trip-1) == 0 {
					remembered = value
				}
				scalars.StartTrip(body, loop, value)
				follow(values[first:i])
				value = scalars[values[i].Args[1].ID]
			}
		}
	}
	follow(body.Values)
	return run
}
