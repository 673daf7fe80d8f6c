package contract_test

import (
	"math"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// holds checks one bound, and expects the given failures.
func holds(t *testing.T, body any, reference ulp.Reference, b Bound, failures ...string) {
	t.Helper()
	expect(t, checkWith(t, Kernel{Body: body, Contract: Contract{Reference: reference, Accuracy: []Bound{b}}}, 1<<17), failures...)
}

func TestAbsoluteAndRelativeError(t *testing.T) {
	// x - x^3/6 is 8.33e-8 from sin 0.1, which is 8.35e-7 of it.
	sine, near := func(x Float) Float { return Mul(x, Mad(Mul(x, x), -1.0/6, 1)) }, Range{Lo: 0.01, Hi: 0.1}
	holds(t, sine, ulp.Func1(math.Sin), Bound{Dst: FP32, X: near, MaxAbs: 1e-7})
	holds(t, sine, ulp.Func1(math.Sin), Bound{Dst: FP32, X: near, MaxAbs: 7e-8}, "more than 7e-08 absolute off")
	holds(t, sine, ulp.Func1(math.Sin), Bound{Dst: FP32, X: near, MaxRel: 1e-6})
	holds(t, sine, ulp.Func1(math.Sin), Bound{Dst: FP32, X: near, MaxRel: 7e-7}, "more than 7e-07 relative off")

	// Within MaxAbs a result may be zero, but a NaN is never near.
	zero := func(x Float) Float { return Mul(x, 0) }
	holds(t, zero, ulp.Exp2, Bound{Dst: FP32, X: Range{Lo: -99, Hi: -20}, MaxAbs: 1e-6})
	holds(t, zero, ulp.Exp2, Bound{Dst: FP32, X: Range{Lo: -99, Hi: -19}, MaxAbs: 1e-6}, "wrong zero")
	holds(t, zero, ulp.Exp2, Bound{Dst: FP32, X: Range{Lo: math.Inf(-1), Hi: -20}, MaxAbs: 1e-6}, "wrong NaN .* x = -inf")
}

func TestCorrectRounding(t *testing.T) {
	product := ulp.Func1(func(x float64) float64 { return 1.5 * x })
	rounded := func(rounding Rounding) func(Float) Float {
		return func(x Float) Float { return Narrow(Mul(x, 1.5), BFloat16, rounding) }
	}
	holds(t, rounded(NearestEven), product, Bound{Dst: BF16, X: oneToTwo, CorrectlyRounded: true})
	holds(t, rounded(TiesAway), product, Bound{Dst: BF16, X: oneToTwo, MaxULP: 0.5})
	holds(t, rounded(TiesAway), product, Bound{Dst: BF16, X: oneToTwo, CorrectlyRounded: true}, `not correctly rounded .* \(0.500 ULP\)`)

	// The exact value is past the tie by a millionth of a bf16 step, which a reference can still vouch for.
	past := ulp.Func1(func(x float64) float64 { return 1.5*x + 0x1p-27 })
	holds(t, rounded(NearestEven), past, Bound{Dst: BF16, X: Range{Lo: 1, Hi: 1.3}, CorrectlyRounded: true}, "not correctly rounded")
}

// ulp.Pow puts this square on the wrong side of a tie.
func TestTheReferencesOwnErrorFailsNoKernel(t *testing.T) {
	square := func(x Float, _ Scalar) Float { return Mul(x, x) }
	holds(t, square, ulp.Pow, Bound{Dst: FP32, X: Range{Lo: 1.6933, Hi: 1.6934}, Y: ulp.At(2), MaxULP: 0.5})
}

func TestMonotonicity(t *testing.T) {
	// One step back, far inside the error bound.
	dipped := func(x Float) Float { return Select(Equal(x.Bits(), 0x3fc12345), ISub(x.Bits(), 2).AsFloat(), x) }
	same := identity(1, Bound{}).Reference
	holds(t, dipped, same, Bound{Dst: FP32, MaxULP: 2})
	holds(t, dipped, same, Bound{Dst: FP32, MaxULP: 2, Monotonic: ulp.Rising}, "a step against its monotonic bound on 1 of .* x = 1.5088888 gives")
	holds(t, dipped, same, Bound{Dst: FP32, X: Range{Lo: 2, Hi: 4}, Monotonic: ulp.Rising})
	holds(t, Abs, same, Bound{Dst: BF16, X: Range{Lo: -9, Hi: 0}, Monotonic: ulp.Falling})
	holds(t, Abs, same, Bound{Dst: BF16, X: Range{Lo: -9, Hi: 1}, Monotonic: ulp.Falling}, "a step against")
}

func TestZeroOfEitherSign(t *testing.T) {
	double := func(x Float) Float { return Mul(x, 2) }
	holds(t, double, doubling.Reference, Bound{Dst: FP32}, "wrong sign .* x = -0 gives 0")
	holds(t, double, doubling.Reference, Bound{Dst: FP32, EitherZero: true})
	holds(t, func(x Float) Float { return Abs(double(x)) }, doubling.Reference, Bound{Dst: FP32, EitherZero: true}, "wrong sign")
}

func TestIntegersAreExact(t *testing.T) {
	sum := ulp.Int2(func(a, b int64) int64 { return a + b })
	holds(t, func(a, b Int) Int { return IAdd(a, b) }, sum, Bound{})
	holds(t, func(a, b Uint16) Uint16 { return IAdd(a.Int, b.Int).AsUint16() }, sum, Bound{})
	holds(t, func(a Uint32, n Count) Uint32 { return IAdd(a.Int, n.Int()).AsUint32() }, sum, Bound{})
	holds(t, func(a Int, n InitInt) Int { return IAdd(a, n.Int) }, sum, Bound{})

	// The difference overflows, which fp32 arithmetic on the same numbers would hide.
	smaller := func(a, b Int) Int { return Select(Negative(ISub(a, b)), a, b) }
	least, half := ulp.Int2(func(a, b int64) int64 { return min(a, b) }), Range{Lo: -1 << 30, Hi: 1<<30 - 1}
	holds(t, smaller, least, Bound{X: half, Y: half})
	holds(t, smaller, least, Bound{}, `not exact on .* x = -?\d+, y = -?\d+ gives -?\d+ for -?\d+$`)
	holds(t, func(a, b Int) Int { return Or(IAdd(a, b), 1) }, sum, Bound{X: Range{Lo: 1 << 30, Hi: 1<<30 + 9}}, "not exact")
}

func TestEachVariantHasItsOwnBounds(t *testing.T) {
	body := func(x Float) Float {
		if x.Template(Approximation) {
			return Mul(x, 1.001)
		}
		return x
	}
	promises := identity(1, Bound{X: oneToTwo, When: "APPROXIMATION_MODE=false"})
	promises.Accuracy = append(promises.Accuracy, Bound{Dst: FP32, X: oneToTwo, When: "APPROXIMATION_MODE=true", MaxRel: 0.0011})
	expect(t, checkWith(t, Kernel{Body: body, Contract: promises}, 1<<14))
	promises.Accuracy[1].MaxRel = 0.0009
	expect(t, checkWith(t, Kernel{Body: body, Contract: promises}, 1<<14), "fp32, APPROXIMATION_MODE=true: more than 0.0009 relative off")
}
