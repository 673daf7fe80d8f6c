package ulp

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// References for exponentials and logarithms in other bases than 2. Like [Exp2], they are good to
// 0.0001 ULP of fp32, and return a number that fp32 can hold only when that is the true result.
var (
	// Exp is e^x.
	Exp = unary("exp", func(x []uint32, want []float64) { exps(x, one, want) })
	// ScaledExp is e^(x*y), with the product taken exactly.
	ScaledExp = builtin("exp_scaled", 2, func(in [][]uint32, want []float64) { exps(in[0], in[1], want) })
	// RPow is y^x: [Pow] with its operands exchanged.
	RPow = builtin("rpow", 2, func(in [][]uint32, want []float64) { powers(in[1], in[0], want) })
	// Log is the natural logarithm.
	Log = unary("log", func(x []uint32, want []float64) { logarithms(x, want, math.Ln2) })
	// Log10 is the base-10 logarithm.
	Log10 = unary("log10", log10s)
)

var one = []uint32{math.Float32bits(1)}

func unary(name string, exact func(x []uint32, want []float64)) Reference {
	return builtin(name, 1, func(in [][]uint32, want []float64) { exact(in[0], want) })
}

func exp2s(x []uint32, want []float64) {
	float.Fill(want, 1)
	lanes.Exp2s(x, want)
	for i, bits := range x {
		switch {
		case !float.IsNormal(bits):
			want[i] = math.Exp2(float.Operand(bits))
		case float.Midpoints.Holds(want[i]) && !isInteger(bits):
			want[i] = nudge(want[i])
		}
	}
}

func exps(x, y []uint32, want []float64) {
	if len(y) == 1 {
		float.Fill(want, float.Operand(y[0])*math.Log2E)
	} else {
		for i := range want {
			want[i] = float.Operand(y[i]) * math.Log2E
		}
	}
	lanes.Exp2s(x, want)
	special := func(i int) float64 { return math.Exp(float.Operand(x[i]) * float.Operand(float.WordOf(y, i))) }
	settle(x, want, special)
	if !slices.ContainsFunc(y, func(bits uint32) bool { return !float.IsNormal(bits) }) {
		return
	}
	for i := range want {
		if !float.IsNormal(float.WordOf(y, i)) {
			want[i] = special(i)
		}
	}
}

func log10s(x []uint32, want []float64) {
	logarithms(x, want, math.Ln2/math.Ln10)
	const largestExact = 10 // fp32 holds 10^10, and no higher power
	for i, log := range want {
		if log > 0.5 && log < largestExact+0.5 && lanes.MayBeExact(log) {
			if n := math.Round(log); math.Pow10(int(n)) == float.Operand(x[i]) {
				want[i] = n
			}
		}
	}
}

// logarithms sets want to log2(x) times a positive factor.
func logarithms(x []uint32, want []float64, factor float64) {
	lanes.Log2s(x, want)
	for i, bits := range x {
		log := want[i] * factor
		switch {
		case !float.IsNormal(bits):
			log = math.Log(float.Operand(bits))
		case bits&float.SignBit != 0:
			log = math.NaN()
		case float.Midpoints.Holds(log) && log != 0 && (factor != 1 || bits&float.MantissaField != 0): // log2 of a power of two is exact
			log = nudge(log)
		}
		want[i] = log
	}
}

// settle completes the results of a function that is irrational at every normal x. It moves
// those that happen to look exact, and asks special for the lanes where x is not normal.
func settle(x []uint32, want []float64, special func(lane int) float64) {
	for i, bits := range x {
		switch {
		case !float.IsNormal(bits):
			want[i] = special(i)
		case float.Midpoints.Holds(want[i]):
			want[i] = nudge(want[i])
		}
	}
}
