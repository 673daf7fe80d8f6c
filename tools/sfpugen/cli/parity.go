package cli

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/parity"
)

func parityCommand() command {
	return command{
		name: "parity", args: "[KERNEL [OTHER] [PKG...]]", summary: "show what a rounding point changes",
		details: `It runs two kernels on the interpreter, or one with and without each of its named rounding points
(dsl.NarrowAt, dsl.RoundingPoint), and counts the inputs whose results differ. The inputs lie where
either result steps to its next value. With no kernel it runs a control band, whose counts are known.
Finding a difference is not a failure: the exit status is 0.`,
		examples: []string{
			"parity",
			"parity quantize ./kernels -without product -dst fp32",
			"parity my_exp2 my_exp2_fast ./kernels -x -4:4",
		},
		setup: func(flags *flag.FlagSet) runner {
			p := &parityCall{flags: flags, targets: addTargetFlags(flags), json: addJSONFlag(flags)}
			flags.StringVar(&p.without, "without", "", "leave out only the rounding point of this `name`")
			flags.Func("x", "only these `inputs`: a range LO:HI, points LO:HI:N, or a list (default all)", func(text string) (err error) {
				p.x, err = ulp.ParseValues(text)
				return err
			})
			flags.Func("y", "the second `operand`, for kernels that take one", func(text string) (err error) {
				p.y, err = ulp.ParseNumber(text)
				return err
			})
			return p.run
		},
	}
}

type parityCall struct {
	flags   *flag.FlagSet
	targets *targetFlags
	json    *bool
	without string
	x       ulp.Values
	y       float64
}

type parityResult struct {
	Version     int              `json:"version"`
	Comparisons []*parity.Result `json:"comparisons"`
}

func (p *parityCall) run(ctx context.Context, s *session, args []string) error {
	comparisons, err := p.plan(ctx, s, args)
	if err != nil {
		return err
	}
	result := parityResult{Version: 1}
	for _, c := range comparisons {
		compared, err := c.Run(ctx)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			compared.Inputs = parity.ControlBand
		}
		result.Comparisons = append(result.Comparisons, compared)
	}
	switch {
	case *p.json:
		return s.printJSON(result)
	case len(args) == 0:
		return printControl(s, result.Comparisons)
	}
	for _, compared := range result.Comparisons {
		fmt.Fprintln(s.stdout, compared)
	}
	return nil
}

func printControl(s *session, results []*parity.Result) error {
	fmt.Fprintf(s.stdout, "The control band: %s, in an fp32 Dst.\n\n", parity.ControlBand)
	table := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "arch\texpression\tagainst\tdiffer\tlargest\texample")
	for _, r := range results {
		example := "none"
		if r.Largest != nil {
			example = fmt.Sprintf("%g\t%s", r.Largest.Size, r.Largest.Example)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", r.Chip, r.A.Expression[0], r.B.Expression[0], r.Differ, example)
	}
	return table.Flush()
}

func (p *parityCall) plan(ctx context.Context, s *session, args []string) ([]parity.Comparison, error) {
	if len(args) == 0 {
		return p.control()
	}
	// A package pattern has a dot or a slash, and a kernel's name has neither.
	otherName := ""
	if len(args) > 1 && !strings.ContainsAny(args[1], "./") {
		otherName, args = args[1], slices.Delete(slices.Clone(args), 1, 2)
	}
	loaded, k, err := s.kernel(ctx, args)
	if err != nil {
		return nil, err
	}
	var other *dsl.Kernel
	if otherName != "" {
		if other, err = loaded.named(otherName); err != nil {
			return nil, err
		}
	}
	if err := p.validate(k, other); err != nil {
		return nil, err
	}
	var comparisons []parity.Comparison
	var points []string
	for _, target := range p.targets.targets() {
		c := parity.Comparison{A: parity.Side{Kernel: k}, B: parity.Side{Kernel: other}, Target: target, X: p.x, Y: p.y, Options: loaded.options()}
		if other != nil {
			comparisons = append(comparisons, c)
			continue
		}
		program, err := k.Build(target)
		if err != nil {
			return nil, err
		}
		for _, point := range program.RoundingPoints {
			if points = append(points, point); p.without == "" || p.without == point {
				c.B = parity.Side{Kernel: k, Without: point}
				comparisons = append(comparisons, c)
			}
		}
	}
	switch slices.Sort(points); {
	case comparisons != nil:
		return comparisons, nil
	case points == nil:
		return nil, usagef("%s names no rounding point: name one with dsl.NarrowAt, or give a second kernel to compare it with", k.Name)
	}
	return nil, usagef("%s has no rounding point %q: %s", k.Name, p.without, suggest(p.without, slices.Compact(points)))
}

func (p *parityCall) control() (comparisons []parity.Comparison, err error) {
	for _, name := range []string{"without", "x", "y"} {
		if isSet(p.flags, name) {
			return nil, usagef("-%s needs a kernel: the control band's expressions and inputs are fixed", name)
		}
	}
	if !slices.Contains(p.targets.formats, dsl.FP32) {
		return nil, usagef("the control band needs an fp32 Dst: leave out -dst")
	}
	for _, chip := range p.targets.chips {
		comparisons = append(comparisons, parity.Control(chip)...)
	}
	return comparisons, nil
}

func (p *parityCall) validate(k, other *dsl.Kernel) error {
	unary := k.Shape() == ulp.Unary
	switch {
	case other != nil && p.without != "":
		return usagef("-without compares a kernel with itself: leave it out, or leave out %s", other.Name)
	case other != nil && other.Shape() != k.Shape():
		return usagef("%s and %s do not take the same operands", k.Name, other.Name)
	case unary && isSet(p.flags, "y"):
		return usagef("%s takes one operand: leave out -y", k.Name)
	case !unary && !isSet(p.flags, "y"):
		return usagef("%s takes two operands: give the second with -y", k.Name)
	case k.Shape() == ulp.WithCount && (p.y < 0 || p.y > 1<<24 || p.y != math.Trunc(p.y)):
		return usagef("-y is a count: give a whole number from 0 to %d", 1<<24)
	}
	return nil
}
