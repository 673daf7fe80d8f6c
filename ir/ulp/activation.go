package ulp

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// References for activations, as PyTorch defines them. They keep their relative accuracy,
// 0.0001 ULP of fp32, down to the smallest normal result.
var (
	// Sigmoid is 1/(1 + e^-x).
	Sigmoid = unary("sigmoid", sigmoids)
	// Silu is x/(1 + e^-x), and -0 at minus infinity.
	Silu = unary("silu", silus)
	// Gelu is x times the standard normal distribution function, and -0 at minus infinity.
	Gelu = unary("gelu", gelus)
)

// SoftplusOfScalars is [Softplus] for a kernel that takes tt-metal's scalars: beta, its reciprocal
// and the threshold. The reciprocal is not read.
var SoftplusOfScalars = builtin("softplus", 4, func(in [][]uint32, want []float64) {
	softplus{float.Operand(in[1][0]), float.Operand(in[3][0])}.exact(in[0], want)
})

// Softplus is log(1 + e^(beta*x))/beta, or x itself where beta*x, rounded to fp32, exceeds the threshold.
// PyTorch's defaults are 1 and 20.
func Softplus(beta, threshold float32) Reference {
	r := softplus{float.Operand(math.Float32bits(beta)), float.Operand(math.Float32bits(threshold))}
	return defined(fmt.Sprint("softplus with ", r), unary("softplus", r.exact))
}

// visible is a relative change that float64 still shows. A result that only
// approaches a number of fp32 is kept this far from it, on its own side.
const visible = 0x1p-50

func sigmoids(x []uint32, want []float64) {
	float.Fill(want, -math.Log2E)
	lanes.Exp2s(x, want)
	for i, e := range want {
		want[i] = logistic(e)
	}
	settle(x, want, func(i int) float64 { return sigmoid(float.Operand(x[i])) })
}

func silus(x []uint32, want []float64) {
	float.Fill(want, -math.Log2E)
	lanes.Exp2s(x, want)
	for i, e := range want {
		want[i] = Bits(x[i]).Float() * logistic(e)
	}
	settle(x, want, func(i int) float64 { return rectified(x[i]) })
}

// logistic returns 1/(1 + e).
func logistic(e float64) float64 {
	if e < visible {
		e = visible
	}
	return 1 / (1 + e)
}

// rectified returns x, or -0 if that is negative. Silu and gelu agree with it at zero, infinity and NaN.
func rectified(x uint32) float64 { return max(float.Operand(x), math.Copysign(0, -1)) }

// Past tailLimit the normal distribution's tail is far below the range of fp32.
const tailLimit = 15

// millsRatio is the normal distribution's tail beyond a, divided by e^(-a^2/2).
var millsRatio = lanes.NewCurve(func(a float64) float64 {
	z := a / math.Sqrt2
	return math.Erfc(z) * math.Exp(z*z) / 2
}, tailLimit, 5)

func gelus(x []uint32, want []float64) {
	var ratios [lanes.Block]float64
	for first := 0; first < len(x); first += lanes.Block {
		x := x[first:min(first+lanes.Block, len(x))]
		want, ratios := want[first:first+len(x)], ratios[:len(x)]
		for i, bits := range x {
			want[i], ratios[i] = Bits(bits).Float()*(-math.Log2E/2), Bits(bits&^float.SignBit).Float()
		}
		lanes.Exp2s(x, want)
		millsRatio.Values(ratios, ratios)
		for i, bits := range x {
			v, tail := Bits(bits).Float(), want[i]*ratios[i]
			switch size := math.Abs(v); {
			case size < 0x1p-20: // the curve's own error would hide which side of x/2 the result is on
				want[i] = v/2 + size*(size/math.Sqrt2/math.SqrtPi+visible)
			case v < -tailLimit:
				want[i] = -0x1.1p-500
			case v < 0:
				want[i] = v * tail
			case tail < visible:
				want[i] = v * (1 - visible)
			default:
				want[i] = v * (1 - tail)
			}
		}
	}
	settle(x, want, func(i int) float64 { return rectified(x[i]) })
}

// logRatio is log(1 + e)/e.
var logRatio = lanes.NewCurve(func(e float64) float64 { return math.Log1p(e) / e }, 1, 2)

type softplus struct{ beta, threshold float64 }

func (r softplus) exact(x []uint32, want []float64) {
	var ratios [lanes.Block]float64
	var sizes [lanes.Block]uint32
	inverse, ordinary := 1/r.beta, float.IsNormal(math.Float32bits(float32(r.beta)))
	for first := 0; first < len(x); first += lanes.Block {
		x := x[first:min(first+lanes.Block, len(x))]
		want, ratios := want[first:first+len(x)], ratios[:len(x)]
		for i, bits := range x {
			sizes[i] = bits &^ float.SignBit
		}
		float.Fill(want, -math.Abs(r.beta)*math.Log2E)
		lanes.Exp2s(sizes[:len(x)], want)
		logRatio.Values(want, ratios)
		for i, bits := range x {
			t := Bits(bits).Float() * r.beta
			y := want[i] * ratios[i]
			switch {
			case !ordinary, !float.IsNormal(bits), r.linearAt(t):
				want[i] = softplusAt(float.Operand(bits), r.beta, r.threshold)
				continue
			case t > 0:
				y += t
			}
			if y *= inverse; float.Midpoints.Holds(y) {
				y = nudge(y)
			}
			want[i] = y
		}
	}
}

// softpluses takes beta and the threshold as inputs.
func softpluses(in [][]uint32, want []float64) {
	if len(in[0]) == len(want) && len(in[1]) == 1 && len(in[2]) == 1 {
		softplus{float.Operand(in[1][0]), float.Operand(in[2][0])}.exact(in[0], want)
		return
	}
	for i := range want {
		want[i] = softplusAt(float.Operand(float.WordOf(in[0], i)), float.Operand(float.WordOf(in[1], i)), float.Operand(float.WordOf(in[2], i)))
	}
}

func softplusAt(x, beta, threshold float64) float64 {
	if (softplus{beta, threshold}).linearAt(x * beta) {
		return x
	}
	return logOnePlusExp(x*beta) / beta
}

func (r softplus) linearAt(t float64) bool {
	return float.Operand(math.Float32bits(float32(t))) > r.threshold
}
