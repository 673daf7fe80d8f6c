package dsl

// An Op says which calls of tt-metal's compute API run a kernel once it is installed.
// Every other call, and every init, stays tt-metal's.
//
// A kernel whose Entry has the name and the signature of tt-metal's own function
// needs no Op: it takes all that function's calls.
type Op struct {
	// Function is tt-metal's function, such as calculate_log. By default it is Entry.Name.
	// If it is given, Entry may have any signature: its template parameters get the
	// arguments of the same names, and Scalars says what else it is passed.
	Function string
	// When limits the kernel to the calls in which these template parameters and
	// arguments of Function have these values. A value is a bool, an integer, or
	// the name of a C++ constant, such as "BinaryOp::ADD".
	When map[string]any
	// Scalars lists the arguments of Function that become the body's scalars, in the body's order.
	Scalars []Argument
	// NotFP16 is for a bf16 body that is wrong between bf16's numbers. It leaves the
	// call to tt-metal in a program whose 16-bit Dst may hold fp16, which has three more bits.
	NotFP16 bool
}

// An Argument is a run-time argument of tt-metal's function.
type Argument struct {
	Name string
	// BF16 says that it holds the 16 bits of a bf16. The body gets the fp32 of the same value.
	BF16 bool
}
