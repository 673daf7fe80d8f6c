package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Hardtanh takes two run-time scalars, and runs in ttnn.hardtanh. tt-metal's signature
// does not say what Dst's format is, so the header asks the compute kernel's settings.
var Hardtanh = Define(Kernel{
	Name: "hardtanh",
	Doc:  "x, kept between the fp32 bits of two limits. NaN stays NaN.",
	Body: func(x Float, low, high Scalar) Float {
		return Clamp(x, low.Float(), high.Float())
	},
	Entry:  Symbol{Template: []TemplateParam{Approximation, Iterations}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Func3(func(x, low, high float64) float64 { return min(max(x, low), high) }),
		// The limits are fp32, so a bf16 result may have to be rounded.
		Accuracy: []Bound{{Y: Range{Lo: -1e30, Hi: -1e-30}, Z: Range{Lo: 1e-30, Hi: 1e30}, MaxULP: 0.5, Exact: true}},
	},
})
