package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/compare"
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
			p := &parityCall{flags: flags, targets: addVariantFlags(flags), json: addJSONFlag(flags)}
			flags.StringVar(&p.without, "without", "", "leave out only the rounding point of this `name`")
			p.values = addValueFlags(flags, "the `value` of %s; for x, a range LO:HI, points LO:HI:N, or a list (default all)")
			return p.run
		},
	}
}

type parityCall struct {
	flags   *flag.FlagSet
	targets *targetFlags
	json    *bool
	without string
	values  *valueFlags
}

type parityResult struct {
	Version     int               `json:"version"`
	Comparisons []*compare.Result `json:"comparisons"`
}

func (p *parityCall) run(ctx context.Context, s *session, args []string) error {
	comparisons, err := p.plan(ctx, s, args)
	if err != nil {
		return err
	}
	result, text := parityResult{Version: 1}, ""
	for _, c := range comparisons {
		compared, err := c.Run(ctx)
		if errors.Is(err, compare.ErrOperands) {
			return usageError{err}
		} else if err != nil {
			return err
		}
		if len(args) == 0 {
			compared.Inputs = compare.ControlBand
		}
		result.Comparisons = append(result.Comparisons, compared)
		text += fmt.Sprintln(compared)
	}
	if len(args) == 0 {
		text = compare.ControlTable(result.Comparisons)
	}
	return s.print(*p.json, result, text)
}

func (p *parityCall) plan(ctx context.Context, s *session, args []string) ([]compare.Pair, error) {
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
		} else if p.without != "" {
			return nil, usagef("-without compares a kernel with itself: leave it out, or leave out %s", other.Name)
		}
	}
	subject := sweep.Subject{Name: k.Name, Dst: dsl.FP32, Signature: k.Signature()}
	if _, err := p.values.single(subject, 1); err != nil {
		return nil, err
	}
	inputs, _ := p.values.domain(subject)
	if err := p.targets.suit(k); err != nil {
		return nil, err
	}
	c := compare.Pair{A: compare.Side{Kernel: k}, B: compare.Side{Kernel: other}, Inputs: inputs, Options: loaded.options()}
	comparisons, err := c.Expand(p.targets.targets())
	var points []string
	for _, pair := range comparisons {
		points = append(points, pair.B.Without)
	}
	switch points = slices.Compact(slices.Sorted(slices.Values(points))); {
	case err != nil:
		return nil, err
	case points == nil:
		return nil, usagef("%s names no rounding point: name one with dsl.NarrowAt, or give a second kernel to compare it with", k.Name)
	case p.without != "" && !slices.Contains(points, p.without):
		return nil, usagef("%s has no rounding point %q: %s", k.Name, p.without, suggest(p.without, points))
	}
	return slices.DeleteFunc(comparisons, func(c compare.Pair) bool { return p.without != "" && c.B.Without != p.without }), nil
}

func (p *parityCall) control() (comparisons []compare.Pair, err error) {
	for _, name := range []string{"without", "x", "y", "z"} {
		if isSet(p.flags, name) {
			return nil, usagef("-%s needs a kernel: the control band's expressions and inputs are fixed", name)
		}
	}
	if !slices.Contains(p.targets.formats, dsl.FP32) {
		return nil, usagef("the control band needs an fp32 Dst: leave out -dst")
	}
	for _, chip := range p.targets.chips {
		comparisons = append(comparisons, compare.Control(chip)...)
	}
	return comparisons, nil
}
