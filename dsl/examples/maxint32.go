package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// MaxInt32 takes integer operands, and runs in ttnn.maximum. tt-metal's function also does the minimum
// and unsigned integers. Only leaves those calls to it.
var MaxInt32 = Define(Kernel{
	Name: "max_int32",
	Doc:  "The greater of two int32.",
	Body: func(a, b Int) Int {
		// The difference overflows only if the signs differ, and then a's sign decides.
		less := Select(Negative(Xor(a, b)), a, ISub(a, b))
		return Select(Negative(less), b, a)
	},
	Entry: Symbol{Name: "calculate_binary_max_min_int32", Template: []TemplateParam{
		Flag("IS_MAX_OP").Or("true").Only("true"), Flag("IS_UNSIGNED").Or("false").Only("false"), Iterations.Or("8"),
	}},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Int2(func(a, b int64) int64 { return max(a, b) }),
		Accuracy:  []Bound{{Exact: true}},
	},
})
