package dsl_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/eval"
)

var bitsOf, floatOf = math.Float32bits, math.Float32frombits

// evaluator runs a body's IR on one lane, without the store to Dst.
func evaluator(t *testing.T, target Target, body any) func(x, y uint32) uint32 {
	t.Helper()
	target.Dst = FP32
	program, err := Define(Kernel{Name: "k", Body: body}).Build(target)
	if err != nil {
		t.Fatal(err)
	}
	e := eval.New(program)
	e.Raw = true
	return func(x, y uint32) uint32 {
		trace, err := e.Trace(x, y)
		if err != nil {
			t.Fatal(err)
		}
		return trace.Result
	}
}

var everyTarget = []Target{{Chip: arch.WormholeB0}, {Chip: arch.Blackhole}}

// ascending is in the order that Min and Greater promise.
var ascending = []uint32{
	0xffffffff, 0xff800000, 0xc0200000, 0xbf800000, 0x80000001, 0x80000000,
	0, 1, 0x3f800000, 0x40200000, 0x7f800000, 0x7fc00000, 0x7fffffff,
}

func asWord(c Cond, x Float) Float { return Select(c, 1, x.Bits().Const(0)).AsFloat() }

func TestComparisonsFollowOneOrderOnEveryTarget(t *testing.T) {
	for _, target := range everyTarget {
		general := evaluator(t, target, func(x, y Float) Float { return asWord(Greater(x, y), x) })
		mask := evaluator(t, target, func(x, y Float) Float { return GreaterMask(x, y).AsFloat() })
		least, most := evaluator(t, target, Min[Float, Float]), evaluator(t, target, Max[Float, Float])
		for j, b := range ascending {
			constant := func(x Float) Float { return x.Bits().Const(int(b)).AsFloat() }
			above := evaluator(t, target, func(x Float) Float { return asWord(Greater(x, constant(x)), x) })
			below := evaluator(t, target, func(x Float) Float { return asWord(Less(x, constant(x)), x) })
			for i, a := range ascending {
				if (general(a, b) == 1) != (i > j) || (mask(a, b) == 0xffffffff) != (i > j) ||
					(above(a, 0) == 1) != (i > j) || (below(a, 0) == 1) != (i < j) {
					t.Errorf("%+v: comparing %#x with %#x is wrong", target, a, b)
				}
				if least(a, b) != ascending[min(i, j)] || most(a, b) != ascending[max(i, j)] {
					t.Errorf("%+v: Min or Max of %#x and %#x is wrong", target, a, b)
				}
			}
		}
	}
}

func TestBitOperationsAgreeWithGo(t *testing.T) {
	type op struct {
		build func(a, b Int) Int
		want  func(a, b uint32) uint32
	}
	truth := map[bool]uint32{true: 1}
	ops := map[string]op{
		"IAdd":             {IAdd[Int, Int], func(a, b uint32) uint32 { return a + b }},
		"ISub":             {ISub[Int, Int], func(a, b uint32) uint32 { return a - b }},
		"ISub constant":    {func(a, _ Int) Int { return ISub(a, 70000) }, func(a, _ uint32) uint32 { return a - 70000 }},
		"And, Or, Xor":     {func(a, b Int) Int { return Xor(And(a, b), Or(Invert(a), 9)) }, func(a, b uint32) uint32 { return a&b ^ (^a | 9) }},
		"ShiftLeft":        {func(a, _ Int) Int { return ShiftLeft(a, 5) }, func(a, _ uint32) uint32 { return a << 5 }},
		"ShiftRight":       {func(a, _ Int) Int { return ShiftRight(a, 31) }, func(a, _ uint32) uint32 { return a >> 31 }},
		"ShiftRightSigned": {func(a, _ Int) Int { return ShiftRightSigned(a, 7) }, func(a, _ uint32) uint32 { return uint32(int32(a) >> 7) }},
		"FlipSignMagnitude": {func(a, _ Int) Int { return FlipSignMagnitude(a) }, func(a, _ uint32) uint32 {
			if int32(a) < 0 {
				return -a | 1<<31
			}
			return a
		}},
		"Exponent": {func(a, _ Int) Int { return Exponent(a.AsFloat()) }, func(a, _ uint32) uint32 { return a>>23&0xff - 127 }},
		"fields": {
			func(a, _ Int) Int { return IAdd(Significand(a.AsFloat()), Mantissa(a.AsFloat())) },
			func(a, _ uint32) uint32 { return 2*(a&0x7fffff) + 1<<23 },
		},
		"CopySign": {
			func(a, b Int) Int { return CopySign(a.AsFloat(), b.AsFloat()).Bits() },
			func(a, b uint32) uint32 { return a&^(1<<31) | b&(1<<31) },
		},
		"CopyExponent": {
			func(a, b Int) Int { return CopyExponent(a.AsFloat(), b.AsFloat()).Bits() },
			func(a, b uint32) uint32 { return a&0x807fffff | b&0x7f800000 },
		},
		"WithMantissa": {
			func(a, b Int) Int { return WithMantissa(a.AsFloat(), b).Bits() },
			func(a, b uint32) uint32 { return a&0xff800000 | b&0x7fffff },
		},
		"IsNaN": {
			func(a, _ Int) Int { return asWord(IsNaN(a.AsFloat()), a.AsFloat()).Bits() },
			func(a, _ uint32) uint32 { return truth[math.IsNaN(float64(floatOf(a)))] },
		},
		"Equal, Any, All": {
			func(a, b Int) Int {
				return asWord(Any(Equal(a, b), All(Negative(a), Not(Negative(b)))), a.AsFloat()).Bits()
			},
			func(a, b uint32) uint32 { return truth[a == b || int32(a) < 0 && int32(b) >= 0] },
		},
	}
	for name, o := range ops {
		for _, target := range everyTarget {
			run := evaluator(t, target, func(x, y Float) Float { return o.build(x.Bits(), y.Bits()).AsFloat() })
			for _, a := range ascending {
				for _, b := range ascending {
					if got, want := run(a, b), o.want(a, b); got != want {
						t.Errorf("%s(%#x, %#x) on %s is %#x, not %#x", name, a, b, target.Chip, got, want)
					}
				}
			}
		}
	}
}

func TestApproxRecipHasSevenBits(t *testing.T) {
	for _, target := range everyTarget {
		run := evaluator(t, target, ApproxRecip)
		for x := 0x1p-125; x < 0x1p115; x *= 1.0773 {
			for _, signed := range []float32{float32(x), float32(-x)} {
				if product := float64(floatOf(run(bitsOf(signed), 0)) * signed); math.Abs(product-1) > 0x1p-7 {
					t.Fatalf("on %s, %g times its reciprocal is %g", target.Chip, signed, product)
				}
			}
		}
	}
}

func TestDoubleFloatPairsAreExact(t *testing.T) {
	exact := func(bits uint32) *big.Rat { return new(big.Rat).SetFloat64(float64(floatOf(bits))) }
	first := func(_, a, _ *big.Rat) *big.Rat { return a }
	pairs := map[string]struct {
		build func(a, b Float) (Float, Float)
		want  func(z, a, b *big.Rat) *big.Rat
	}{
		"TwoSum":        {func(a, b Float) (Float, Float) { return TwoSum(b, a) }, (*big.Rat).Add},
		"FastTwoSum":    {FastTwoSum, (*big.Rat).Add},
		"TwoProduct":    {TwoProduct, (*big.Rat).Mul},
		"Split":         {func(a, _ Float) (Float, Float) { return Split(a) }, first},
		"VeltkampSplit": {func(a, _ Float) (Float, Float) { return VeltkampSplit(a) }, first},
	}
	for name, pair := range pairs {
		for _, chip := range arch.Chips {
			hi := evaluator(t, Target{Chip: chip}, func(x, y Float) Float { hi, _ := pair.build(x, y); return hi })
			lo := evaluator(t, Target{Chip: chip}, func(x, y Float) Float { _, lo := pair.build(x, y); return lo })
			r := rand.New(rand.NewPCG(1, 2))
			for range 2000 {
				a := bitsOf(float32(1 + r.Float64()))
				b := bitsOf(float32(math.Ldexp(2*r.Float64()-1, -r.IntN(30))))
				got := new(big.Rat).Add(exact(hi(a, b)), exact(lo(a, b)))
				if got.Cmp(pair.want(new(big.Rat), exact(a), exact(b))) != 0 {
					t.Fatalf("%s(%x, %x) on %s is not exact", name, floatOf(a), floatOf(b), chip)
				}
			}
		}
	}
}

func TestPolynomials(t *testing.T) {
	for _, scheme := range []func(Float, ...float64) Float{Horner, EvenOdd} {
		run := evaluator(t, everyTarget[0], func(x Float) Float { return scheme(x, 1, 2, 3, 4, 5) })
		if got := floatOf(run(bitsOf(10), 0)); got != 54321 {
			t.Errorf("the polynomial at 10 is %v", got)
		}
	}
}

func TestNestedConditionals(t *testing.T) {
	run := evaluator(t, everyTarget[0], func(x, y Float) Float {
		quadrant := x.Const(1)
		If(Negative(x), func() {
			Assign(&quadrant, 2)
			If(Negative(y), func() { Assign(&quadrant, Add(quadrant, 1)) })
		}).Else(func() {
			If(Negative(y), func() { Assign(&quadrant, 4) })
		})
		return quadrant
	})
	for want, point := range [][2]float32{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
		if got := floatOf(run(bitsOf(point[0]), bitsOf(point[1]))); got != float32(want+1) {
			t.Errorf("%v is in quadrant %v", point, got)
		}
	}
}

func TestScalarBranchesAndLoops(t *testing.T) {
	run := evaluator(t, everyTarget[0], func(x Float, n Count) Float {
		if Branch("none", n.Eq(0)) {
			return Neg(x)
		}
		previous := x.Const(0)
		Loop(n.Sub(1), func(left Scalar) Scalar {
			x, previous = Add(x, previous), x
			return left.Sub(1)
		}, &x, &previous)
		If(n.Less(3), func() { Assign(&x, Mul(x, 100)) })
		return x
	})
	for n, want := range []float32{-1, 100, 100, 2, 3, 5, 8} {
		if got := floatOf(run(bitsOf(1), uint32(n))); got != want {
			t.Errorf("n = %d gives %v, not %v", n, got, want)
		}
	}
}
