package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

const maxRecomputations = 4 // offered for one body

// Recomputations returns copies of a body, each of which computes one value a second time and so frees its register in between.
func Recomputations(body *ir.Body) (changed []*ir.Body) {
	if body.HasLoop() {
		return nil
	}
	gaps := idleGaps(body)
	for i, g := range gaps[:min(len(gaps), maxRecomputations)] {
		changed = append(changed, body.Clone())
		g.recompute(changed[i])
	}
	return changed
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
