package listing

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A Trace follows one input through every named value.
type Trace struct {
	Heading
	Steps  []Step   `json:"steps"`
	Result ulp.Bits `json:"result"`
	// Outcome compares the result with the reference, if the kernel has one.
	Outcome *sweep.Outcome `json:"outcome,omitempty"`

	number ir.Number // of the result
}

// A Step is one value. Inside a loop, it is that of the last trip.
type Step struct {
	Name    string   `json:"name"`
	Value   string   `json:"value"`
	Bits    ulp.Bits `json:"bits"`
	Expr    string   `json:"expression"`
	Source  string   `json:"source"`
	Comment string   `json:"comment,omitempty"`
}

// newTrace runs a program on one input, and judges the result as the subject's. A function's result is not stored to Dst.
func newTrace(program *ir.Program, subject sweep.Subject, function bool, input ulp.Point) (*Trace, error) {
	evaluator := eval.New(program)
	evaluator.Raw = function
	run, err := evaluator.Trace(input[:]...)
	if err != nil {
		return nil, err
	}
	t := &Trace{Heading: headingOf(program.Title(run.Body), program, run.Body), Result: ulp.Bits(run.Result), number: program.Result}
	for _, v := range run.Body.Values {
		if v.Name != "" {
			bits := run.Bits[v.ID]
			t.Steps = append(t.Steps, Step{v.Name, valueText(v.Type, bits), ulp.Bits(bits), v.Expr(), v.Pos().String(), v.Comment})
		}
	}
	if subject.Reference != nil {
		t.Outcome = new(sweep.Outcome)
		*t.Outcome, err = subject.Judge(input, run.Result)
	}
	return t, err
}

func valueText(t ir.Type, bits uint32) string {
	switch t {
	case ir.Float:
		return ulp.Bits(bits).String()
	case ir.Cond:
		return fmt.Sprint(bits != 0)
	case ir.Int:
		return fmt.Sprint(int32(bits))
	default:
		return fmt.Sprint(bits)
	}
}

func (t *Trace) String() string {
	steps := columns("name", "value", "bits", "from", "source")
	for _, step := range t.Steps {
		steps.Add(step.Name, step.Value, step.Bits.Hex(), step.Expr, strings.TrimSpace(step.Source+" "+step.Comment))
	}
	text := fmt.Sprintf("%s\n%s\n  result     %s (%s)\n", t.Title, steps.Text(), ulp.Text(t.number, uint32(t.Result)), t.Result.Hex())
	o := t.Outcome
	if o == nil {
		return text + "  The kernel's Contract has no Reference to compare it with.\n"
	}
	verdict := fmt.Sprintf("%.3f ULP", o.ULP)
	if o.Fault != sweep.NoFault {
		verdict = "wrong " + o.Fault.String()
	}
	if o.Broken {
		verdict += ", which breaks the contract"
	}
	return text + fmt.Sprintf("  reference  %.12g\n  error      %s\n", float64(o.Exact), verdict)
}
