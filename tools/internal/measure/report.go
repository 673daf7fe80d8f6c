package measure

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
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
	// Variant gives the template parameters that the kernel's body depends on.
	Variant ir.Variant `json:"variant,omitempty"`
	// Takes and Returns name the kinds of number. Without them the kernel takes floats: one if it is Unary, and otherwise two.
	Takes   []string `json:"takes,omitempty"`
	Returns string   `json:"returns,omitempty"`
	Unary   bool     `json:"unary,omitempty"`
	// Promised says that the kernel has bounds, so that the report can say whether they hold.
	Promised bool `json:"has_contract"`
	// CyclesPerRow is modelled, and zero if unknown.
	CyclesPerRow float64 `json:"cycles_per_row,omitempty"`
	// Toolchain is the compiler and the tree that a hand-written header was built with.
	Toolchain string `json:"toolchain,omitempty"`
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
	// Misrounded counts the results of the right class that are not correctly rounded. It and
	// Reversals are absent from a merge of the first release's shards, which did not count them.
	Misrounded *uint64 `json:"not_correctly_rounded,omitempty"`
	Reversals  *Group  `json:"reversals,omitempty"`
	// MaxAbs and MaxRel are measured only if the contract limits one of them.
	MaxAbs float64 `json:"max_abs,omitempty"`
	MaxRel float64 `json:"max_rel,omitempty"`

	WrongClasses  uint64           `json:"wrong_classes"`
	Wrong         map[string]Group `json:"wrong"`
	Representable uint64           `json:"representable"`
	Inexact       Group            `json:"inexact"`
	Broken        Group            `json:"contract_broken"`
	Expected      uint64           `json:"expected"`
	Unexpected    Group            `json:"unexpected"`
	Disputed      Group            `json:"disputed,omitzero"`

	// Against is the kernel that this one is compared with: the "before".
	Against *Report `json:"against,omitempty"`
	// Part is what a merge needs of a shard.
	Part *Part `json:"part,omitempty"`

	// Profile is nil unless it was collected.
	Profile *sweep.Profile `json:"-"`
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
	// More has the inputs after y, and Text is the whole outcome in a sentence.
	More []string `json:"more,omitempty"`
	Text string   `json:"-"`
}

// TargetOf describes a subject.
func TargetOf(s sweep.Subject) Target {
	t := Target{
		Kernel: s.Name, Arch: s.Chip.Name, Dst: s.Dst.String(), Variant: s.Variant,
		Returns: s.Signature.Result.String(), Unary: len(s.Numbers()) == 1, Promised: len(s.Promises()) > 0,
	}
	for _, number := range s.Numbers() {
		t.Takes = append(t.Takes, number.String())
	}
	return t
}

// String tells the target from the others of one run.
func (t Target) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s, %s, %s", t.Kernel, t.Arch, t.Dst, t.Variant), ", ")
}

// signature has all the inputs as operands, which is enough to spell them.
func (t Target) signature() ir.Signature {
	named := map[string]ir.Number{}
	for number := range ir.Uint16 + 1 {
		named[number.String()] = number
	}
	s := ir.Signature{Result: named[t.Returns], Operands: make([]ir.Number, min(max(len(t.Takes), 2), ir.MaxInputs))}
	for i := range min(len(t.Takes), ir.MaxInputs) {
		s.Operands[i] = named[t.Takes[i]]
	}
	if t.Unary {
		s.Operands = s.Operands[:1]
	}
	return s
}

// NewReport derives the figures of a sweep.
func NewReport(target Target, result *sweep.Result) *Report {
	r := &Report{
		Version: Version, Target: target, Profile: result.Profile,
		Inputs: result.Inputs, Coverage: result.Coverage(),
		Cases: result.Cases, Planned: result.Planned - result.Lacking, MaxAbs: result.MaxAbs, MaxRel: result.MaxRel, Measured: result.Measured(),
		MaxULP: result.MaxULP(), MeanULP: result.MeanULP(), P99ULP: result.Quantile(0.99),
		MaxDistance: result.MaxDistance, Worst: target.inputs(result.Worst),
		WrongClasses: result.WrongClasses(), Wrong: map[string]Group{},
		Representable: result.Representable, Inexact: target.group(result.Inexact),
		Broken:   target.group(result.Broken),
		Expected: result.Expected, Unexpected: target.group(result.Unexpected),
	}
	if result.Disputed.Count > 0 {
		r.Disputed = target.group(result.Disputed)
	}
	if target.Takes != nil {
		r.Misrounded, r.Reversals = new(result.Misrounded()), new(target.group(result.Reversals))
	}
	for _, threshold := range Thresholds {
		r.Over = append(r.Over, Over{threshold, result.Over(threshold)})
	}
	for _, fault := range sweep.Faults {
		r.Wrong[fault.String()] = target.group(*result.WrongOf(fault))
	}
	return r
}

// Failed says that the kernel broke its contract or missed an expected result, or that a row disagrees with the reference.
// A kernel that it is compared with does not count.
func (r *Report) Failed() bool { return r.Broken.Count+r.Unexpected.Count+r.Disputed.Count > 0 }

// Sides returns the reports to show for r: before, then after.
func (r *Report) Sides() []*Report {
	if r.Against == nil {
		return []*Report{r}
	}
	return []*Report{r.Against, r}
}

func (t Target) group(examples sweep.Examples) Group {
	return Group{examples.Count, t.inputs(examples.Some)}
}

func (t Target) inputs(outcomes []sweep.Outcome) []Input {
	inputs := make([]Input, len(outcomes))
	for i, o := range outcomes {
		inputs[i] = t.input(o)
	}
	return inputs
}

func (t Target) input(o sweep.Outcome) Input {
	s, p := t.signature(), o.Input()
	in := Input{
		X: ulp.Text(s.Operands[0], p[0]), XBits: o.X.Hex(), Got: sweep.ResultText(ulp.Value(s.Result, uint32(o.Got))), GotBits: o.Got.Hex(),
		Exact: sweep.ResultText(float64(o.Exact)), ULP: o.ULP, Distance: o.Distance, Line: o.Line, Text: o.Describe(s),
	}
	if !t.Unary {
		in.Y, in.YBits = ulp.Text(s.Operands[1], p[1]), o.Y.Hex()
	}
	for i := 2; i < len(s.Operands); i++ {
		in.More = append(in.More, ulp.Text(s.Operands[i], p[i]))
	}
	if o.Fault != sweep.NoFault {
		in.Fault = o.Fault.String()
	}
	if t.Explain != "" {
		in.Explain = strings.Join(append([]string{t.Explain, "-arch", t.Arch, "-dst", t.Dst}, p.Flags(s.Operands)...), " ")
		if t.Variant != "" {
			in.Explain += " -variant " + string(t.Variant)
		}
	}
	return in
}
