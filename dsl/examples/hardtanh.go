package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Hardtanh takes two run-time scalars, and runs in ttnn.hardtanh. tt-metal's signature
// does not say what Dst's format is, so the header asks the compute kernel's settings.
var Hardtanh = Define(Kernel{
	Name: "hardtanh",
	Doc:  "x, kept between the fp32 bits of two limits. The result is NaN if x or a limit is.",
	Body: func(x Float, low, high Scalar) Float {
		// Clamp would take a NaN limit for a very large number. Testing scalars costs the vector unit nothing.
		numbers := All(isNumber(low), isNumber(high))
		return Clamp(x, flushed(low).Float(), Choose(numbers, flushed(high), negativeNaN).Float())
	},
	Entry:  Symbol{Template: []TemplateParam{Approximation, Iterations}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Func3(func(x, low, high float64) float64 { return min(max(x, low), high) }),
		// The limits are fp32, so a bf16 result may have to be rounded.
		Accuracy: []Bound{{MaxULP: 0.5, Exact: true}},
	},
})

const (
	signBit      = 0x80000000
	infinityBits = 0x7f800000
	// negativeNaN comes before every number in the order that Clamp uses.
	negativeNaN = 0xffc00000
)

func isNumber(s Scalar) Cond { return s.And(signBit - 1).Less(infinityBits + 1) }

// flushed turns a subnormal into zero, lest it be rounded up to a normal number.
func flushed(s Scalar) Scalar { return Choose(s.And(infinityBits).Eq(0), s.And(signBit), s) }
