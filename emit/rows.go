package emit

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// hasSecondRow is false only on the last trip of an odd count.
var hasSecondRow = fmt.Sprintf("%[1]s %% 2 == 0 || row + 1 < %[1]s", dsl.Iterations.Name)

// looksAhead reports whether several trips share one step of the Dst counter, in an inner loop that is always written out.
func looksAhead(body *asm.Body) bool { return body.Step > body.Interleave }

func openRows(w *writer, body *asm.Body) {
	if looksAhead(body) {
		w.line("constexpr int step = %[1]s %% %[2]d == 0 ? %[2]d : %[3]d;", dsl.Iterations.Name, body.Step, body.Interleave)
		w.line("#pragma GCC unroll %d", body.Unroll*body.Interleave/body.Step)
		w.open("for (int row = 0; row < %s; row += step)", dsl.Iterations.Name)
		w.line("#pragma GCC unroll %d", body.Step/body.Interleave)
		w.open("for (int ahead = 0; ahead < step; ahead += %d)", body.Interleave)
		return
	}
	w.line("#pragma GCC unroll %d", body.Unroll)
	w.open("for (int row = 0; row < %s; row += %d)", dsl.Iterations.Name, body.Interleave)
}

// stepRows moves the Dst counter past the rows that are done. step is a statement with a %s for a number of rows.
func stepRows(w *writer, body *asm.Body, step string) {
	rows, whole := dsl.Iterations.Name, fmt.Sprint(body.Interleave)
	if looksAhead(body) {
		w.close()
		whole = "step"
	}
	switch {
	case body.StepsOnce:
		w.comment("Callers expect the Dst counter to end past the last row.")
		w.line("#pragma GCC unroll %d", arch.RowsPerCall)
		w.open("for (int step = 0; step < %s / %d; step++)", rows, arch.MostRowsInStep)
		w.line(step, fmt.Sprint(arch.MostRowsInStep))
		w.close()
		w.open("if constexpr (%s %% %d != 0)", rows, arch.MostRowsInStep)
		w.line(step, fmt.Sprintf("%s %% %d", rows, arch.MostRowsInStep))
		w.close()
	case body.Interleave == 2:
		w.open("if (%s)", hasSecondRow)
		w.line(step, whole)
		w.otherwise()
		w.line(step, "1")
		w.close()
	default:
		w.line(step, whole)
	}
}

// replay opens the block that records the body's replayed lines, or closes it, as the next line requires.
func replay(w *writer, chip *arch.Chip, body *asm.Body, wasReplayed, isReplayed bool) {
	switch {
	case isReplayed && !wasReplayed:
		w.open("if (row == 0)")
		if chip.Gathers {
			w.open("load_replay_buf<Exec>(0, %d, [&]", body.Replayed())
		} else {
			w.line("lltt::record<lltt::Exec>(0, %d);", body.Replayed())
		}
	case wasReplayed && !isReplayed:
		if chip.Gathers {
			w.depth--
			w.line("});")
		}
		w.otherwise()
		w.line("lltt::replay(0, %d);", body.Replayed())
		w.close()
	}
}
