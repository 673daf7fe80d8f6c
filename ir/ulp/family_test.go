package ulp_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

func product(a, b *big.Float) *big.Float  { return wide(0).Mul(a, b) }
func quotient(a, b *big.Float) *big.Float { return wide(0).Quo(a, b) }
func plus(a, b *big.Float) *big.Float     { return wide(0).Add(a, b) }

func oracleExp(t *big.Float) *big.Float { return oracleExp2(quotient(t, oracleLn2)) }
func oracleLog(x float64) *big.Float    { return product(oracleLog2(x), oracleLn2) }

func oracleSigmoid(x float64) *big.Float {
	return quotient(wide(1), plus(wide(1), oracleExp(wide(-x))))
}

func oracleSoftplus(x, beta float64) *big.Float {
	t := x * beta // exact for fp32 factors
	e := oracleExp(wide(-math.Abs(t)))
	log := e
	if math.Abs(t) < 60 {
		log = lnNear1(plus(wide(1), e))
	}
	return quotient(plus(wide(max(t, 0)), log), wide(beta))
}

// oracleGelu sums the distribution function's power series near zero, and Laplace's continued fraction in the tails.
func oracleGelu(x float64) *big.Float {
	pi, _ := wide(0).SetString("3.14159265358979323846264338327950288419716939937510582")
	a := math.Abs(x)
	density := quotient(oracleExp(wide(-a*a/2)), wide(0).Sqrt(plus(pi, pi)))
	var tail *big.Float
	if a < 5 {
		term, sum := wide(a), wide(a)
		for k := 3.0; !negligible(term, sum); k += 2 {
			term = quotient(product(term, wide(a*a)), wide(k))
			sum = plus(sum, term)
		}
		tail = wide(0).Sub(wide(0.5), product(density, sum))
	} else {
		fraction := wide(a)
		for k := 80.0; k > 0; k-- {
			fraction = plus(wide(a), quotient(wide(k), fraction))
		}
		tail = quotient(density, fraction)
	}
	if x > 0 {
		tail = wide(0).Sub(wide(1), tail)
	}
	return product(wide(x), tail)
}

var negativeZero = math.Copysign(0, -1)

// family lists each reference with a second operand, an oracle, the inputs whose results are
// normal numbers, and its results at -Inf, -0, +0 and +Inf.
var family = []struct {
	name      string
	reference ulp.Reference
	y         float64
	oracle    func(x float64) *big.Float
	lo, hi    float64
	edges     [4]float64
}{
	{"exp", ulp.Exp, 0, func(x float64) *big.Float { return oracleExp(wide(x)) }, -87, 88, [4]float64{0, 1, 1, math.Inf(1)}},
	{"scaled exp", ulp.ScaledExp, -0.375, func(x float64) *big.Float { return oracleExp(wide(-0.375 * x)) }, -230, 230, [4]float64{math.Inf(1), 1, 1, 0}},
	{"rpow", ulp.RPow, 7, func(x float64) *big.Float { return oraclePow(7, x) }, -44, 45, [4]float64{0, 1, 1, math.Inf(1)}},
	{"log", ulp.Log, 0, oracleLog, 0, 3e38, [4]float64{math.NaN(), math.Inf(-1), math.Inf(-1), math.Inf(1)}},
	{"log near 1", ulp.Log, 0, oracleLog, 0.999, 1.001, [4]float64{math.NaN(), math.Inf(-1), math.Inf(-1), math.Inf(1)}},
	{"log10", ulp.Log10, 0, func(x float64) *big.Float { return quotient(oracleLog(x), oracleLog(10)) }, 0, 1e4, [4]float64{math.NaN(), math.Inf(-1), math.Inf(-1), math.Inf(1)}},
	{"sigmoid", ulp.Sigmoid, 0, oracleSigmoid, -87, 50, [4]float64{0, 0.5, 0.5, 1}},
	{"silu", ulp.Silu, 0, func(x float64) *big.Float { return product(wide(x), oracleSigmoid(x)) }, -91.8, 50, [4]float64{negativeZero, negativeZero, 0, math.Inf(1)}},
	{"gelu", ulp.Gelu, 0, oracleGelu, -13.14, 20, [4]float64{negativeZero, negativeZero, 0, math.Inf(1)}},
	{"softplus", ulp.Softplus(1, 20), 0, func(x float64) *big.Float { return oracleSoftplus(x, 1) }, -87, 20, [4]float64{0, math.Ln2, math.Ln2, math.Inf(1)}},
	{"softplus, beta < 0", ulp.Softplus(-0.75, 1000), 0, func(x float64) *big.Float { return oracleSoftplus(x, -0.75) }, -200, 116, [4]float64{math.Inf(-1), math.Ln2 / -0.75, math.Ln2 / -0.75, negativeZero}},
}

func TestFamilyAgreesWithBigArithmetic(t *testing.T) {
	for _, f := range family {
		random, worst := rand.New(rand.NewPCG(3, 4)), 0.0
		for i := range 600 {
			x := f.lo + (f.hi-f.lo)*random.Float64()
			if i%2 == 0 && f.lo <= 0 {
				x = math.Ldexp(x, -random.IntN(30))
			}
			if x = single(x); x == 1 {
				continue
			}
			err := fp32Error(exact(f.reference, x, f.y), f.oracle(x))
			if worst = max(worst, err); !(err < 0.0001) {
				t.Fatalf("%s(%v) is %g ULP off", f.name, x, err)
			}
		}
		t.Logf("%s: %.1e ULP", f.name, worst)
	}
}

func TestFamilyAtTheEdges(t *testing.T) {
	same := func(got, want float64) bool {
		return ulp.BitsOf(got) == ulp.BitsOf(want) || math.IsNaN(got) && math.IsNaN(want)
	}
	for _, f := range family {
		for x, want := range map[float64]float64{
			math.Inf(-1): f.edges[0], -1e-40: f.edges[1], 1e-40: f.edges[2], math.Inf(1): f.edges[3], math.NaN(): math.NaN(),
		} {
			if got := exact(f.reference, x, f.y); !same(got, want) {
				t.Errorf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
		}
		// Far out, a result that tends to zero must have got there, with its sign.
		for x, limit := range map[float64]float64{-3e38: f.edges[0], -1e4: f.edges[0], 1e4: f.edges[3], 3e38: f.edges[3]} {
			if got := exact(f.reference, x, f.y); limit == 0 && !same(got, limit) {
				t.Errorf("%s(%v) = %v, want %v", f.name, x, got, limit)
			}
		}
	}
	for _, c := range [][3]float64{{3, 0, 1}, {math.Inf(1), 0, math.NaN()}, {0, math.Inf(1), math.NaN()}, {-2, math.Inf(1), 0}, {2, math.NaN(), math.NaN()}} {
		if got := exact(ulp.ScaledExp, c[0], c[1]); !same(got, c[2]) {
			t.Errorf("exp(%v * %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
	if got := exact(ulp.Softplus(0, 20), 3, 0); !math.IsInf(got, 1) {
		t.Errorf("softplus with beta = 0 gives %v", got)
	}
}

func TestFamilyIsExactOnlyWhereTheTrueResultIs(t *testing.T) {
	for n := range 11 {
		if got := exact(ulp.Log10, math.Pow10(n), 0); got != float64(n) {
			t.Errorf("log10(1e%d) = %x", n, got)
		}
	}
	if got := exact(ulp.Softplus(2, 1), 0.75, 0); got != 0.75 {
		t.Errorf("past its threshold, softplus(0.75) = %v", got)
	}
	for _, c := range []struct {
		name           string
		reference      ulp.Reference
		x, limit, side float64
	}{
		{"exp", ulp.Exp, 0x1p-100, 1, 1}, {"exp", ulp.Exp, -0x1p-100, 1, -1},
		{"sigmoid", ulp.Sigmoid, 0x1p-100, 0.5, 1}, {"sigmoid", ulp.Sigmoid, -0x1p-100, 0.5, -1}, {"sigmoid", ulp.Sigmoid, 200, 1, -1},
		{"silu", ulp.Silu, 0x1p-100, 0x1p-101, 1}, {"silu", ulp.Silu, -0x1p-100, -0x1p-101, 1}, {"silu", ulp.Silu, 200, 200, -1},
		{"gelu", ulp.Gelu, 0x1p-100, 0x1p-101, 1}, {"gelu", ulp.Gelu, -0x1p-100, -0x1p-101, 1}, {"gelu", ulp.Gelu, 0x1p100, 0x1p100, -1},
		{"softplus", ulp.Softplus(1, 1000), 200, 200, 1}, {"softplus", ulp.Softplus(1, 20), 20, 20, 1},
	} {
		if off := (exact(c.reference, c.x, 0) - c.limit) * c.side; !(off > 0 && off < 0x1p-30*math.Abs(c.limit)) {
			t.Errorf("%s(%v) is %g past %v", c.name, c.x, off, c.limit)
		}
	}
}

func TestFamilyGivesTheSameBitsWithoutVectorCode(t *testing.T) {
	defer func(vector bool) { lanes.Vector = vector }(lanes.Vector)
	random, x := rand.New(rand.NewPCG(5, 6)), sweep.EdgeOperands(arch.FP32)
	for range 1000 {
		x = append(x, random.Uint32(), math.Float32bits(40*random.Float32()-20))
	}
	results := func(reference ulp.Reference, y float64) []float64 {
		want := make([]float64, len(x))
		reference.Exact(x, []uint32{uint32(ulp.BitsOf(y))}, want)
		return want
	}
	var vector [][]float64
	for _, f := range family {
		vector = append(vector, results(f.reference, f.y))
	}
	lanes.Vector = false
	for i, f := range family {
		if slices.Compare(vector[i], results(f.reference, f.y)) != 0 {
			t.Errorf("%s differs", f.name)
		}
	}
}

// BenchmarkFamily times the references alone, beside exp2's, log2's and one from package math.
func BenchmarkFamily(b *testing.B) {
	x, want := make([]uint32, 1024), make([]float64, 1024)
	for i := range x {
		x[i] = math.Float32bits(2.1 + float32(i)/1000)
	}
	run := func(name string, reference ulp.Reference, y float64) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				reference.Exact(x, []uint32{uint32(ulp.BitsOf(y))}, want)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/lane")
		})
	}
	run("exp2", ulp.Exp2, 0)
	run("log2", ulp.Log2, 0)
	run("math.Erfc", ulp.Func1(math.Erfc), 0)
	for _, f := range family {
		run(f.name, f.reference, f.y)
	}
}
