package emit

import (
	"github.com/sfpugen/sfpugen/ir/asm"
)

// structure writes a line that opens or closes a block. Both dialects spell these alike.
func structure(w *writer, body *asm.Body, line *asm.Line, scalars *scalarNames) {
	switch line.Kind {
	case asm.Rows:
		openRows(w, body)
	case asm.SecondRow:
		w.open("if (%s)", hasSecondRow)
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
