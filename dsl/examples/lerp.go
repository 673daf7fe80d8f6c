package examples

import (
	"math"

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
		return Add(start, Mul(weight, Sub(end, start)))
	},
	Entry:  Symbol{Template: []TemplateParam{Approximation, FP32Dst, {Type: "DataFormat", Name: "data_format"}, Iterations}},
	NoInit: true,
	Contract: Contract{
		// The sum can cancel, and then no bound in ULPs holds against the exact formula.
		// So the reference rounds the difference and the product, as fp32 arithmetic does.
		Reference: ulp.Func3(func(start, end, weight float64) float64 { return start + toFP32(weight*toFP32(end-start)) }),
		Accuracy:  []Bound{{MaxULP: 0.51, MaxAbs: 0x1p-125}}, // a product near 2^-126 may or may not flush
	},
})

// toFP32 rounds as the vector unit does, which has no subnormals.
func toFP32(v float64) float64 {
	if math.Abs(v) < 0x1p-126 {
		return 0
	}
	return float64(float32(v))
}
