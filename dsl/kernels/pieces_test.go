package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A piece is an exported function, with the domain and the errors that its comment states.
type piece struct {
	name    string
	body    func(x dsl.Float, bits int) dsl.Float
	exact   func(float64) float64
	lo, hi  float64
	bits    float64   // of Coarse
	ulps    float64   // of Fine
	special []float64 // inputs beside NaN at which the result is exact
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
func rsqrt(x float64) float64   { return 1 / math.Sqrt(x) }

func (p piece) results(t *testing.T, chip *arch.Chip, bits int, x []uint32) []uint32 {
	t.Helper()
	k := dsl.Define(dsl.Kernel{Name: "piece", Body: func(x dsl.Float) dsl.Float { return p.body(x, bits) }})
	return resultsOf(t, k, dsl.Target{Chip: chip, Dst: dsl.FP32}, x)
}

// samples spreads inputs over the domain: evenly in value, evenly in bits, and thickly near zero.
func (p piece) samples() (x []uint32) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 1 << 17 {
		anyBits := ulp.Bits(random.Uint32()).Float()
		for _, v := range []float64{p.lo + (p.hi-p.lo)*random.Float64(), anyBits, 2 * random.NormFloat64()} {
			if v = float64(float32(v)); v >= p.lo && v <= p.hi && math.Abs(v) >= 0x1p-100 {
				x = append(x, uint32(ulp.BitsOf(v)))
			}
		}
	}
	return x
}

func TestPiecesKeepTheirStatedErrors(t *testing.T) {
	const largest = math.MaxFloat32
	inf := math.Inf(1)
	edges := []float64{0, negativeZero, inf, -inf}
	threeOver := func(d dsl.Float, bits int) dsl.Float { return kernels.Quotient(d.Const(3), dsl.Neg(d), bits) }
	for _, p := range []piece{
		{"Quotient", threeOver, func(d float64) float64 { return 3 / d }, 0x1p-125, 0x1p100, 13.9, 0.9, nil},
		{"SqrtInRange", kernels.SqrtInRange, math.Sqrt, 0, largest, 14.5, 0.9, nil},
		{"SqrtUnrounded", kernels.SqrtUnrounded, math.Sqrt, 0, largest, 14.5, 0.9, append(edges, -1)},
		{"RsqrtInRange", kernels.RsqrtInRange, rsqrt, 0, largest, 14.5, 0.85, nil},
		{"RsqrtUnrounded", kernels.RsqrtUnrounded, rsqrt, 0, largest, 14.5, 0.85, append(edges, -1)},
		{"ExpInRange", kernels.ExpInRange, math.Exp, -86, 88, 12.5, 0.9, nil},
		{"ExpUnrounded", kernels.ExpUnrounded, math.Exp, -86.7, 88.7, 12.5, 0.9, []float64{inf, -inf, 89, -200}},
		{"Expm1InRange", kernels.Expm1InRange, math.Expm1, -87, 88, 13.5, 1.7, nil},
		{"SigmoidInRange", kernels.SigmoidInRange, sigmoid, -86, 23, 12.3, 2.5, nil},
		{"SigmoidUnrounded", kernels.SigmoidUnrounded, sigmoid, -87, largest, 12.3, 2.5, []float64{inf, -inf, -200}},
		{"TanhInRange", kernels.TanhInRange, math.Tanh, -40, 40, 12.8, 3, nil},
		{"TanhUnrounded", kernels.TanhUnrounded, math.Tanh, -largest, largest, 12.8, 3, []float64{0, negativeZero, -0x1p-126}},
		{"LogUnrounded", kernels.LogUnrounded, math.Log, 0, largest, 13.5, 0.95, append(edges, -1, 1)},
		{"Log1pInRange", kernels.Log1pInRange, math.Log1p, -1 + 0x1p-24, 0x1p125, 13.5, 1.5, nil},
	} {
		x := p.samples()
		for _, chip := range arch.Chips {
			t.Run(fmt.Sprint(p.name, "/", chip), func(t *testing.T) {
				coarse, fine := p.results(t, chip, kernels.Coarse, x), p.results(t, chip, kernels.Fine, x)
				var relative, ulps float64
				for i := range x {
					if want := p.exact(ulp.Bits(x[i]).Float()); want != 0 {
						relative = max(relative, math.Abs(ulp.Bits(coarse[i]).Float()/want-1))
						ulps = max(ulps, math.Abs(ulp.Bits(fine[i]).Float()-want)*dsl.ULPError(0, want))
					}
				}
				bits := -math.Log2(relative)
				t.Logf("%.2f bits, %.3f ULP", bits, ulps)
				if within := bits >= p.bits && ulps <= p.ulps; !within {
					t.Errorf("Coarse has %.2f bits and Fine %.3f ULP, want %g and %g", bits, ulps, p.bits, p.ulps)
				}
				if p.special != nil {
					p.expectSpecialValues(t, chip)
				}
			})
		}
	}
}

func (p piece) expectSpecialValues(t *testing.T, chip *arch.Chip) {
	t.Helper()
	x := []uint32{0x7f800001, 0xff800001, 0x7fc00000, 0xffffffff}
	for _, v := range p.special {
		x = append(x, uint32(ulp.BitsOf(v)))
	}
	for _, bits := range []int{kernels.Coarse, kernels.Fine} {
		for i, word := range p.results(t, chip, bits, x) {
			got, want := ulp.Bits(word), p.exact(ulp.Bits(x[i]).Float())
			if got != ulp.BitsOf(want) && (!math.IsNaN(want) || !math.IsNaN(got.Float())) {
				t.Errorf("to %d bits, %#x gives %s, want %g", bits, x[i], got, want)
			}
		}
	}
}
