package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Swiglu is the activation that ttnn's minimal_matmul fuses.
var Swiglu = Define(Kernel{
	Name: "swiglu",
	Doc: "silu(gate) * up, rounded to the Dst format only at the end. " +
		"As when the two are separate ops, a silu below 2^-126 is zero, however large up is.",
	Body: swiglu,
	Replaces: Op{
		Function: "calculate_minimal_matmul_swiglu",
		Include:  "ttnn/operations/experimental/minimal_matmul/device/kernels/swiglu_sfpu.hpp",
		Init:     "minimal_matmul_swiglu_tile_init()",
		Call:     "minimal_matmul_swiglu_tile<false>(in0, in1, out)",
		// For a block-float output tt-metal's is quicker, as its sigmoid is 3% off.
		Unless: []map[string]any{{"block_float_output": true, "DST_ACCUM_MODE": false}},
	},
	Contract: Contract{
		Reference: ulp.MustFormula("silu(x) * (abs(silu(x)) >= 2^-126) * y"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3.4}, {Dst: BF16, MaxULP: 0.6}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 49, Blackhole: 43.75}, {Dst: BF16, WormholeB0: 36.75, Blackhole: 25.5}},
	},
})

// swiglu multiplies up by an unrounded silu.
//
// Error, in ULPs: that of silu before its rounding, 1 more from that rounding in fp32, and 0.5 from the product.
func swiglu(gate, up Float) Float {
	var near Float
	var belowTop, aboveBottom Cond
	if gate.Target().Dst == BF16 {
		minusFixed := Mad(gate, gateUnit, -gateOrigin)
		near = coarseGated(gate, minusFixed)
		belowTop, aboveBottom = CompareBoth(minusFixed, -gateShut, -gateOpen)
	} else {
		r, field := ReduceByLn2(gate, fineOrigin)
		near = fineGated(gate, r, field)
		belowTop, aboveBottom = gateRange(gate, 92, 32)
		if gate.Target().IEEESpecials() {
			// This chip would round one silu up to 2^-126. Lowering the exponent wraps such a gate round to a large size.
			belowTop, aboveBottom = Negative(Sub(gate, 32)), ILess(Abs(AddExponent(gate, -2)).Bits(), BitsOf(92/4))
		}
	}
	if gate.Target().IEEESpecials() {
		// Adding -0 keeps the sign of a product that is zero.
		return Mad(siluEdges(gate, belowTop, aboveBottom, near), up, Neg(up.Const(0)))
	}
	// On this chip a product loses the sign of a zero, so that is put back at the end.
	silu := gate
	If(belowTop, func() {
		Assign(&silu, 0)
		If(aboveBottom, func() { Assign(&silu, near) })
	})
	product := Mul(silu, up)
	signed := CopySign(RoundNumber(product), productSign(gate, up))
	if gate.Target().Dst == FP32 {
		return signed
	}
	return Select(IsNaN(product), NaN(gate), signed)
}

// productSign returns junk that has the sign of a*b.
func productSign(a, b Float) Float { return Xor(a.Bits(), b.Bits()).AsFloat() }
