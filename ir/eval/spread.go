package eval

import "github.com/sfpugen/sfpugen/ir"

// MostLanes is how many lanes Values and Spread cover.
const MostLanes = blockLanes

// Values returns, by ID, the lanes of each vector value of the last run.
func (e *Evaluator) Values() [][]uint32 { return e.lanes }

// Spread computes some values of one body, whether or not its guards hold, where each lane has scalars of its own.
// They must be in order, include their arguments, and depend on no operand and no loop.
func (e *Evaluator) Spread(values []*ir.Value, scalars [][]uint32) error {
	for _, v := range values {
		out := e.lanes[v.ID]
		arg := func(i int) []uint32 { return e.lanes[v.Args[i].ID] }
		switch {
		case v.Op == ir.Param, v.Op == ir.InitArgument:
			copy(out, scalars[v.Aux])
		case v.Op == ir.ScalarConst:
			fill(out, v.Aux)
		case v.Op == ir.Broadcast:
			copy(out, arg(0))
		case v.Op == ir.Select, v.Op == ir.ScalarSelect:
			choose(out, arg(0), arg(1), arg(2))
		case v.Type == ir.Scalar:
			a, b, operation := arg(0), arg(1), v.Op.Info().Eval
			for lane := range scalars[0] {
				out[lane] = operation(a[lane], b[lane])
			}
		default:
			if err := e.compute(v); err != nil {
				return err
			}
		}
	}
	return nil
}
