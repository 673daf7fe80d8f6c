package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// The scalar core issues one instruction a cycle, so whatever else it does in a row, such as counting
// and branching, holds the vector unit up. Playing part of the row from the replay buffer gives it that
// time back, and enough more to compute each row's Dst address, so that the counter need not step every row.
const (
	// loopCost is the scalar instructions that a trip spends on counting, and on choosing between recording and playing.
	loopCost = 4
	// unrolledWords keeps an unrolled loop, with its caller, inside Wormhole's 128 words of instruction cache.
	unrolledWords = 112
	// longestStep is the largest power of two that one instruction can move the Dst counter by.
	longestStep = 4
)

// FeedRows decides how the row loop is fed: what is replayed, where the Dst counter steps, and how far it is unrolled.
func FeedRows(a *Attempt) {
	r, body := a.Routine, a.Body
	open := slices.IndexFunc(body.Lines, func(line asm.Line) bool { return line.Kind == asm.Rows })
	if open < 0 {
		return
	}
	end := asm.Match(body.Lines, open)
	trip, stepAt := body.Lines[open+1:end], end
	mayNeedCut := func(line *asm.Line) bool { return body.Unmasked && line.Instr.Op == arch.SFPSTORE }
	var replayed []*asm.Line
	if r.MayReplay && r.Dialect.Abilities().Exact {
		accesses := body.Count(func(line *asm.Line) bool { return line.Role == asm.Memory })
		if replayed = longestRun(trip, func(line *asm.Line) bool { return line.Role == asm.Memory }); len(replayed) > loopCost+accesses {
			stepAt = end + 1
		} else if replayed = longestRun(trip, mayNeedCut); len(replayed) <= loopCost {
			replayed = nil
		}
	}
	for _, line := range replayed {
		line.Replayed = true
	}
	body.Unroll, body.StepsOnce = 1, stepAt > end
	words := (&asm.Body{Lines: trip}).Instructions()
	for replayed == nil && !body.IR.HasLoop() && body.Unroll*body.Interleave < arch.RowsPerCall && 2*body.Unroll*words <= unrolledWords {
		body.Unroll *= 2
	}
	// Written-out rows can each name their address. A compiler that replays them for itself needs them all alike.
	if body.Step = body.Interleave; r.Dialect.Abilities().Exact {
		body.Step = min(body.Unroll*body.Interleave, longestStep)
	}
	step := asm.Line{Role: asm.Memory, Instr: arch.Instr{Op: arch.INCRWC, Imm: arch.RowStride}, Note: "past the rows that are done"}
	body.Lines = slices.Insert(body.Lines, stepAt, step)
}

// longestRun returns as many consecutive instructions of a trip as fit the replay buffer, outside any block.
func longestRun(trip []asm.Line, leaveOut func(*asm.Line) bool) (longest []*asm.Line) {
	var run []*asm.Line
	for i := 0; i < len(trip) && len(longest) < arch.ReplaySlots; i++ {
		switch line := &trip[i]; {
		case line.Kind.Opens():
			run, i = nil, asm.Match(trip, i)
		case line.Kind != asm.Instruction:
		case leaveOut(line):
			run = nil
		default:
			if run = append(run, line); len(run) > len(longest) {
				longest = run
			}
		}
	}
	return longest
}
