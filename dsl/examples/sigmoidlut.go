package examples

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// SigmoidLUT is a rough sigmoid from one lookup, and runs in ttnn.sigmoid's fast approximate mode.
// sigmoid(x) - 1/2 is odd, as LUT3's result is. Like tt-metal's, it gives NaN for an infinity.
// Its contract leaves those inputs out, so install takes it only with -allow-different.
var SigmoidLUT = Define(Kernel{
	Name: "sigmoid_lut",
	Doc:  "1/(1 + e^-x) to within 0.12, as three straight pieces on each side.",
	Body: func(x Float) Float {
		y := Add(LUT3(x, [3]LinePiece{{Slope: 0.234375}, {Slope: 0.1484375, Intercept: 0.0859375}, {Intercept: 0.5}}), 0.5)
		return TruncateToDst(y) // rounding would cost a cycle, and gain nothing beside the table's error
	},
	Entry:  Symbol{Name: "calculate_sigmoid", Template: []TemplateParam{Approximation.Only("true"), FP32Dst, Iterations.Or("8")}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Sigmoid,
		Accuracy: []Bound{
			{X: Range{Lo: -math.MaxFloat32, Hi: math.MaxFloat32}, MaxAbs: 0.12},
			{X: Range{Lo: -1.99, Hi: 1.99}, MaxAbs: 0.015},
		},
	},
})
