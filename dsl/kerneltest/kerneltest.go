// Package kerneltest asserts a kernel's contract from its author's own go test.
//
//	func TestCbrt(t *testing.T) { kerneltest.Check(t, Cbrt) }
package kerneltest

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
)

// Check compiles the kernels for both chips and formats, and fails the test once for each
// thing that is wrong: a mistake in a kernel, an exceeded register or cycle budget, a broken accuracy bound,
// a branch that no bound covers, or a loop that does not end. It tries the inputs that sfpugen check does, or a thirty-second as many with -short.
// go test -v shows the figures, and what was not checked.
func Check(t testing.TB, kernels ...*dsl.Kernel) {
	t.Helper()
	effort := contract.Thorough
	if testing.Short() {
		effort = contract.Quick
	}
	CheckWith(t, effort, kernels...)
}

// CheckWith is Check on a chosen number of inputs for each bound.
func CheckWith(t testing.TB, effort contract.Effort, kernels ...*dsl.Kernel) {
	t.Helper()
	if len(kernels) == 0 {
		t.Error("kerneltest: no kernel was given")
	}
	compiled, err := compile.All(kernels, arch.Chips, compile.Options{})
	if err != nil {
		t.Error(err)
	}
	verdict, err := contract.Check(t.Context(), compiled, effort)
	if err != nil {
		t.Error(err)
	}
	for _, figure := range verdict.Figures {
		t.Log(figure)
	}
	for _, gap := range verdict.Unchecked {
		t.Log("not checked: ", gap)
	}
	for _, failure := range verdict.Failures {
		t.Error(failure)
	}
}
