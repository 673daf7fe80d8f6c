// Package report presents sweeps as a terminal table or as JSON, and merges the JSON of shards.
package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Version is that of the JSON format.
const Version = 1

// Thresholds are the errors, in ULPs, above which a report counts results.
var Thresholds = []float64{0.5, 0.75, 1, 2, 4, 16}

// A Target says what was measured.
type Target struct {
	Kernel string `json:"kernel"`
	Arch   string `json:"arch"`
	Dst    string `json:"dst"`
	// Unary kernels have no y.
	Unary bool `json:"unary,omitempty"`
	// Promised says that the kernel has bounds, so that the report can say whether they hold.
	Promised bool `json:"has_contract"`
	// CyclesPerRow is modelled, and zero if unknown.
	CyclesPerRow float64 `json:"cycles_per_row,omitempty"`
	// Explain is the command that traces the kernel, up to its -arch flag.
	Explain string `json:"explain,omitempty"`
}

// A Report is the figures of one kernel on one chip, in one format.
type Report struct {
	Version int `json:"version"`
	Target
	Inputs   string `json:"inputs"`
	Coverage string `json:"coverage"`
	Cases    uint64 `json:"cases"`
	Planned  uint64 `json:"planned"`
	Measured uint64 `json:"measured"`

	MaxULP      float64 `json:"max_ulp"`
	MeanULP     float64 `json:"mean_ulp"`
	P99ULP      float64 `json:"p99_ulp"`
	MaxDistance int64   `json:"max_distance"`
	Over        []Over  `json:"over"`
	Worst       []Input `json:"worst"`

	WrongClasses  uint64           `json:"wrong_classes"`
	Wrong         map[string]Group `json:"wrong"`
	Representable uint64           `json:"representable"`
	Inexact       Group            `json:"inexact"`
	Broken        Group            `json:"contract_broken"`
	Expected      uint64           `json:"expected"`
	Unexpected    Group            `json:"unexpected"`

	// Against is the kernel that this one is compared with: the "before".
	Against *Report `json:"against,omitempty"`
	// Part is what a merge needs of a shard.
	Part *Part `json:"part,omitempty"`

	// Profile is nil unless it was collected.
	Profile *ulp.Profile `json:"-"`
}

// Over counts the results whose error exceeds a threshold.
type Over struct {
	ULP   float64 `json:"ulp"`
	Count uint64  `json:"count"`
}

// A Group counts results of one kind and gives a few.
type Group struct {
	Count    uint64  `json:"count"`
	Examples []Input `json:"examples,omitempty"`
}

// An Input is one scored input, as text that the command line reads back.
type Input struct {
	X        string  `json:"x"`
	Y        string  `json:"y,omitempty"`
	Got      string  `json:"got"`
	Exact    string  `json:"exact"`
	XBits    string  `json:"x_bits"`
	YBits    string  `json:"y_bits,omitempty"`
	GotBits  string  `json:"got_bits"`
	ULP      float64 `json:"ulp"`
	Distance int64   `json:"distance"`
	Fault    string  `json:"fault,omitempty"`
	Line     int     `json:"line,omitempty"`
	Explain  string  `json:"explain,omitempty"`
}

// TargetOf describes a subject.
func TargetOf(s ulp.Subject) Target {
	t := Target{Kernel: s.Name, Arch: s.Chip.Name, Dst: s.Dst.String(), Unary: s.Shape == ulp.Unary}
	for _, bound := range s.Bounds {
		t.Promised = t.Promised || bound.AppliesTo(s.Dst)
	}
	return t
}

// New derives the figures of a sweep.
func New(target Target, result *ulp.Result, profile *ulp.Profile) *Report {
	r := &Report{
		Version: Version, Target: target, Profile: profile,
		Inputs: result.Inputs, Coverage: result.Coverage(),
		Cases: result.Cases, Planned: result.Planned, Measured: result.Measured(),
		MaxULP: result.MaxULP(), MeanULP: result.MeanULP(), P99ULP: result.Quantile(0.99),
		MaxDistance: result.MaxDistance, Worst: target.inputs(result.Worst),
		WrongClasses: result.WrongClasses(), Wrong: map[string]Group{},
		Representable: result.Representable, Inexact: target.group(result.Inexact),
		Broken:   target.group(result.Broken),
		Expected: result.Expected, Unexpected: target.group(result.Unexpected),
	}
	for _, threshold := range Thresholds {
		r.Over = append(r.Over, Over{threshold, result.Over(threshold)})
	}
	for _, fault := range ulp.Faults {
		r.Wrong[fault.String()] = target.group(*result.WrongOf(fault))
	}
	return r
}

// Failed says that the kernel broke its contract or missed an expected result.
// A kernel that it is compared with does not count.
func (r *Report) Failed() bool { return r.Broken.Count > 0 || r.Unexpected.Count > 0 }

// Sides returns the reports to show for r: before, then after.
func (r *Report) Sides() []*Report {
	if r.Against == nil {
		return []*Report{r}
	}
	return []*Report{r.Against, r}
}

func (t Target) group(examples ulp.Examples) Group {
	return Group{examples.Count, t.inputs(examples.Some)}
}

func (t Target) inputs(outcomes []ulp.Outcome) []Input {
	inputs := make([]Input, len(outcomes))
	for i, o := range outcomes {
		inputs[i] = t.Input(o)
	}
	return inputs
}

// Input describes one outcome of the target.
func (t Target) Input(o ulp.Outcome) Input {
	in := Input{
		X: o.X.String(), XBits: o.X.Hex(), Got: formatResult(o.Got.Float()), GotBits: o.Got.Hex(),
		Exact: formatResult(float64(o.Exact)), ULP: o.ULP, Distance: o.Distance, Line: o.Line,
	}
	if !t.Unary {
		in.Y, in.YBits = o.Y.String(), o.Y.Hex()
	}
	if o.Fault != ulp.NoFault {
		in.Fault = o.Fault.String()
	}
	if t.Explain != "" {
		in.Explain = fmt.Sprintf("%s -arch %s -dst %s -x %s", t.Explain, t.Arch, t.Dst, in.X)
		if !t.Unary {
			in.Explain += " -y " + in.Y
		}
	}
	return in
}

// formatResult gives the digits that a reference vouches for. Far outside fp32's range there are none.
func formatResult(v float64) string {
	const far = 0x1p200
	if math.IsNaN(v) {
		return "nan"
	}
	if size := math.Abs(v); !(size < far && size > 1/far) {
		return ulp.BitsOf(v).String()
	}
	return strconv.FormatFloat(v, 'g', 11, 64)
}

func (in Input) String() string {
	text := "x = " + in.X
	if in.Y != "" {
		text += ", y = " + in.Y
	}
	if in.Line > 0 {
		return fmt.Sprintf("line %d: %s gives %s, not %s", in.Line, text, in.Got, in.Exact)
	}
	text += fmt.Sprintf(" gives %s for %s", in.Got, in.Exact)
	if in.Fault != "" {
		return text
	}
	return fmt.Sprintf("%s (%s ULP)", text, FormatULP(in.ULP))
}
