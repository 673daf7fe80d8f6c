package sweep

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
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

// Title names the fault in a table or a message.
func (f Fault) Title() string { return "wrong " + strings.Replace(f.String(), "nan", "NaN", 1) }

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
	// X, Y and More are the words of the inputs, and zero beyond the kernel's last.
	X    ulp.Bits                   `json:"x"`
	Y    ulp.Bits                   `json:"y"`
	More [ir.MaxInputs - 2]ulp.Bits `json:"more,omitzero"`

	Got   ulp.Bits `json:"got"`
	Exact ulp.Real `json:"exact"`
	ULP   float64  `json:"ulp"`
	// Distance counts the format's numbers from Got to the correctly rounded result.
	Distance int64 `json:"distance"`
	Fault    Fault `json:"fault,omitempty"`
	// Inexact says that the format holds the exact result, and Got is another number.
	Inexact bool `json:"inexact,omitempty"`
	// Broken says that a Bound covers this input and does not hold.
	Broken bool `json:"broken,omitempty"`
	// Line is that of the Case, for a result that is not the expected one. Exact is then what it expected.
	Line int `json:"line,omitempty"`
	// Reference is the exact result, for a Case that expected another.
	Reference *ulp.Real `json:"reference,omitempty"`
	// Before is, for a step in the wrong direction, the result at the x before.
	Before *ulp.Bits `json:"before,omitempty"`

	share     float64 // of the error that the bounds allow at this input
	overBound bool
	measured  bool // ULP means something: the result is neither a fault nor a matching special value
}

func newOutcome(p ulp.Point, got ulp.Bits, exact float64) Outcome {
	o := Outcome{X: ulp.Bits(p[0]), Y: ulp.Bits(p[1]), Got: got, Exact: ulp.Real(exact)}
	for i := range o.More {
		o.More[i] = ulp.Bits(p[2+i])
	}
	return o
}

// Input returns the outcome's input.
func (o *Outcome) Input() ulp.Point {
	p := ulp.Point{uint32(o.X), uint32(o.Y)}
	for i, word := range o.More {
		p[2+i] = uint32(word)
	}
	return p
}

// Describe spells the outcome for a message, as "x = 2 gives 4.0000004768 for 4 (1.000 ULP)".
func (o *Outcome) Describe(s ir.Signature) string {
	input, got, exact := o.Input().Describe(s.Inputs()), ResultText(ulp.Value(s.Result, uint32(o.Got))), ResultText(float64(o.Exact))
	switch {
	case o.Before != nil:
		return fmt.Sprintf("%s gives %s, after %s for a smaller x", input, got, ResultText(ulp.Value(s.Result, uint32(*o.Before))))
	case o.Reference != nil:
		return fmt.Sprintf("line %d: %s gives %s; the row has %s, but the reference %s", o.Line, input, got, exact, ResultText(float64(*o.Reference)))
	case o.Line > 0:
		return fmt.Sprintf("line %d: %s gives %s, not %s", o.Line, input, got, exact)
	case o.Fault != NoFault, s.Result != ir.Real:
		return fmt.Sprintf("%s gives %s for %s", input, got, exact)
	}
	return fmt.Sprintf("%s gives %s for %s (%s ULP)", input, got, exact, ErrorText(o.ULP))
}

// ResultText gives the digits that a reference vouches for. Far outside fp32's range there are none.
func ResultText(v float64) string {
	const far = 0x1p200
	if math.IsNaN(v) {
		return "nan"
	}
	if size := math.Abs(v); !(size < far && size > 1/far) {
		return ulp.BitsOf(v).String()
	}
	return strconv.FormatFloat(v, 'g', 11, 64)
}

// ErrorText prints an error to the 0.001 ULP that references vouch for.
func ErrorText(err float64) string {
	if err >= 1e6 {
		return strconv.FormatFloat(err, 'e', 2, 64)
	}
	return strconv.FormatFloat(err, 'f', 3, 64)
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
//   - An integer's ULP is 1, and it has no faults. Where the reference gives NaN, any result will do.
func (s Subject) Score(x, y, got ulp.Bits, exact float64) Outcome {
	o := Outcome{X: x, Y: y, Got: got, Exact: ulp.Real(exact)}
	newScorer(s).score(&o)
	return o
}

// Keeper returns a quick test of whether a result keeps the subject's bounds, which must not depend on the input.
func (s Subject) Keeper() func(got, exact float64) bool {
	scorer := newScorer(s)
	return func(got, exact float64) bool {
		o := Outcome{Got: ulp.BitsOf(got), Exact: ulp.Real(exact)}
		scorer.score(&o)
		return !o.Broken
	}
}

// Judge asks the reference about one input, and scores a result for it.
func (s Subject) Judge(p ulp.Point, got uint32) (o Outcome, err error) {
	defer s.catch(&err)
	var exact [1]float64
	s.Exact(p.Batch(len(s.Numbers())), exact[:])
	o = newOutcome(p, ulp.Bits(got), exact[0])
	newScorer(s).score(&o)
	return o, nil
}

// catch turns a panic in a user's reference into an error.
func (s Subject) catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("measuring %s: panic: %v", s.Name, cause)
	}
}

// A scorer holds what Score needs of a Subject.
type scorer struct {
	float.Precision
	dst     arch.Format
	result  ir.Number
	numbers []ir.Number
	bounds  []ulp.Bound
	domains [][]axis // of each bound
	ordered bool     // a bound is Monotonic
	sized   bool     // a bound limits the absolute or relative error
}

func newScorer(s Subject) *scorer {
	scorer := &scorer{Precision: float.PrecisionOf(s.Dst), dst: s.Dst, result: s.Signature.Result, numbers: s.Numbers()}
	for _, bound := range s.Promises() {
		if axes, err := axesOf(bound.Domain(), s); err == nil { // any other bound covers no input
			scorer.bounds, scorer.domains = append(scorer.bounds, bound), append(scorer.domains, axes)
			scorer.ordered = scorer.ordered || bound.Monotonic != 0
			scorer.sized = scorer.sized || bound.MaxAbs+bound.MaxRel > 0
		}
	}
	return scorer
}

// A promise is what the bounds that cover an input ask of its result.
type promise struct {
	covered, exact, rounded bool
	tolerance               float64 // in ULPs
	// slack is how far from the exact value a wrong zero or sign may be. With eitherZero, a zero's sign is free.
	slack      float64
	eitherZero bool
}

func (s *scorer) promise(p ulp.Point, exact float64) promise {
	all := promise{tolerance: math.Inf(1), slack: math.Inf(1), eitherZero: true}
	for i := range s.bounds {
		if b := &s.bounds[i]; b.LimitsError() && contains(s.domains[i], &p) {
			tolerance := b.Tolerance(exact, s.dst)
			if s.result != ir.Real {
				tolerance = max(b.MaxULP, b.MaxAbs, b.MaxRel*math.Abs(exact))
			}
			all = promise{
				true, all.exact || b.Exact, all.rounded || b.CorrectlyRounded,
				min(all.tolerance, tolerance), min(all.slack, b.MaxAbs), all.eitherZero && (b.EitherZero || b.MaxAbs > 0),
			}
		}
	}
	if !all.covered {
		return promise{tolerance: DefaultTolerance}
	}
	return all
}

func contains(axes []axis, p *ulp.Point) bool {
	for input := range axes {
		if _, found := axes[input].find(p[input]); !found {
			return false
		}
	}
	return true
}

// score completes an outcome that has its inputs and both results.
func (s *scorer) score(o *Outcome) {
	result, exact := ulp.Argument(s.result, uint32(o.Got)), float64(o.Exact)
	promise := s.promise(o.Input(), exact)
	switch {
	case s.result != ir.Real:
		if o.measured = !math.IsNaN(exact); o.measured {
			o.ULP = min(math.Abs(result-exact), 0x1p33)
			o.Distance, o.Inexact = int64(o.ULP), result != exact && exact == math.Trunc(exact)
		}
	case math.IsNaN(exact) != math.IsNaN(result):
		o.Fault = WrongNaN
	case !math.IsNaN(exact):
		s.compare(o, math.Abs(result), math.Abs(exact), promise.tolerance)
		if o.Fault == NoFault && math.Signbit(result) != math.Signbit(exact) && (result != 0 || !promise.eitherZero) {
			*o = Outcome{X: o.X, Y: o.Y, More: o.More, Got: o.Got, Exact: o.Exact, Fault: WrongSign}
		}
		if off := math.Abs(result - exact); o.Fault != NoFault && promise.slack > 0 && off <= promise.slack {
			o.Fault, o.share = NoFault, off/promise.slack // it has no size in ULPs
		}
	}
	if promise.tolerance > 0 {
		o.share = max(o.share, o.ULP/promise.tolerance)
	}
	o.overBound = promise.covered && (o.ULP > promise.tolerance || promise.rounded && o.Distance > 0 && s.Tie(exact))
	o.Broken = o.overBound || promise.covered && (o.Fault != NoFault || promise.exact && o.Inexact)
}

// compare scores magnitudes.
func (s *scorer) compare(o *Outcome, result, exact, tolerance float64) {
	largest, overflow := s.Largest(), s.Overflow()
	var threshold float64
	var fault Fault
	switch infinite, zero := math.IsInf(result, 0), result == 0; {
	case infinite != (exact >= overflow):
		threshold, fault = overflow, WrongInfinity
	case zero != (exact < float.MinNormal):
		threshold, fault = float.MinNormal, WrongZero
	case infinite, zero:
		return
	}
	if fault != NoFault {
		o.ULP = math.Abs(exact-threshold) * s.PerULP(threshold)
		if o.ULP > tolerance || s.Representable(exact) || exact == 0 || math.IsInf(exact, 0) {
			o.ULP, o.Fault = 0, fault
			return
		}
		if result == 0 || math.IsInf(result, 0) {
			if o.measured = (result == 0) == (fault == WrongZero); !o.measured {
				o.ULP, o.Fault = 0, fault // at the other end of the range
			}
			return
		}
		exact = min(max(exact, float.MinNormal), largest)
	}
	o.measured = true
	o.ULP = max(o.ULP, math.Abs(result-exact)*s.PerULP(exact))
	o.Distance = abs(s.Steps(result) - s.Steps(exact))
	o.Inexact = fault == NoFault && result != exact && s.Holds(exact)
}

func abs(n int64) int64 { return max(n, -n) }
