package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// DropMasks leaves it to a bf16 store, which truncates, to clear the low half of an entry point's result.
// Where Dst may be fp16 the header clears it just before the store. That gives the
// same 32 bits only if the low half was sure to be zero, so any other body keeps its masks.
func DropMasks(a *Attempt) {
	body, p := a.Body.IR, a.Routine.Program
	if a.Routine.Function || p.Dst != arch.BF16 || p.Result != ir.Real || !zeroLowHalves(body)[body.Result.ID] {
		return
	}
	needed := make([]bool, len(body.Values)) // by ID: more than the store depends on the low half
	for _, v := range slices.Backward(body.Values) {
		for i, arg := range v.Args {
			onlyCarried := slices.Contains(lowHalfFrom(v), i) && !needed[v.ID]
			onlySign := v.Op == ir.CopySign && i == 1 || v.Op == ir.Negative
			needed[arg.ID] = needed[arg.ID] || !onlyCarried && !onlySign
		}
	}
	unmask := func(use **ir.Value) {
		v := *use
		mask := slices.IndexFunc(v.Args, func(arg *ir.Value) bool { return arg.IsConst(p.Dst.Mask()) })
		if v.Op == ir.And && mask >= 0 && !needed[v.ID] && v.Args[1-mask].Op != ir.Const {
			*use, a.Body.Unmasked = v.Args[1-mask], true
		}
	}
	for _, v := range body.Values {
		for i := range v.Args {
			unmask(&v.Args[i])
		}
	}
	unmask(&body.Result)
}

// lowHalfFrom lists the arguments whose low halves go into v's, and have no effect on its high half.
func lowHalfFrom(v *ir.Value) []int {
	switch v.Op {
	case ir.Neg, ir.Abs, ir.CopySign, ir.WithExponent, ir.CopyExponent:
		return []int{0}
	case ir.Or, ir.Xor:
		return []int{0, 1}
	case ir.Select:
		return []int{1, 2}
	}
	return nil
}

// zeroLowHalves says by ID which values have a low half of zero, even if the operands are fp16.
func zeroLowHalves(body *ir.Body) []bool {
	zero := make([]bool, len(body.Values))
	for _, v := range body.Values {
		switch from := lowHalfFrom(v); v.Op {
		case ir.Const:
			zero[v.ID] = uint16(v.Aux) == 0
		case ir.Broadcast:
			zero[v.ID] = uint16(v.Args[0].PossibleBits()) == 0
		case ir.RoundBF16:
			zero[v.ID] = true
		case ir.And:
			zero[v.ID] = zero[v.Args[0].ID] || zero[v.Args[1].ID]
		case ir.Shift:
			zero[v.ID] = v.Args[1].Op == ir.Const && v.Args[1].Aux >= 16 && v.Args[1].Aux < 32
		default:
			zero[v.ID] = from != nil && !slices.ContainsFunc(from, func(i int) bool { return !zero[v.Args[i].ID] })
		}
	}
	return zero
}
