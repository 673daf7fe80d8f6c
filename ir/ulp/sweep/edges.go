package sweep

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// edgeMagnitudes are the operands at which kernels change behaviour. Each is used with both signs.
var edgeMagnitudes = append(bitsOfAll(
	0, float.MinNormal, 0x1.000002p-126, 0x1p-125, 1e-30, 0x1p-24, 1e-5, 0.25, 1.0/3, 0.5, math.Sqrt2/2,
	0x1.fep-1, 0x1.fffffep-1, 1, 0x1.000002p0, 0x1.02p0, math.Sqrt2, 1.5, 2, 2.5, 3, 4, 9, 10,
	15, 16, 0x1.000002p4, 17, 126, 126.5, 127, 0x1.fffffep6, 128, 129, 149, 150, 255, 256, 257,
	32767, 32768, 65537, 0x1p22+0.5, 0x1p23-0.5, 0x1p23, 0x1p23+1, 0x1p24-1, 0x1p24, 0x1p24+2,
	0x1p31, 0x1p32, 0x1p64, 1e35, 0x1p126, 0x1p127, 0x1.fep127, math.MaxFloat32, math.Inf(1)),
	// Subnormals, and NaNs with the fewest and the most bits set.
	0x00000001, 0x00010000, 0x007fffff, 0x7f800001, 0x7f810000, float.QuietNaNBits, 0x7fffffff)

func bitsOfAll(values ...float64) []uint32 {
	all := make([]uint32, len(values))
	for i, v := range values {
		all[i] = uint32(ulp.BitsOf(v))
	}
	return all
}

// EdgeOperands returns the values of the edge grid that a format holds, in rising order.
func EdgeOperands(format arch.Format) []uint32 {
	all, _ := newAxis(Subject{Dst: format}, 0, ulp.Values{})
	edges := all.edges()
	values := make([]uint32, edges.size)
	edges.fill(values, 0)
	return values
}

// edges returns the edge operands that a has, and its own ends. A short list is all edges.
func (a *axis) edges() axis {
	if a.list != nil && len(a.list) <= 2*len(edgeMagnitudes) {
		return *a
	}
	candidates := []uint32{a.at(0), a.at(a.size - 1)}
	if a.number != ir.Real {
		return a.subset(append(candidates, edgeIntegers...))
	}
	for _, magnitude := range edgeMagnitudes {
		candidates = append(candidates, magnitude, magnitude|float.SignBit)
	}
	return a.subset(candidates)
}

// edgeIntegers are the small integers, and the powers of two with their neighbours, in both signs.
var edgeIntegers = func() (words []uint32) {
	for i := range uint32(33) {
		words = append(words, i, -i, 1<<i-1, 1<<i, 1<<i+1, -(1 << i))
	}
	return words
}()

// edgeGrid returns the edges of each axis. With many inputs, the later ones keep only the chief edges.
func edgeGrid(axes []axis) []axis {
	const most = 1 << 19
	edges := make([]axis, len(axes))
	for i := range axes {
		edges[i] = axes[i].edges()
	}
	for _, chief := range [][]float64{{0, 1, 2, 0.5, 3, float.MinNormal, math.MaxFloat32, math.Inf(1), math.NaN()}, {0, 1}} {
		for i := len(edges) - 1; i >= 0 && combinations(edges) > most; i-- {
			a := &edges[i]
			words := []uint32{a.at(0), a.at(a.size - 1)}
			for _, v := range chief {
				words = append(words, ulp.Word(a.number, v), ulp.Word(a.number, -v))
			}
			*a = a.subset(words)
		}
	}
	return edges
}

// Edges is the grid of edge operands within a domain: zeros, subnormals, infinities, NaNs,
// the neighbours of 1, odd and even integers up to where they end, and the ends of the range.
func Edges(d ulp.Domain) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		return plan{name: "edge grid", part: product(edgeGrid(axes))}, nil
	})
}

// ExactCases is inputs within a domain whose exact result is likely to be representable:
// for pow, small integers and perfect powers to short exponents, and powers of two;
// for any other function, integers, powers of two, squares and cubes.
func ExactCases(d ulp.Domain) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		return plan{name: "exact cases", part: exactCases(s, axes)}, nil
	})
}

func exactCases(s Subject, axes []axis) part {
	switch {
	case len(axes) > 2 || slices.ContainsFunc(axes, func(a axis) bool { return a.number != ir.Real }):
		return part{}
	case len(axes) == 1:
		return product([]axis{axes[0].subset(shortNumbers(256))})
	case s.Reference != ulp.Pow:
		return product([]axis{axes[0].subset(shortNumbers(16)), axes[1].subset(bitsOfAll(-2, -1, -0.5, 0.5, 1, 2, 3, 4))})
	}
	var cases []listing
	x, y := &axes[0], &axes[1]
	exactPowers(func(base, exponent float64) {
		p := ulp.Point{uint32(ulp.BitsOf(base)), uint32(ulp.BitsOf(exponent))}
		i, hasX := x.find(p[0])
		j, hasY := y.find(p[1])
		if hasX && hasY && float.Operand(x.at(i)) == base && y.at(j) == p[1] {
			cases = append(cases, listing{Point: p})
		}
	})
	return listed(s, cases)
}

// shortNumbers returns the powers of two, and the integers to limit with their squares and cubes, of both signs.
func shortNumbers(limit float64) []uint32 {
	var values []float64
	for exponent := -126; exponent <= 127; exponent++ {
		values = append(values, math.Ldexp(1, exponent), math.Ldexp(-1, exponent))
	}
	for n := -limit; n <= limit; n++ {
		values = append(values, n, n*n, n*n*n)
	}
	return bitsOfAll(values...)
}

// exactPowers yields pairs whose power has a short significand.
func exactPowers(yield func(x, y float64)) {
	signed := func(x, y float64) {
		yield(x, y)
		if y == math.Trunc(y) {
			yield(-x, y)
		}
	}
	// (2^e)^y is exact when e*y is an integer. Results just outside the range are included.
	for e := -126; e <= 127; e++ {
		for n := -129; n <= 129 && e != 0; n++ {
			if y := float64(n) / float64(e); 8*y == math.Trunc(8*y) && (math.Abs(y) <= 16 || e*e <= 4) {
				signed(math.Ldexp(1, e), y)
			}
		}
	}
	// (m^root * 2^(root*e))^(n/root) is m^n * 2^(n*e).
	for root := 1; root <= 8; root *= 2 {
		for n := 1; n <= 15; n++ {
			if root > 1 && n%2 == 0 {
				continue
			}
			longest := max(root, n, 2)
			for m := 3; integerPower(m, longest) < 1<<24; m += 2 {
				top := 127/longest - 1 - int(math.Log2(float64(m)))
				for _, e := range []int{0, -m % 13, top, -126 / longest} {
					signed(math.Ldexp(integerPower(m, root), root*e), float64(n)/float64(root))
				}
			}
		}
	}
}

func integerPower(m, n int) float64 {
	power := 1.0
	for range n {
		power *= float64(m)
	}
	return power
}
