// Package kernels holds the built-in kernels, written on the public DSL alone.
// The pieces that they are made of are exported for other kernels to call: see unrounded.go,
// reduce.go, exponential.go, reciprocal.go, root.go, edges.go and rounding.go.
//
// Each table of coefficients is declared beside its kernel, and sfpugen fit writes its numbers to FILE_fit.go.
package kernels

import (
	"embed"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

//go:generate go run ../../tools/sfpugen gen -o ../../generated

// Builtin lists the kernels. The name All is taken by the DSL, which the files here import with a dot.
var Builtin = []*dsl.Kernel{
	BinaryPow, UnaryPower, UnaryPowerIterative, RPow, Exp2, Exp, ScaledExp, Log2, Log, Log10,
	Sigmoid, Silu, Gelu, Softplus,
	GeluTanh, GeluTanhFast, Swiglu, SwigluOSS, ClampedSiluGLU, GeluDerivative, TanhDerivative, Tanh, Mish,
	Sqrt, Rsqrt, Cbrt, Divide,
	Erf, Erfc, Erfinv, LogSigmoid,
	Expm1, Elu, Selu, Celu, Log1p,
	Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh,
}

// Sources lets an installed command annotate headers with this package's variable names and comments.
//
//go:embed *.go
var Sources embed.FS

// ByFormat is the body of a kernel that has one method for each Dst format.
func ByFormat(fp32, bf16 func(dsl.Float) dsl.Float) func(dsl.Float) dsl.Float {
	return func(x dsl.Float) dsl.Float {
		if x.Target().Dst == dsl.BF16 {
			return bf16(x)
		}
		return fp32(x)
	}
}

// accurateMode keeps a kernel away from the calls that ask for tt-metal's fast approximation.
var accurateMode = map[string]any{"APPROXIMATION_MODE": false}

// nearestAt asks for the nearest result at some inputs. tt-llk's sweep of block floats has so few
// inputs that upstream's kernel rounds them all correctly, so its budgets leave no room there.
func nearestAt(like dsl.Bound, inputs ...float64) (bounds []dsl.Bound) {
	for _, x := range inputs {
		like.X, like.MaxULP = ulp.At(x), 0.5
		bounds = append(bounds, like)
	}
	return bounds
}

// ShortTerms loads the listed coefficients of a table in one instruction, and its others, up to count, in two.
// Settling the formats here spares sfpugen fit its search, and keeps the cycles steady from one fit to the next.
func ShortTerms(count int, short ...int) map[int]dsl.Term {
	terms := map[int]dsl.Term{}
	for i := range count {
		terms[i] = dsl.LoadFP32
	}
	for _, i := range short {
		terms[i] = dsl.LoadFP16
	}
	return terms
}
