package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// A scalar loop is lowered as two barriers. A carried value is renamed at each, so that the scheduler
// copies it if it is needed elsewhere too, and the allocator can give it one register for the whole loop.

// inside returns the values of a loop, from after its Loop to before its EndLoop.
func (l *lowering) inside(loop *ir.Value) (values []*ir.Value, end *ir.Value) {
	rest := l.body.Values[loop.ID+1:]
	length := slices.IndexFunc(rest, func(v *ir.Value) bool { return v.Op == ir.EndLoop && v.Args[0] == loop })
	return rest[:length], rest[length]
}

func (l *lowering) openLoop(loop *ir.Value) {
	values, end := l.inside(loop)
	var lines, held []asm.Line
	for _, phi := range values {
		if phi.Op == ir.Phi && phi.Args[0] == loop {
			start := rename(l.temp(phi.Args[1], 0), phi, 0)
			l.temps[0][phi.ID] = start.Def
			lines, held = append(lines, start), append(held, keep(start.Def)...)
		}
	}
	lines = append(lines, asm.Line{Kind: asm.Loop, Scalar: end, Value: loop})
	l.units = append(l.units, schedule.Unit{Lines: append(lines, held...), Barrier: true})
}

func (l *lowering) closeLoop(end *ir.Value) {
	loop := end.Args[0]
	values, _ := l.inside(loop)
	var lines, outer, exits []asm.Line
	closing := asm.Line{Kind: asm.End, Scalar: end}
	for _, v := range values {
		if v.Op == ir.Carry && v.Args[0].Args[0] == loop {
			phi := v.Args[0]
			next := rename(l.temp(v.Args[1], 0), v.Args[1], 0)
			exit := rename(next.Def, phi, 0)
			for _, later := range l.body.Values[end.ID:] {
				if later.Op == ir.Exit && later.Args[0] == phi {
					exit.Def, exit.Value = l.temp(later, 0), later
				}
			}
			lines, exits = append(lines, next), append(exits, exit)
			closing.Carries = append(closing.Carries, asm.Carry{Phi: l.temp(phi, 0), Next: next.Def})
		}
		if v.Op == ir.Phi && v.Args[0] == loop || v.Type == ir.Cond || l.node(v).uses == 0 && v.Op != ir.Carry && v.Op != ir.Phi {
			continue
		}
		// What the loop reads from outside must last until its final trip.
		for _, operand := range l.reads(v) {
			if operand.ID < loop.ID && operand.Type.Vector() && !loaded(operand) {
				outer = append(outer, keep(l.temp(operand, 0))...)
			}
		}
	}
	l.units = append(l.units, schedule.Unit{Lines: slices.Concat(lines, outer, []asm.Line{closing}, exits), Barrier: true})
}
