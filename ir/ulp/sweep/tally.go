package sweep

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// Kept is how many outcomes each list of a Tally holds.
const Kept = 10

// A Tally sums up outcomes in constant memory. Adding tallies is exact, so their order never matters.
type Tally struct {
	Cases uint64 `json:"cases"`
	// Lacking counts the samples that were planned, but that a small domain had no room for.
	Lacking uint64 `json:"lacking,omitempty"`
	// Worst holds the largest errors, largest first, but none too small for a reference to vouch for.
	Worst       []Outcome `json:"worst"`
	MaxDistance int64     `json:"max_distance"`
	// Wrong has an entry for each of Faults.
	Wrong [len(Faults)]Examples `json:"wrong"`
	// Representable counts the exact results that the format holds, and Inexact those of them that were missed.
	Representable uint64   `json:"representable"`
	Inexact       Examples `json:"inexact"`
	// WrongTies counts the results that are not correctly rounded, though no more than half an ULP off.
	WrongTies uint64 `json:"wrong_ties,omitempty"`
	// MaxAbs and MaxRel are the largest absolute and relative errors. They are kept only if a Bound limits one of them.
	MaxAbs float64 `json:"max_abs,omitempty"`
	MaxRel float64 `json:"max_rel,omitempty"`
	// MaxShare is kept with them. It is the largest error as a share of what the bounds allow at its input.
	MaxShare float64 `json:"-"`
	// Reversals counts the pairs of neighbouring x, both tried, between which the result moves one way and the exact one the other.
	// Disordered counts the steps that a Monotonic bound forbids.
	Reversals  Examples `json:"reversals,omitzero"`
	Disordered Examples `json:"disordered,omitzero"`
	// Broken counts the inputs on which a Bound does not hold, and OverBound those of them whose error is too large.
	Broken    Examples `json:"broken"`
	OverBound uint64   `json:"over_bound"`
	// Excess has examples of the latter.
	Excess []Outcome `json:"-"`
	// Expected counts the cases that name their result, and Unexpected those of them that got another.
	Expected   uint64   `json:"expected"`
	Unexpected Examples `json:"unexpected"`
	// Disputed counts, apart, those that got the reference's result: there the case disagrees with the reference.
	Disputed Examples `json:"disputed,omitzero"`

	// The local search dwells on the worst cases, so its errors are kept out of the mean and the quantiles.
	Histogram Histogram `json:"histogram"`
	Searched  Histogram `json:"searched"`
	// Sum is the total error in Histogram, in units of 2^-32 ULP.
	Sum *big.Int `json:"sum"`
}

const sumFractionBits = 32

// Examples counts outcomes of one kind, and keeps the largest errors and then the plainest operands.
type Examples struct {
	Count uint64    `json:"count"`
	Some  []Outcome `json:"some"`
}

func (e *Examples) record(o *Outcome) {
	e.Count++
	e.Some = keep(e.Some, o)
}

func (e *Examples) add(other Examples) {
	e.Count += other.Count
	e.Some = keepAll(e.Some, other.Some)
}

// keep inserts an outcome into a ranked list of at most Kept different inputs.
func keep(list []Outcome, o *Outcome) []Outcome {
	at := len(list)
	for ; at > 0; at-- {
		order := rank(o, &list[at-1])
		if order == 0 {
			return list
		}
		if order > 0 {
			break
		}
	}
	if at >= Kept {
		return list
	}
	return slices.Insert(list[:min(len(list), Kept-1)], at, *o)
}

func keepAll(list, outcomes []Outcome) []Outcome {
	for i := range outcomes {
		list = keep(list, &outcomes[i])
	}
	return list
}

func rank(a, b *Outcome) int {
	if a.ULP != b.ULP {
		return cmp.Compare(b.ULP, a.ULP)
	}
	if order := cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(oddness(a.X)+oddness(a.Y), oddness(b.X)+oddness(b.Y))); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), slices.Compare(a.More[:], b.More[:]))
}

// oddness is low for the operands that read best in a report, such as 0, 2 and infinity.
func oddness(b ulp.Bits) int64 {
	digits := int64(23 - bits.TrailingZeros32(uint32(b)|float.MinNormalBits))
	switch {
	case float.IsNormal(uint32(b)):
		return digits + abs(int64(b>>23&0xff)-127)
	case b&float.ExponentField == 0 && digits > 0: // a subnormal, or an integer, of which the smallest reads best
		return 100 + int64(bits.Len32(uint32(b&float.MantissaField)))
	}
	return digits
}

// Add merges other into t.
func (t *Tally) Add(other *Tally) {
	t.Cases += other.Cases
	t.Lacking += other.Lacking
	t.WrongTies += other.WrongTies
	t.MaxAbs, t.MaxRel, t.MaxShare = max(t.MaxAbs, other.MaxAbs), max(t.MaxRel, other.MaxRel), max(t.MaxShare, other.MaxShare)
	t.Reversals.add(other.Reversals)
	t.Disordered.add(other.Disordered)
	t.Excess = keepAll(t.Excess, other.Excess)
	t.Worst = keepAll(t.Worst, other.Worst)
	t.MaxDistance = max(t.MaxDistance, other.MaxDistance)
	for i := range t.Wrong {
		t.Wrong[i].add(other.Wrong[i])
	}
	t.Representable += other.Representable
	t.Inexact.add(other.Inexact)
	t.Broken.add(other.Broken)
	t.OverBound += other.OverBound
	t.Expected += other.Expected
	t.Unexpected.add(other.Unexpected)
	t.Disputed.add(other.Disputed)
	for i, n := range &other.Histogram {
		t.Histogram[i] += n
		t.Searched[i] += other.Searched[i]
	}
	if other.Sum != nil {
		t.addSum(other.Sum)
	}
}

func (t *Tally) addSum(sum *big.Int) {
	if t.Sum == nil {
		t.Sum = new(big.Int)
	}
	t.Sum.Add(t.Sum, sum)
}

// MaxULP returns the largest error among results of the right class.
func (t *Tally) MaxULP() float64 {
	if len(t.Worst) == 0 {
		return 0
	}
	return t.Worst[0].ULP
}

// Measured counts the results that have an error in ULPs: not faults, and not rightly NaN, infinite or zero.
// It leaves out the local search.
func (t *Tally) Measured() uint64 { return t.Histogram.above(-1) }

// MeanULP returns the mean error of the measured results.
func (t *Tally) MeanULP() float64 {
	measured := t.Measured()
	if measured == 0 || t.Sum == nil {
		return 0
	}
	sum, _ := t.Sum.Float64()
	return math.Ldexp(sum, -sumFractionBits) / float64(measured)
}

// Over counts the errors above a threshold of at most 8 significant bits, from 2^-8 to 2^23.
func (t *Tally) Over(threshold float64) uint64 {
	return t.Histogram.above(binOf(threshold)) + t.Searched.above(binOf(threshold))
}

// Misrounded counts the results of the right class that are not the nearest number to the exact one, with ties to even.
func (t *Tally) Misrounded() uint64 { return t.Over(0.5) + t.WrongTies }

// Quantile returns an error that the share q of the measured results do not exceed. It is at most 1% too high.
func (t *Tally) Quantile(q float64) float64 {
	wanted, seen := uint64(math.Ceil(q*float64(t.Measured()))), uint64(0)
	for bin, n := range t.Histogram[:histogramBins-1] {
		if seen += n; seen >= wanted {
			return min(binTop(bin), t.MaxULP())
		}
	}
	return t.MaxULP()
}

// WrongClasses counts all faults.
func (t *Tally) WrongClasses() (total uint64) {
	for _, wrong := range t.Wrong {
		total += wrong.Count
	}
	return total
}

// WrongOf returns the results with one kind of fault.
func (t *Tally) WrongOf(fault Fault) *Examples { return &t.Wrong[fault-WrongNaN] }
