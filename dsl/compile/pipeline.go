package compile

import (
	"github.com/sfpugen/sfpugen/ir/pass"
	"github.com/sfpugen/sfpugen/regalloc"
)

// pipeline is the whole way from a body as its author built it to checked instructions.
var pipeline = []struct {
	name string
	run  func(*pass.Attempt)
}{
	{"remove dead code", pass.RemoveDeadCode},
	{"drop masks", pass.DropMasks},
	{"simplify", pass.Simplify},
	{"remove dead code", pass.RemoveDeadCode},
	{"verify", pass.Verify},
	{"hold back", pass.HoldBack},
	{"select", pass.Select},
	{"form regions", pass.FormRegions},
	{"lower", pass.Lower},
	{"schedule", pass.Schedule},
	{"allocate", func(a *pass.Attempt) { a.Err = regalloc.Allocate(a.Routine, a.Body) }},
	{"insert NOPs", pass.InsertNops},
	{"feed rows", pass.FeedRows},
	{"check", func(a *pass.Attempt) { a.Err = regalloc.Check(a.Routine, a.Body) }},
}

// runThrough runs the pipeline as far as a named pass, or until one fails.
func runThrough(last string, a *pass.Attempt) *pass.Attempt {
	for _, step := range pipeline {
		if step.run(a); a.Err != nil || step.name == last {
			break
		}
	}
	return a
}
