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
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 4}, {Dst: BF16, MaxULP: 0.6}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 49, Blackhole: 43.75}, {Dst: BF16, WormholeB0: 36.75, Blackhole: 25.5}},
	},
})

// swiglu multiplies up by an unrounded silu. Wormhole's product loses the sign of a zero, so that is put back at the end.
//
// Error, in ULPs: in fp32, up to 3.5 from the silu, whose ULP may be larger in proportion than the result's, and 0.5 from the product.
// In bf16, 0.5 from rounding and 0.09 from the gate.
func swiglu(gate, up Float) Float {
	inRange := siluInRangeFP32
	if gate.Target().Dst == BF16 {
		inRange = siluInRangeBF16
	}
	near, belowTop, aboveBottom := inRange(gate)
	if gate.Target().IEEESpecials() {
		return signedProduct(siluEdges(gate, belowTop, aboveBottom, near), up)
	}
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
	nan := nanOrNegative(gate, Abs(product))
	return TruncateToDst(Select(Negative(nan), signed, nan)) // it is rounded already
}

// siluInRangeFP32 returns silu(x) where both tests hold, as siluEdges takes them.
func siluInRangeFP32(x Float) (near Float, belowTop, aboveBottom Cond) {
	const zeroFrom, linearFrom = 92, 32
	r, field := ReduceByLn2(x, fineOrigin)
	belowTop, aboveBottom = gateRange(x, zeroFrom, linearFrom)
	if x.Target().IEEESpecials() {
		// This chip would round the largest silu below 2^-126 up. Lowering the exponent wraps such an x round to a large size.
		belowTop, aboveBottom = Negative(Sub(x, linearFrom)), ILess(Abs(AddExponent(x, -2)).Bits(), BitsOf(zeroFrom/4))
	}
	return fineGated(x, r, field), belowTop, aboveBottom
}

// siluInRangeBF16 is siluInRangeFP32 for a bf16 result. On Wormhole its tests take a negative NaN for a number.
func siluInRangeBF16(x Float) (near Float, belowTop, aboveBottom Cond) {
	minusFixed := Mad(x, gateUnit, -gateOrigin)
	belowTop, aboveBottom = All(Negative(minusFixed), Not(belowOne(minusFixed))), ILess(minusFixed.Bits(), BitsOf(-gateShut))
	if x.Target().IEEESpecials() {
		belowTop, aboveBottom = CompareBoth(minusFixed, -gateShut, -gateOpen)
	}
	return coarseGated(x, minusFixed), belowTop, aboveBottom
}

// productSign returns junk that has the sign of a*b.
func productSign(a, b Float) Float { return Xor(a.Bits(), b.Bits()).AsFloat() }

// nanOrNegative returns a positive NaN if x or size, which is from Abs, is a NaN, and otherwise something negative.
func nanOrNegative(x, size Float) Float {
	if x.Target().IEEESpecials() {
		return Mad(Neg(x), x, Neg(size))
	}
	// This chip's NaN is just above infinity here, so the difference wraps round to the largest positive one.
	return ISub(uint32(SignBit|InfinityBits), Mad(x, x, size).Bits()).AsFloat()
}
