package lanes

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var rounds = flag.Int("rounds", 3000, "blocks of lanes per multiply-add kernel in the differential test")

type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(20, 27))} }

func pick[T any](s source, choices ...T) T { return choices[s.IntN(len(choices))] }

// mantissa favours short values and runs of ones, which make ties, carries and exact products.
func (s source) mantissa() uint32 {
	m, low := s.Uint32(), uint32(1)<<s.IntN(24)-1
	return pick(s, m, m, m&^low, m|low, m&low, ^(m&low), low, ^low) & MantissaBits
}

func (s source) float(field int) uint32 {
	return s.Uint32()&SignBit | uint32(min(max(field, 0), maxExponent))<<23 | s.mantissa()
}

func (s source) near(centre, spread int) int { return centre - spread + s.IntN(2*spread+1) }

func (s source) word() uint32 {
	field := pick(s, 0, maxExponent, s.near(1, 1), s.near(253, 1), s.near(Bias+7, 10), s.IntN(256))
	return pick(s, s.float(field), s.float(field), s.float(field)&^MantissaBits, s.Uint32()>>s.IntN(33), uint32(s.near(0, 40)))
}

// cancelling returns an addend within a few places of minus the product.
func (s source) cancelling(a, b uint32) uint32 {
	product := math.Float32bits(math.Float32frombits(a) * math.Float32frombits(b))
	return product ^ SignBit + uint32(s.near(0, 1<<s.IntN(24)))
}

// triple returns operands whose product and addend have about the given exponent fields.
func (s source) triple(product, addend int) (a, b, c uint32) {
	aField := s.near((product+Bias)/2, pick(s, 3, 64))
	return s.float(aField), s.float(product + Bias - aField), s.float(addend)
}

// A regime is a kind of multiply-add. A block stays in one, because a lane
// of another would send its neighbours to a slower tier and hide the faster.
type regime func(s source) (a, b, c uint32)

var regimes = map[string]regime{
	"horner":       func(s source) (a, b, c uint32) { return s.triple(s.near(110, 14), Bias) },
	"close terms":  func(s source) (a, b, c uint32) { return s.triple(s.near(Bias, 3), Bias) },
	"distant":      func(s source) (a, b, c uint32) { return s.triple(s.near(Bias, 34), Bias) },
	"small horner": func(s source) (a, b, c uint32) { return s.triple(s.near(5, 12), s.near(26, 10)) },
	"underflow":    func(s source) (a, b, c uint32) { return s.triple(s.near(0, 3), s.near(1, 2)) },
	"overflow":     func(s source) (a, b, c uint32) { return s.triple(s.near(252, 4), s.near(252, 3)) },
	"anything":     func(s source) (a, b, c uint32) { return s.word(), s.word(), s.word() },
	"cancellation": func(s source) (a, b, c uint32) {
		a, b, _ = s.triple(Bias, 0)
		return a, b, s.cancelling(a, b)
	},
	"cancellation into underflow": func(s source) (a, b, c uint32) {
		a, b, _ = s.triple(s.near(3, 4), 0)
		return a, b, s.cancelling(a, b)
	},
	"underflow just below a power of two": func(s source) (a, b, c uint32) {
		a, b, _ = s.triple(s.near(2, 2), 0)
		product := float64(math.Float32frombits(a)) * float64(math.Float32frombits(b))
		return a, b, math.Float32bits(float32(math.Ldexp(1, -126-s.IntN(4)) - product))
	},
	"zeros": func(s source) (a, b, c uint32) {
		field := func() int { return pick(s, 0, 0, s.near(28, 8), s.IntN(maxExponent)) }
		return s.float(field()), s.float(field()), s.float(field())
	},
	"subnormal factor": func(s source) (a, b, c uint32) {
		return s.float(s.near(0, 1)), s.float(s.near(240, 15)), s.float(s.near(Bias, 20))
	},
	"nan": func(s source) (a, b, c uint32) {
		return s.float(maxExponent), s.float(s.near(Bias, 140)), s.float(s.near(230, 40))
	},
}

func forEachKernel(t *testing.T, test func(t *testing.T, name string, kernel, oracle Kernel)) {
	if len(Engines) == 1 {
		t.Skip("this processor has no vector engine")
	}
	for _, engine := range Engines[:len(Engines)-1] {
		for field, kernel := range reflect.ValueOf(*engine.Kernels).Fields() {
			oracle := reflect.ValueOf(portable).FieldByIndex(field.Index)
			t.Run(engine.Name+"/"+field.Name, func(t *testing.T) {
				test(t, field.Name, kernel.Interface().(Kernel), oracle.Interface().(Kernel))
			})
		}
	}
}

func TestVectorKernelsMatchPortable(t *testing.T) {
	forEachKernel(t, func(t *testing.T, name string, kernel, oracle Kernel) {
		s := newSource()
		if !strings.HasSuffix(name, "Leaky") && !strings.HasSuffix(name, "IEEE") {
			for range 300 {
				agree(t, kernel, oracle, s.plainOperands(name))
			}
			return
		}
		for _, kind := range slices.Sorted(maps.Keys(regimes)) {
			for range *rounds / len(regimes) {
				agree(t, kernel, oracle, s.madOperands(name, regimes[kind]))
			}
		}
	})
}

const testLanes = 64

func newOperands(n int, lane func() (a, b, c uint32)) Operands {
	o := Operands{D: make([]uint32, n), A: make([]uint32, n), B: make([]uint32, n), C: make([]uint32, n)}
	for i := range n {
		o.A[i], o.B[i], o.C[i] = lane()
	}
	return o
}

func (s source) plainOperands(name string) Operands {
	k := s.word()
	o := newOperands(testLanes, func() (a, b, c uint32) {
		a = pick(s, s.word(), s.word(), s.word(), k)
		return a, pick(s, s.word(), s.word(), a, a^SignBit), s.word()
	})
	o.K, o.L = k, s.word()
	switch name {
	case "ShiftLeft", "ShiftRight", "ShiftRightSigned":
		o.K %= 32
	case "Reaches":
		o.K &= magnitudeBits
	case "ToInt":
		o.K, o.L = pick[uint32](s, 127, 255, 32767, 65535), o.L&SignBit
	}
	return o
}

// madLane draws operands that suit the named kernel.
func madLane(s source, name string, kind regime) (a, b, c uint32) {
	a, b, c = kind(s)
	switch {
	case strings.HasPrefix(name, "Sum"):
		return math.Float32bits(math.Float32frombits(a) * math.Float32frombits(b)), One, c
	case strings.HasPrefix(name, "Product"):
		return a, b, 0
	}
	return a, b, c
}

func (s source) madOperands(name string, kind regime) Operands {
	o := newOperands(testLanes, func() (a, b, c uint32) { return madLane(s, name, kind) })
	if strings.HasSuffix(name, "IEEE") {
		o.K, o.L = s.Uint32()&SignBit, s.Uint32()&SignBit
	}
	return o
}

// agree runs a block, and then single lanes of it spread over a whole row,
// so that each of those is computed by the first tier that accepts it.
func agree(t *testing.T, kernel, oracle Kernel, o Operands) {
	t.Helper()
	compare(t, kernel, oracle, o)
	for i := range testLanes / 8 {
		row := newOperands(32, func() (a, b, c uint32) { return o.A[i], o.B[i], o.C[i] })
		row.K, row.L = o.K, o.L
		compare(t, kernel, oracle, row)
	}
}

func compare(t *testing.T, kernel, oracle Kernel, o Operands) {
	t.Helper()
	run := func(k Kernel) Operands {
		result := o
		result.A, result.C = slices.Clone(o.A), slices.Clone(o.C)
		result.D = result.A // in place, as two-address instructions are
		k(&result, len(o.D))
		return result
	}
	got, want := run(kernel), run(oracle)
	for i := range o.D {
		if got.D[i] != want.D[i] || got.C[i] != want.C[i] {
			t.Fatalf("A=%08x B=%08x C=%08x K=%08x L=%08x: got D=%08x C=%08x, want D=%08x C=%08x",
				o.A[i], o.B[i], o.C[i], o.K, o.L, got.D[i], got.C[i], want.D[i], want.C[i])
		}
	}
}

func BenchmarkMad(b *testing.B) {
	const n = 512
	for _, kind := range []string{"horner", "cancellation", "anything"} {
		for _, engine := range Engines {
			for _, name := range []string{"MadLeaky", "MadIEEE", "SumLeaky", "SumIEEE"} {
				kernel := reflect.ValueOf(*engine.Kernels).FieldByName(name).Interface().(Kernel)
				b.Run(kind+"/"+engine.Name+"/"+name, func(b *testing.B) {
					s := newSource()
					o := newOperands(n, func() (a, b, c uint32) { return madLane(s, name, regimes[kind]) })
					for b.Loop() {
						kernel(&o, n)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/lane")
				})
			}
		}
	}
}
