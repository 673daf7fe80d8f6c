package emit

import (
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A row loop of up to this many instructions is unrolled, or the scalar core's branch would be a large part of it.
const longestUnrolled = 16

// structure writes a line that opens or closes a block. Both dialects spell these alike.
func structure(w *writer, body *asm.Body, line *asm.Line, scalars *scalarNames) {
	rows := dsl.Iterations.Name
	switch line.Kind {
	case asm.Rows:
		unroll := 0
		if body.Instructions() <= longestUnrolled && !body.IR.HasLoop() {
			unroll = 8 / body.Interleave
		}
		w.line("#pragma GCC unroll %d", unroll)
		w.open("for (int row = 0; row < %s; row += %d)", rows, body.Interleave)
	case asm.SecondRow:
		w.open("if (%[1]s %% 2 == 0 || row + 1 < %[1]s)", rows)
	case asm.If:
		w.open("if (%s)", scalars.expr(line.Scalar))
	case asm.Loop:
		loop, name := line.Value, variable(line.Value)
		w.line("#pragma GCC unroll 0")
		w.open("for (uint32_t %[1]s = %[2]s; %[1]s != 0;)", name, scalars.expr(loop.Args[0]))
		scalars.declare(w, loop)
	case asm.End:
		if end := line.Scalar; end != nil {
			w.line("%s = %s;", variable(end.Args[0]), scalars.expr(end.Args[1]))
		}
		w.close()
	}
}
