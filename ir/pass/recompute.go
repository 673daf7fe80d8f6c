package pass

import (
	"errors"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc"
)

const maxRecomputations = 4 // tried for one body

// searchOrRecompute is search for body number i. A vFloat function keeps its arguments, so
// one that lacks a single register may fit if it computes a value a second time.
func searchOrRecompute(r *asm.Routine, i int) (*asm.Body, error) {
	body := r.Program.Bodies[i]
	nearest, err := search(r, body, r.Targets[i])
	over, isBudget := errors.AsType[*regalloc.BudgetError](err)
	if !isBudget || !r.Function || over.Needed > over.Available+1 || body.HasLoop() {
		return nearest, err
	}
	gaps := idleGaps(body)
	for _, g := range gaps[:min(len(gaps), maxRecomputations)] {
		changed := (&ir.Program{Bodies: []*ir.Body{body}}).Clone().Bodies[0]
		g.recompute(changed)
		if fitted, err := search(r, changed, r.Targets[i]); err == nil {
			r.Program.Bodies[i] = changed
			return fitted, nil
		}
	}
	return nearest, err
}

// A gap is where a value waits between two of its uses. All three are IDs.
type gap struct{ value, from, to int }

// idleGaps lists, longest first, the gaps of values whose operands
// are still at hand when the gap ends.
func idleGaps(body *ir.Body) (gaps []gap) {
	users := make([][]int, len(body.Values))
	for _, v := range body.Values {
		for _, arg := range v.Args {
			users[arg.ID] = append(users[arg.ID], v.ID)
		}
	}
	isInput := func(v *ir.Value) bool { return v.Op == ir.Input }
	for _, v := range body.Values {
		if !v.Type.Vector() || v.Op.Info().Fields == nil {
			continue
		}
		for i := 1; i < len(users[v.ID]); i++ {
			g := gap{v.ID, users[v.ID][i-1], users[v.ID][i]}
			gone := func(arg *ir.Value) bool {
				return !isInput(arg) && arg.Op != ir.Const && slices.Max(users[arg.ID]) < g.to
			}
			if g.to > g.from+1 && !slices.ContainsFunc(v.Args, gone) {
				gaps = append(gaps, g)
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return (b.to - b.from) - (a.to - a.from) })
	return gaps
}

// recompute gives the uses after the gap a copy of the value.
func (g gap) recompute(body *ir.Body) {
	values, original := body.Values, body.Values[g.value]
	again := *original
	again.Args = slices.Clone(original.Args)
	body.Values = slices.Clone(values[:g.to])
	body.Append(&again)
	for _, v := range values[g.to:] {
		for i, arg := range v.Args {
			if arg == original {
				v.Args[i] = &again
			}
		}
		body.Append(v)
	}
}
