package examples_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/kerneltest"
)

func TestContracts(t *testing.T) {
	kerneltest.CheckWith(t, contract.Quick, examples.Cbrt, examples.Tanh, examples.Expm1, examples.Lerp, examples.Hardtanh, examples.MaxInt32, examples.SigmoidLUT)
}

// Compile each kernel, and run its instructions on the interpreter.
func Example() {
	var inputs []uint32
	for _, x := range []float64{-8, math.Copysign(0, -1), 0.5, math.Inf(1), math.NaN()} {
		inputs = append(inputs, math.Float32bits(float32(x)))
	}
	for _, k := range []*dsl.Kernel{examples.Cbrt, examples.Tanh, examples.Expm1} {
		routine, err := compile.Entry(k, dsl.Target{Chip: arch.WormholeB0, Dst: dsl.FP32}, compile.Options{})
		if err != nil {
			panic(err)
		}
		results := make([]uint32, len(inputs))
		if err := routine.Subject().NewEvaluator()([][]uint32{inputs}, results); err != nil {
			panic(err)
		}
		fmt.Print(k.Name, ":")
		for _, bits := range results {
			fmt.Printf(" %.6g", math.Float32frombits(bits))
		}
		fmt.Println()
	}
	// Output:
	// cbrt: -2 -0 0.793701 +Inf NaN
	// tanh: -1 -0 0.462117 1 NaN
	// expm1: -0.999665 -0 0.648721 +Inf NaN
}
