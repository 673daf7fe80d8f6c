package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// ClampedSiluGLU is tt-metal's clamped_silu_glu_tile, the activation of DeepSeek-V4.
var ClampedSiluGLU = Define(Kernel{
	Name:     "clamped_silu_glu",
	Doc:      "silu(min(gate, 10)) * clamp(up, -10, 10), from an exponential and a reciprocal. A NaN in either gives NaN.",
	Chip:     Blackhole,
	Body:     clampedGLU{limit: 10, alpha: 1}.at,
	Replaces: Op{Function: "calculate_clamped_silu_glu"},
	Contract: Contract{
		Reference: ulp.MustFormula("silu(min(x, 10)) * clamp(y, -10, 10)"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3.4}, {Dst: BF16, MaxULP: 0.6}},
		Cycles:    []CycleBudget{{Dst: FP32, Blackhole: 51.5}, {Dst: BF16, Blackhole: 34.75}},
	},
})

// SwigluOSS is the activation of gpt-oss, which ttnn's moe_gpt and its other mixtures of experts fuse.
var SwigluOSS = Define(Kernel{
	Name: "swiglu_oss",
	Doc: "g * sigmoid(1.702*g) * (clamp(up, -7, 7) + 1) with g = min(gate, 7), " +
		"from an exponential and a reciprocal. A NaN in either gives NaN.",
	Body: clampedGLU{limit: 7, alpha: 1.702, bias: 1}.at,
	Replaces: Op{
		Function: "calculate_swiglu",
		Include:  "ttnn/operations/experimental/ccl/moe_gpt/device/kernels/swiglu_sfpu.h",
		Init:     "llk_math_eltwise_binary_sfpu_swiglu_init()",
		Call:     "llk_math_eltwise_binary_sfpu_swiglu<DST_ACCUM_MODE>(in0, in1, out)",
	},
	Contract: Contract{
		Reference: ulp.MustFormula("silu(1.702*min(x, 7))/1.702 * (clamp(y, -7, 7) + 1)"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 4.5}, {Dst: BF16, MaxULP: 0.6}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 63.25, Blackhole: 55}, {Dst: BF16, WormholeB0: 40.5, Blackhole: 35.75}},
	},
})

// A clampedGLU is g * sigmoid(alpha*g) * (clamp(up, -limit, limit) + bias), with g = min(gate, limit).
type clampedGLU struct{ limit, alpha, bias float64 }

// at multiplies the two clamped operands first, and divides that by 1 + e^(-alpha*g), so nothing underflows before the result does.
// The clamps lose a NaN, and arithmetic the sign of a zero, so both are put back at the end.
//
// Error, in ULPs: that of the gate; in fp32 also 1 from the product, and 1 from adding a bias.
func (c clampedGLU) at(gate, up Float) Float {
	size := Abs(up)
	nan := nanOrNegative(gate, size)
	g, factor := Min(gate, c.limit), Min(size, c.limit)
	sign := productSign(g, up)
	if c.bias != 0 {
		factor = Add(CopySign(factor, up), c.bias)
		sign = productSign(g, factor)
	}
	near, open := c.gated(Mul(g, factor), g)
	y := nan
	If(Negative(nan), func() {
		Assign(&y, CopySign(0, sign))
		If(open, func() { Assign(&y, CopySign(RoundNumber(near), y)) })
	})
	return TruncateToDst(y) // it is rounded already
}

// gated returns n * sigmoid(alpha*g) where open holds. Elsewhere that is below 2^-126.
func (c clampedGLU) gated(n, g Float) (near Float, open Cond) {
	if g.Target().Dst == BF16 {
		fixed := Mad(g, -c.alpha*gateUnit, gateOrigin)
		return coarseGated(n, fixed), ILess(fixed.Bits(), BitsOf(gateShut))
	}
	lowest := -math.Round(96 / c.alpha)
	if open = Not(Negative(Sub(g, lowest))); g.Target().HasGreater() {
		open = Greater(g, lowest)
	}
	if c.alpha == 1 {
		r, field := ReduceByLn2(g, fineOrigin)
		return fineGated(n, r, field), open
	}
	// Rounding alpha*g would cost up to 64 ULP. So g itself is reduced, by a short step, and only the remainder is multiplied.
	step, perStep := math.Round(math.Ln2/c.alpha*0x1p11)/0x1p11, math.Round(c.alpha*math.Log2E*0x1p9)/0x1p9
	k, field := SplitExponent(g, perStep, fineOrigin)
	return fineGated(n, Mad(Mad(k, -step, g), c.alpha, Mul(k, step*c.alpha-math.Ln2)), field), open
}
