package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Lerp takes three operands. Its entry point has the name and the signature of
// tt-metal's own, so once it is installed it runs in ttnn.lerp:
//
//	sfpugen install -kernel lerp DIR ./dsl/examples
var Lerp = Define(Kernel{
	Name: "lerp",
	Doc:  "start + weight * (end - start).",
	Body: func(start, end, weight Float) Float {
		return Mad(weight, Sub(end, start), start)
	},
	Entry:  Symbol{Template: []TemplateParam{Approximation, FP32Dst, {Type: "DataFormat", Name: "data_format"}, Iterations}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Func3(func(start, end, weight float64) float64 { return start + weight*(end-start) }),
		// The sum can cancel, so the error is small beside the operands, not beside the result.
		Accuracy: []Bound{{X: Range{Lo: -1, Hi: 1}, Y: Range{Lo: -1, Hi: 1}, Z: Range{Lo: 0, Hi: 1}, MaxULP: 0.51, MaxAbs: 0x1p-23}},
	},
})
