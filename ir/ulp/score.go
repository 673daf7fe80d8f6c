package ulp

import (
	"fmt"
	"math"
	"slices"
)

// A Fault is a result of the wrong class. It has no size in ULPs.
type Fault uint8

// The faults.
const (
	NoFault       Fault = iota
	WrongNaN            // a NaN lost or invented
	WrongInfinity       // an infinity lost or invented
	WrongZero           // a zero lost or invented
	WrongSign           // the right class with the wrong sign, of zero too
)

// Faults lists the faults in the order that reports use.
var Faults = [...]Fault{WrongNaN, WrongInfinity, WrongZero, WrongSign}

var faultNames = []string{"none", "nan", "infinity", "zero", "sign"}

func (f Fault) String() string { return faultNames[f] }

// MarshalText writes the fault's name.
func (f Fault) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (f *Fault) UnmarshalText(text []byte) error {
	index := slices.Index(faultNames, string(text))
	if index < 0 {
		return fmt.Errorf("unknown fault %q", text)
	}
	*f = Fault(index)
	return nil
}

// An Outcome is one scored input.
type Outcome struct {
	X     Bits    `json:"x"`
	Y     Bits    `json:"y"` // zero for a Unary kernel, and a count's value as fp32
	Got   Bits    `json:"got"`
	Exact Real    `json:"exact"`
	ULP   float64 `json:"ulp"`
	// Distance counts the format's numbers from Got to the correctly rounded result.
	Distance int64 `json:"distance"`
	Fault    Fault `json:"fault,omitempty"`
	// Inexact says that the format holds the exact result, and Got is another number.
	Inexact bool `json:"inexact,omitempty"`
	// Broken says that a Bound covers this input and does not hold.
	Broken bool `json:"broken,omitempty"`
	// Line is that of the Case, for a result that is not the expected one. Exact is then what it expected.
	Line int `json:"line,omitempty"`

	overBound bool
	measured  bool // ULP means something: the result is neither a fault nor a matching special value
}

// DefaultTolerance is how near to a threshold, in ULPs, either side passes where no Bound applies.
const DefaultTolerance = 1

// Score judges one result. These are the rules:
//
//   - The error is |got - exact|, in units of the Dst format's spacing at the exact value.
//   - Subnormal operands and results count as zero of the same sign. An exact result
//     below 2^-126 must flush to zero, and one that rounds to 2^128 must be infinite.
//   - A NaN, infinity, zero or sign that should not be there, or is missing, is a [Fault].
//     Any NaN will do for another.
//   - If the exact result is no further from the overflow or flush threshold than the
//     tightest Bound on this input allows, either side passes, unless the format holds
//     the exact result. The error is then the distance to the threshold.
func (s Subject) Score(x, y, got Bits, exact float64) Outcome {
	o := Outcome{X: x, Y: y, Got: got, Exact: Real(exact)}
	newScorer(s).score(&o)
	return o
}

// A scorer holds what Score needs of a Subject.
type scorer struct {
	precision
	bounds []Bound
	unary  bool
}

func newScorer(s Subject) *scorer {
	bounds := slices.DeleteFunc(slices.Clone(s.Bounds), func(b Bound) bool { return !b.AppliesTo(s.Dst) })
	return &scorer{precisionOf(s.Dst), bounds, s.Shape == Unary}
}

// promise combines the bounds that cover an input.
func (s *scorer) promise(x, y Bits) (maxULP float64, exact, covered bool) {
	maxULP = DefaultTolerance
	for i := range s.bounds {
		b := &s.bounds[i]
		if b.X.Contains(x.Float()) && (s.unary || b.Y.Contains(y.Float())) {
			if !covered || b.MaxULP < maxULP {
				maxULP = b.MaxULP
			}
			exact, covered = exact || b.Exact, true
		}
	}
	return maxULP, exact, covered
}

// score completes an outcome that has its operands and both results.
func (s *scorer) score(o *Outcome) {
	tolerance, promisedExact, covered := s.promise(o.X, o.Y)
	result, exact := operand(uint32(o.Got)), float64(o.Exact)
	switch {
	case math.IsNaN(exact) != math.IsNaN(result):
		o.Fault = WrongNaN
	case !math.IsNaN(exact):
		s.compare(o, math.Abs(result), math.Abs(exact), tolerance)
		if o.Fault == NoFault && math.Signbit(result) != math.Signbit(exact) {
			*o = Outcome{X: o.X, Y: o.Y, Got: o.Got, Exact: o.Exact, Fault: WrongSign}
		}
	}
	o.overBound = covered && o.ULP > tolerance
	o.Broken = o.overBound || covered && (o.Fault != NoFault || promisedExact && o.Inexact)
}

// representable says that the format holds the magnitude v as a normal number.
func (p precision) representable(v float64) bool {
	return v >= minNormal && v < 0x1p128 && p.holds(v)
}

// compare scores magnitudes.
func (s *scorer) compare(o *Outcome, result, exact, tolerance float64) {
	largest := s.largest()
	overflow := (largest + 0x1p128) / 2
	var threshold float64
	var fault Fault
	switch infinite, zero := math.IsInf(result, 0), result == 0; {
	case infinite != (exact >= overflow):
		threshold, fault = overflow, WrongInfinity
	case zero != (exact < minNormal):
		threshold, fault = minNormal, WrongZero
	case infinite, zero:
		return
	}
	if fault != NoFault {
		o.ULP = math.Abs(exact-threshold) * s.perULP(threshold)
		if o.ULP > tolerance || s.representable(exact) || exact == 0 || math.IsInf(exact, 0) {
			o.ULP, o.Fault = 0, fault
			return
		}
		if result == 0 || math.IsInf(result, 0) {
			if o.measured = (result == 0) == (fault == WrongZero); !o.measured {
				o.ULP, o.Fault = 0, fault // at the other end of the range
			}
			return
		}
		exact = min(max(exact, minNormal), largest)
	}
	o.measured = true
	o.ULP = max(o.ULP, math.Abs(result-exact)*s.perULP(exact))
	o.Distance = abs(s.steps(result) - s.steps(exact))
	o.Inexact = fault == NoFault && result != exact && s.holds(exact)
}

func abs(n int64) int64 { return max(n, -n) }
