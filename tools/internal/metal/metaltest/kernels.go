package metaltest

import (
	"os"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// AllKernelsVar, set to 1, gives every built-in kernel to the tests that compile each one many times.
const AllKernelsVar = "SFPUGEN_ALL_KERNELS"

// Kernels returns the built-in kernels for such a test: by default, one for each way in which a kernel meets tt-metal.
func Kernels() []*dsl.Kernel {
	if os.Getenv(AllKernelsVar) == "1" {
		return kernels.Builtin
	}
	return []*dsl.Kernel{kernels.BinaryPow, kernels.Exp, kernels.Log2, kernels.Silu, kernels.Sqrt, kernels.Swiglu, kernels.Elu}
}
