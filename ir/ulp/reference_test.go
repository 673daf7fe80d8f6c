package ulp_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// exact asks a reference for one result, in a batch long enough for the vector code.
func exact(reference ulp.Reference, x, y float64) float64 {
	var xs [16]uint32
	var want [16]float64
	xs[5] = uint32(ulp.BitsOf(x))
	reference.Exact(xs[:], []uint32{uint32(ulp.BitsOf(y))}, want[:])
	return want[5]
}

func single(v float64) float64 { return float64(float32(v)) }

func TestReferencesAgreeWithBigArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	worst := map[string]float64{}
	check := func(name string, got float64, want *big.Float, x, y float64) {
		err := fp32Error(got, want)
		worst[name] = max(worst[name], err)
		if !(err < 0.0001) {
			t.Fatalf("%s(%x, %x) = %x is %g ULP from %v", name, x, y, got, err, want)
		}
	}
	for i := range 6000 {
		// Half of the bases are near 1, where a huge y magnifies any error of the logarithm.
		x := ulp.Bits(0x00800000 + random.Uint32N(0x7f000000)).Float()
		if i%2 == 0 {
			x = single(1 + math.Ldexp(random.Float64()-0.5, -random.IntN(23)))
		}
		if x == 1 {
			continue
		}
		y := single((random.Float64()*254 - 126) / math.Log2(x))
		power := single(math.Ldexp(random.Float64()*254-126, -random.IntN(30)*(i%2)))
		check("log2", exact(ulp.Log2, x, 0), oracleLog2(x), x, 0)
		check("pow", exact(ulp.Pow, x, y), oraclePow(x, y), x, y)
		check("exp2", exact(ulp.Exp2, power, 0), oracleExp2(wide(power)), power, 0)
	}
	t.Log("largest errors in fp32 ULPs:", worst)
}

func flushed(bits uint32) float64 {
	v := ulp.Bits(bits).Float()
	if math.Abs(v) < 0x1p-126 {
		return math.Copysign(0, v)
	}
	return v
}

// Go's math package implements the same C99 table independently.
func TestSpecialCasesAgreeWithC99(t *testing.T) {
	same := func(got, want float64) bool {
		g, w := single(got), single(want)
		return math.IsNaN(g) && math.IsNaN(w) ||
			math.Signbit(g) == math.Signbit(w) && (g == w || math.Abs(g/w-1) < 1e-6)
	}
	edges := sweep.EdgeOperands(arch.FP32)
	for _, xBits := range edges {
		x := flushed(xBits)
		raw := ulp.Bits(xBits).Float()
		if got := exact(ulp.Exp2, raw, 0); !same(got, math.Exp2(x)) {
			t.Errorf("exp2(%v) = %v", raw, got)
		}
		if got := exact(ulp.Log2, raw, 0); !same(got, math.Log(x)*math.Log2E) {
			t.Errorf("log2(%v) = %v", raw, got)
		}
		for _, yBits := range edges {
			if got, want := exact(ulp.Pow, raw, ulp.Bits(yBits).Float()), math.Pow(x, flushed(yBits)); !same(got, want) {
				t.Errorf("pow(%v, %v) = %v, want %v", ulp.Bits(xBits), ulp.Bits(yBits), got, want)
			}
		}
	}
}

// r is x^(n/8) exactly when r^8 = x^n, which rationals decide.
func TestPowIsRepresentableOnlyWhenTheTrueResultIs(t *testing.T) {
	raise := func(v float64, n int) *big.Rat {
		base, power := new(big.Rat).SetFloat64(v), big.NewRat(1, 1)
		for range max(n, -n) {
			power.Mul(power, base)
		}
		if n < 0 {
			power.Inv(power)
		}
		return power
	}
	bases := []float64{6561, 390625, 5764801, 4095, 4097, 4095 * 4095, 0.25, 0x1p-8, 2.25, 0x1.000002p0, 0x1.fffffep-1}
	for n := 2.0; n <= 27; n++ {
		bases = append(bases, n)
	}
	found := 0
	for _, x := range bases {
		for n := -17; n <= 130; n++ {
			got := exact(ulp.Pow, x, float64(n)/8)
			if got >= 0x1p128 || got < 0x1p-126 {
				continue
			}
			truly := raise(single(got), 8).Cmp(raise(x, n)) == 0
			if (single(got) == got) != truly {
				t.Errorf("pow(%v, %d/8) = %x, but representable is %v", x, n, got, truly)
			}
			if truly {
				found++
			}
		}
	}
	if found < 300 {
		t.Errorf("only %d exact powers were tried", found)
	}
}

func TestResultsJustOffOneStayOnTheirSide(t *testing.T) {
	for name, got := range map[string][2]float64{
		"exp2": {exact(ulp.Exp2, -1e-30, 0), exact(ulp.Exp2, 1e-30, 0)},
		"pow":  {exact(ulp.Pow, 0.5, 1e-30), exact(ulp.Pow, 0.5, -1e-30)},
	} {
		if !(got[0] < 1 && got[1] > 1) {
			t.Errorf("%s gives %x, which should lie either side of 1", name, got)
		}
	}
}

func TestPowersOfTwoAreExact(t *testing.T) {
	for e := -126; e <= 127; e++ {
		n, power := float64(e), math.Ldexp(1, e)
		if exact(ulp.Exp2, n, 0) != power || exact(ulp.Log2, power, 0) != n || exact(ulp.Pow, 2, n) != power {
			t.Errorf("2^%d is not exact", e)
		}
	}
}

func TestUsersFunctionsSeeSubnormalsAsZero(t *testing.T) {
	if got := exact(ulp.Func1(math.Cbrt), -1e-40, 0); got != 0 || !math.Signbit(got) {
		t.Errorf("cbrt of a negative subnormal = %v", got)
	}
	if got := exact(ulp.Func2(math.Atan2), -1e-40, 1e-40); got != 0 || !math.Signbit(got) {
		t.Errorf("atan2 of subnormals = %v", got)
	}
}
