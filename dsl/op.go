package dsl

// An Op says which calls of one of tt-metal's functions run a kernel once it is installed.
// Every other call stays tt-metal's.
//
// A kernel whose Entry has the name and the signature of tt-metal's own function
// needs no Op: it takes all that function's calls.
type Op struct {
	// Function is tt-metal's function, such as calculate_log. By default it is Entry.Name.
	// If it is given, Entry may have any signature: its template parameters get the
	// arguments of the same names, and Scalars says what else it is passed.
	Function string
	// When limits the kernel to the calls in which these template parameters and
	// arguments of Function have these values. A value is a bool, an integer, a []int of
	// choices, or the name of a C++ constant or type, such as "BinaryOp::ADD". It may also ask whether
	// DST_ACCUM_MODE, INP_FLOAT32, ARCH_WORMHOLE or ARCH_BLACKHOLE holds for the build.
	When map[string]any
	// Unless leaves to tt-metal the calls that meet all of any one entry, written as for When.
	Unless []map[string]any
	// Scalars lists the arguments of Function that become the body's scalars, in the body's order.
	Scalars []Argument
	// NotFP16 is for a bf16 body that is wrong between bf16's numbers. It leaves the
	// call to tt-metal in a program whose 16-bit Dst may hold fp16, which has three more bits.
	NotFP16 bool

	// Include, Init and Call reach a Function that the compute API never calls. They are a header and
	// two C++ statements, as in a row of survey -ops. The operands are in tiles in0, in1 and in2, the
	// result goes to tile out, and the body's scalars are param, param1 and so on.
	Include, Init, Call string
	// TTNN is a Python expression that reaches the op, such as "ttnn.silu(x)". Its tensors are x, y and z.
	TTNN string
}

// An Argument is a run-time argument of tt-metal's function.
type Argument struct {
	Name string
	// BF16 says that it holds the 16 bits of a bf16. The body gets the fp32 of the same value.
	BF16 bool
}
