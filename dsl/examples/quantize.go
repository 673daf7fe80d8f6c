package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
)

// Quantize scales x to fp8 as a bf16 model would, with two named rounding points. To see what each changes:
//
//	sfpugen parity quantize ./dsl/examples -dst fp32
var Quantize = Define(Kernel{
	Name: "quantize",
	Body: func(x Float) Float {
		input := NarrowAt("input", x, BFloat16, NearestEven)
		product := NarrowAt("product", Mul(input, 1.5), BFloat16, NearestEven)
		return Narrow(product, Float8E4M3FN, NearestEven)
	},
})
