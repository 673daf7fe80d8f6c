package design

import (
	"math"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// An input is the 16 bits of a bf16: a side, which is its sign, and a size. These are the sizes that matter.
const (
	firstNormal = 0x0080
	infinite    = 0x7f80
	firstNaN    = infinite + 1
	sizes       = 0x8000
	inputs      = 2 * sizes

	minNormal = 0x1p-126
)

// valueOf returns an input as a kernel's arithmetic sees it.
func valueOf(input int) float64 { return flushed(uint32(input) << 16) }

func flushed(word uint32) float64 {
	if word&kernels.InfinityBits == 0 {
		word &= kernels.SignBit
	}
	return float64(math.Float32frombits(word))
}

func wordsOf(inputs []int) []uint32 {
	words := make([]uint32, len(inputs))
	for i, input := range inputs {
		words[i] = uint32(input) << 16
	}
	return words
}

var everyWord = sync.OnceValue(func() []uint32 { return wordsOf(everywhere.inputs()) })

func finite(v float64) bool { return v-v == 0 }

// A span holds, for the positive side and the negative one, the sizes from lo up to but without hi.
type span [2]struct{ lo, hi int }

var everywhere = span{{0, sizes}, {0, sizes}}

func (s span) inputs() (list []int) {
	for side, sizesOf := range s {
		for size := sizesOf.lo; size < sizesOf.hi; size++ {
			list = append(list, side*sizes+size)
		}
	}
	return list
}

func (s span) has(side int) bool { return s[side].lo < s[side].hi }
func (s span) count() int        { return max(s[0].hi-s[0].lo, 0) + max(s[1].hi-s[1].lo, 0) }

// within cuts some sides down to the sizes from lo to hi.
func (s span) within(lo, hi int, sides ...int) span {
	for _, side := range sides {
		s[side].lo, s[side].hi = max(s[side].lo, lo), min(s[side].hi, hi)
	}
	return s
}

// A function is what is to be designed, of one operand.
type function struct {
	*ulp.Expr
	exact []float64 // by input
	cared []bool    // by input: the bound covers it
	// eitherZero leaves the sign of a zero free.
	eitherZero bool
}

// A goal says which results each input of a function may have.
type goal struct {
	*function
	lo, hi []float64 // by input: the sizes that the result may have
	// slack is the error, in ULPs of bf16, that rounding leaves for the method.
	slack float64
	// dst is the kernel's format. rounded says that results are bf16, which a gate's are not.
	dst     arch.Format
	rounded bool
}

// newGoal asks the scorer for each input's range of results, so that the two cannot differ.
func newGoal(f *function, dst arch.Format, bound float64) *goal {
	g := &goal{function: f, lo: make([]float64, inputs), hi: make([]float64, inputs), dst: dst, rounded: dst == dsl.BF16}
	step := int64(1) << dst.Dropped()
	if g.slack = bound - 0.5; !g.rounded {
		g.slack = math.Ldexp(g.slack, -16)
	}
	keeps := sweep.Subject{Dst: dst, Bounds: []ulp.Bound{{MaxULP: bound}}}.Keeper()
	for input, exact := range f.exact {
		if exact = math.Abs(exact); !f.cared[input] || math.IsNaN(exact) {
			continue
		}
		// Subnormals count as zero, so step from the smallest normal number straight to it.
		const zero = firstNormal << 16
		sizeAt := func(word int64) float64 { return flushed(uint32(word)) }
		farthest := func(word, direction int64) float64 {
			for stride := step << max(0, math.Ilogb(bound)+1); stride >= step; stride /= 2 {
				next := min(max(word+direction*stride, zero-step), kernels.InfinityBits)
				if next != word && keeps(sizeAt(next), exact) {
					word = next
				}
			}
			return sizeAt(word)
		}
		nearest := max(int64(ulp.Round(exact, dst)), zero-step)
		if exact < minNormal {
			nearest = zero - step
		}
		g.lo[input], g.hi[input] = farthest(nearest, -1), farthest(nearest, 1)
	}
	return g
}

// newShareGoal asks for fp32 results that are within a share of the exact ones.
func newShareGoal(f *function, dst arch.Format, share float64) *goal {
	g := &goal{function: f, lo: make([]float64, inputs), hi: make([]float64, inputs), dst: dst, slack: share * 0x1p8}
	for input, exact := range f.exact {
		switch exact = math.Abs(exact); {
		case exact > math.MaxFloat32:
			g.lo[input], g.hi[input] = math.Inf(1), math.Inf(1)
		case exact >= minNormal:
			g.lo[input], g.hi[input] = max(exact*(1-share), minNormal), min(exact*(1+share), math.MaxFloat32)
		}
	}
	return g
}

// accepts judges one result. A NaN that the kernel makes must be positive, since the packer turns it into the infinity of its sign.
func (g *goal) accepts(input int, result uint32) bool {
	exact, got := g.exact[input], flushed(result)
	switch size := math.Abs(got); {
	case !g.cared[input]:
		return true
	case math.IsNaN(exact):
		if g.rounded {
			got = flushed(result &^ 0xffff)
		}
		return math.IsNaN(got) && (result < kernels.SignBit || input >= sizes+firstNaN || !g.rounded)
	default:
		return g.lo[input] <= size && size <= g.hi[input] && (math.Signbit(got) == math.Signbit(exact) || got == 0 && g.eitherZero)
	}
}

// A rounding is the last step of a method.
type rounding uint8

const (
	toNearest rounding = iota
	towardsZero
)

// window returns the values that are right once they are rounded.
func (g *goal) window(input int, r rounding) (lo, hi float64) {
	lo, hi = g.lo[input], g.hi[input]
	if g.rounded {
		below := uint32(0x8000)
		if r == towardsZero {
			below = 0
		}
		if lo > minNormal {
			lo = min(flushed(math.Float32bits(float32(lo))-below), 0x1p128)
		}
		if hi > 0 && finite(hi) {
			hi = flushed(math.Float32bits(float32(hi)) + 0xffff - below)
		}
	}
	if lo, hi = min(lo, 0x1p128), max(hi, minNormal*(1-0x1p-20)); math.Signbit(g.exact[input]) {
		return -hi, -lo
	}
	return lo, hi
}

// ordinary says that the bound covers an input, and that it and its result are plain numbers.
func (g *function) ordinary(input int) bool {
	size, result := input%sizes, math.Abs(g.exact[input])
	return g.cared[input] && size >= firstNormal && size < infinite && result >= minNormal/4 && result < 0x1p130
}

// A tally lists the inputs at which some results are wrong, in order.
type tally []int32

func (g *goal) wrongOf(results []uint32) (wrong tally) {
	for input, result := range results {
		if !g.accepts(input, result) {
			wrong = append(wrong, int32(input))
		}
	}
	return wrong
}

// in returns the part of the tally that lies on one side of a span.
func (t tally) in(s span, side int) tally {
	if !s.has(side) {
		return nil
	}
	from, _ := slices.BinarySearch(t, int32(side*sizes+s[side].lo))
	to, _ := slices.BinarySearch(t, int32(side*sizes+s[side].hi))
	return t[from:to]
}

func (t tally) count(s span) int { return len(t.in(s, 0)) + len(t.in(s, 1)) }

// reach returns the smallest wrong size on some sides of a span, and the one after the largest.
func (t tally) reach(s span, sides ...int) (lo, hi int) {
	lo = sizes
	for _, side := range sides {
		if wrong := t.in(s, side); len(wrong) > 0 {
			lo, hi = min(lo, int(wrong[0])%sizes), max(hi, int(wrong[len(wrong)-1])%sizes+1)
		}
	}
	return lo, hi
}
