package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// LogSigmoid is tt-metal's logsigmoid_tile.
var LogSigmoid = Define(Kernel{
	Name: "log_sigmoid",
	Doc: "log(1/(1 + e^-x)), as min(x, 0) - log(1 + e^-|x|). The second operand, in which callers pass " +
		"a rough e^-x, is not read. Results above -2^-126 are -0.",
	Body:     func(x, _ Float) Float { return ByFormat(logSigmoidFP32, logSigmoidBF16)(x) },
	NoInit:   true,
	Replaces: Op{Function: "calculate_logsigmoid", TTNN: "ttnn.log_sigmoid(x)"},
	Contract: Contract{
		Reference: ulp.Batched("log_sigmoid", 2, func(in [][]uint32, want []float64) { ulp.Function("log_sigmoid").Exact(in[0], nil, want) }),
		// One value of the second operand stands for all in the bounds that prove can settle.
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(1), MaxULP: 2.6}, {Dst: FP32, MaxULP: 2.6},
			{Dst: BF16, Y: ulp.At(1), MaxULP: 0.55}, {Dst: BF16, MaxULP: 0.55},
		},
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 44.25, Blackhole: 44.25}, {Dst: BF16, WormholeB0: 30.5, Blackhole: 30.5}},
	},
})

func logSigmoidRatio(e float64) float64 { return math.Log1p(e) / e }

var logSigmoidDecay = DecayTable("log_sigmoid_decay", LoadFP16)

var logSigmoidSeries = Fit(Polynomial{
	Name: "log_sigmoid_fp32", Of: logSigmoidRatio, On: Range{Hi: 1}, Weight: RelativeError, Degree: 8,
	Terms: map[int]Term{0: Pinned(1), 1: LoadFP32, 2: LoadFP32, 3: LoadFP32, 4: LoadFP16, 5: LoadFP16, 6: LoadFP16, 7: LoadFP16, 8: LoadFP16},
})

// logSigmoidFP32 is -softplus(-x), with shorter polynomials than softplusFP32's. It writes |x| as n*ln(2) + r,
// so that e = e^-r / 2^n. One polynomial gives e^-r, and another log(1 + e)/e.
//
// Error, in ULPs at most: 1.5 in e, 1.5 in the ratio where e is near 1, and 0.5 from the last step.
func logSigmoidFP32(x Float) Float {
	const flushed = 88                    // from this |x| on, e is zero
	a := Min(AbsKeepNaN(Neg(x)), flushed) // keeps a negative NaN, as Max below keeps a positive one
	r, field := ReduceByLn2(a, -(WholeOrigin + ExponentBias))
	e := Mul(Mad(r, logSigmoidDecay.At(r), 1), PowerOfField(field))
	return Neg(Mad(e, logSigmoidSeries.At(e), Max(Neg(x), 0)))
}

var logSigmoidExp2 = CoarseExp2{Cubic: Exp2Cubic("log_sigmoid_cubic"), Shrink: 2}

var logSigmoidQuartic = Fit(Polynomial{
	Name: "log_sigmoid_bf16", Of: func(minusE float64) float64 { return logSigmoidRatio(-minusE) },
	On: Range{Lo: -1}, Weight: RelativeError, Degree: 4,
	Terms: map[int]Term{0: Pinned(1), 1: LoadFP16, 2: LoadFP16, 3: LoadFP16, 4: LoadFP16},
})

// logSigmoidBF16 finds e to 13 bits. Beyond sigmoidLimit the result is min(x, -0).
//
// Error, in ULPs: 0.5 from rounding, 0.03 from the exponential, and 0.03 from the polynomial.
func logSigmoidBF16(x Float) Float {
	a := Abs(x)
	minusE := Mul(logSigmoidExp2.Parts(Mad(a, -math.Log2E*FieldStep, logSigmoidExp2.Fixed(0)), -1))
	ratio := logSigmoidQuartic.At(minusE)
	number, inside := Classify(a, sigmoidLimit)
	y := x
	If(number, func() {
		Assign(&y, Min(y, math.Copysign(0, -1)))
		If(inside, func() { Assign(&y, RoundBF16(Mad(minusE, ratio, y))) })
	})
	return TruncateToDst(y)
}
