package lanes

import (
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

const (
	// Block is the most lanes that one call takes.
	Block = 256
	// Stride is how many lanes the vector code takes at a time.
	Stride = 16
)

// Vector says whether the vector code is in use. Only tests change it.
var Vector = hasVector

// A List has room for the numbers of a block's lanes, and for the vector code's last store.
type List [Block + 4]uint16

// extend lists the lanes from first to end after the count that are there.
func (l *List) extend(count, first, end int) []uint16 {
	for lane := first; lane < end; lane++ {
		l[count] = uint16(lane)
		count++
	}
	return l[:count]
}

// vectorLanes returns how many of n lanes the vector code takes.
func vectorLanes(n int) int {
	if !Vector {
		return 0
	}
	return n &^ (Stride - 1)
}

// Log2s sets out to Log2 of each x.
func Log2s(x []uint32, out []float64) {
	n := vectorLanes(len(out))
	if x = x[:len(out)]; n > 0 {
		log2AVX2(&x[0], &out[0], n)
	}
	for i := n; i < len(out); i++ {
		out[i] = Log2(x[i])
	}
}

// An operand is a word for each lane, or one word for all.
type operand struct {
	words    []uint32
	repeated [Stride]uint32
}

// walk returns where the vector code starts to read, and how many bytes it advances per lane.
func (o *operand) walk(lanes int) (*uint32, int) {
	if len(o.words) != 1 {
		return &o.words[:lanes][0], 4
	}
	float.Fill(o.repeated[:], o.words[0])
	return &o.repeated[0], 0
}

// Pows sets out to x^y, for at most Block lanes. x and y may each be one word for all lanes.
// It lists the lanes that are not finished, whose entry is ±|x|^y or NaN: those with an operand
// that is not normal, with |x| = 1, or with a result that may be exact.
func Pows(x, y []uint32, out []float64, unfinished *List) []uint16 {
	if len(x) == 1 {
		float.Fill(out, Log2(x[0]))
	} else {
		Log2s(x, out)
	}
	Exp2s(y, out)
	n, count := vectorLanes(min(len(out), Block)), 0
	if n > 0 {
		base, exponent := operand{words: x}, operand{words: y}
		xs, xStep := base.walk(n)
		ys, yStep := exponent.walk(n)
		count = finishPowAVX2(xs, xStep, ys, yStep, &out[0], n, unfinished)
	}
	return unfinished.extend(count, n, len(out))
}

// How errors are binned and summed.
const (
	// Bins split each octave from 2^-8 ULP up into 128, by the leading bits of a float64.
	BinShift    = 52 - 7
	FirstBinTop = (1023 - 8) << 52
	// SumShift, added to a smaller error, leaves it in the low bits in units of 2^-32.
	SumShift = 0x1p20
)

// A Triage scores the lanes of a block that need only be counted. Such a lane is either
// special, being the NaN, infinity or zero that is plainly called for, or ordinary: both results
// are normal numbers, the exact one is hit if representable and is no tie, and the error is below the limits.
type Triage struct {
	// ErrorLimit is in ULPs, and at most 32. DistanceLimit is in float64 steps.
	ErrorLimit    float64
	DistanceLimit int64
	// NarrowLimit takes ErrorLimit's place where y is from NarrowLo to NarrowHi.
	NarrowLimit, NarrowLo, NarrowHi float64
	// Largest is the format's largest number.
	Largest float64
	// Spare masks the float64 bits that neither the format's numbers nor their ties have. Scale less an exponent field is one over the ULP.
	Spare, Scale uint64

	// Of the ordinary lanes: their number, how many were exact, and their total error in units of 2^-32.
	Ordinary, Exact, Sum uint64
	// Bins has an ordinary lane's bin, and 0 for the others.
	Bins [Block]uint64
	rest List
}

// Run sets errors, to -1 where a lane is not ordinary. It returns
// the entries of Bins that it set, and the lanes that are neither ordinary nor special.
func (t *Triage) Run(y, got []uint32, want, errors []float64) (bins []uint64, rest []uint16) {
	n, count := vectorLanes(min(len(got), Block)), 0
	t.Ordinary, t.Exact, t.Sum = 0, 0, 0
	if n > 0 {
		second := operand{words: y}
		ys, yStep := second.walk(n)
		count = triageAVX2(t, ys, yStep, &got[0], &want[:n][0], &errors[:n][0], &t.Bins[0], n, &t.rest)
		t.Sum -= uint64(n) * math.Float64bits(SumShift)
	}
	return t.Bins[:n], t.rest.extend(count, n, len(got))
}

// Contrary lists the lanes from which to the next got may move one way while want moves the other.
// It takes up to Block + 1 lanes.
func Contrary(got []uint32, want []float64, list *List) []uint16 {
	n, count := vectorLanes(len(got)-1), 0
	if n > 0 {
		count = contraryAVX2(&got[0], &want[:n+1][0], n, list)
	}
	return list.extend(count, n, len(got)-1)
}
