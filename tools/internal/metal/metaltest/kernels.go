package metaltest

import (
	"os"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// ThoroughVar, set to 1, runs the slowest tests too, and on every built-in kernel.
const ThoroughVar = "SFPUGEN_THOROUGH"

// Slow skips a test that only a thorough run has time for.
func Slow(tb testing.TB) {
	tb.Helper()
	if os.Getenv(ThoroughVar) != "1" {
		tb.Skipf("skipped: it is slow, and needs %s=1", ThoroughVar)
	}
}

// Kernels returns the built-in kernels for a test that compiles each many times: by default, one for each way in which a kernel meets tt-metal.
func Kernels() []*dsl.Kernel {
	if os.Getenv(ThoroughVar) == "1" {
		return kernels.Builtin
	}
	return []*dsl.Kernel{kernels.BinaryPow, kernels.Exp, kernels.Log2, kernels.Silu, kernels.Sqrt, kernels.Swiglu, kernels.Elu}
}
