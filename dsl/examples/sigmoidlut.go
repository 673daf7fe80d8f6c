package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// SigmoidLUT is a rough sigmoid from one lookup, and runs in ttnn.sigmoid's fast approximate mode.
// sigmoid(x) - 1/2 is odd, as LUT3's result is.
var SigmoidLUT = Define(Kernel{
	Name: "sigmoid_lut",
	Doc:  "1/(1 + e^-x) to within 0.12, as three straight pieces on each side.",
	Body: func(x Float) Float {
		// The flat piece would multiply infinity by zero. One less in its bits is the largest number.
		x = Select(Not(Negative(Exponent(x))), IAdd(x.Bits(), -1).AsFloat(), x)
		odd := LUT3(x, [3]LinePiece{{Slope: 0.25}, {Slope: 0.15625, Intercept: 0.09375}, {Intercept: 0.53125}})
		y := Mad(odd, 0.9375, 0.5) // on Wormhole, only a NaN that was multiplied by less than 1 survives the cut
		return TruncateToDst(y)    // rounding would cost a cycle, and gain nothing beside the table's error
	},
	Entry:  Symbol{Name: "calculate_sigmoid", Template: []TemplateParam{Approximation.Only("true"), FP32Dst, Iterations.Or("8")}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Sigmoid,
		Accuracy: []Bound{
			{MaxAbs: 0.12},
			{X: Range{Lo: -1.99, Hi: 1.99}, MaxAbs: 0.015},
		},
	},
})
