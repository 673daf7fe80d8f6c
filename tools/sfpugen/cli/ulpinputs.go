package cli

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// valueFlags are -x, -y, -z and so on: the text of one for each input of a kernel.
type valueFlags [ir.MaxInputs]string

// addValueFlags declares them, with a usage whose %s stands for the input's name.
func addValueFlags(flags *flag.FlagSet, usage string) *valueFlags {
	v := new(valueFlags)
	for input := range v {
		flags.StringVar(&v[input], ir.InputName(input), "", fmt.Sprintf(usage, ir.InputName(input)))
	}
	return v
}

// domain reads each flag that was given as the values of its input.
func (v *valueFlags) domain(s sweep.Subject) (d ulp.Domain, err error) {
	for input, text := range v {
		switch name := ir.InputName(input); {
		case text == "":
		case input >= len(s.Numbers()):
			return d, usagef("%s has no operand %s: leave out -%s", s.Name, name, name)
		default:
			if *d.Of(input), err = ulp.ParseValuesAs(s.Numbers()[input], text); err != nil {
				return d, usagef("-%s: %v", name, err)
			}
		}
	}
	return d, nil
}

// single reads one value for each input, from number first on.
func (v *valueFlags) single(s sweep.Subject, first int) (p ulp.Point, err error) {
	d, err := v.domain(s)
	for input := first; input < len(s.Numbers()) && err == nil; input++ {
		if values := d.Of(input).List; len(values) != 1 {
			return p, usagef("%s takes %s: give one value with -%s", s.Name, plural(len(s.Numbers()), "input"), ir.InputName(input))
		} else if p[input], err = s.Word(input, values[0]); err != nil {
			err = usageError{err}
		}
	}
	return p, err
}

// inputFlags fill in the plan of the ulp command.
type inputFlags struct {
	measure.Plan
	values *valueFlags
}

func addInputFlags(flags *flag.FlagSet) *inputFlags {
	in := &inputFlags{values: addValueFlags(flags, "only these `values` of %s (default all)")}
	flags.Func("samples", "try this `number` of inputs, such as 200000000, 2e8 or 200M", func(text string) (err error) {
		in.Samples, err = parseCount(text)
		return err
	})
	flags.Uint64Var(&in.Seed, "seed", sweep.DefaultSeed, "the `number` that the samples follow from")
	flags.BoolVar(&in.Exhaustive, "exhaustive", false, "try every input; two fp32 operands need -x or -y to narrow them")
	flags.BoolVar(&in.Edges, "edges", false, "try only the grid of edge operands")
	flags.StringVar(&in.Cases, "cases", "", "try the rows of this CSV or TSV `file`, with columns x, y, expected, op and dtype")
	flags.BoolVar(&in.Wide, "fp32-operands", false, "give -function fp32 operands even when Dst is bf16, as a caller may")
	flags.BoolVar(&in.Portable, "portable", false, "interpret in plain Go, without vector instructions")
	flags.Func("max-ulp", "hold the kernel to this `bound` on all inputs, in place of its contract", func(text string) error {
		bound, err := strconv.ParseFloat(text, 64)
		if err != nil || !(bound >= 0) || math.IsInf(bound, 0) {
			return errors.New("give a number of ULPs, such as 0.75")
		}
		in.Bounds = []ulp.Bound{{MaxULP: bound}}
		return nil
	})
	return in
}

var countSuffixes = strings.NewReplacer("_", "", "k", "e3", "m", "e6", "g", "e9", "t", "e12")

func parseCount(text string) (uint64, error) {
	n, err := strconv.ParseFloat(countSuffixes.Replace(strings.ToLower(text)), 64)
	if err != nil || n < 1 || n > sweep.MaxInputs || n != math.Trunc(n) {
		return 0, fmt.Errorf("give a whole number from 1 to %d, such as 200000000, 2e8 or 200M", uint64(sweep.MaxInputs))
	}
	return uint64(n), nil
}

func (in *inputFlags) validate(flags *flag.FlagSet) error {
	var sets []string
	for name, chosen := range map[string]bool{"-samples": in.Samples > 0, "-exhaustive": in.Exhaustive, "-edges": in.Edges, "-cases": in.Cases != ""} {
		if chosen {
			sets = append(sets, name)
		}
	}
	slices.Sort(sets)
	switch {
	case len(sets) > 1:
		return fmt.Errorf("%s each choose the inputs: give one of them", strings.Join(sets, " and "))
	case isSet(flags, "cases") && in.Cases == "":
		return errors.New("-cases needs the name of a file")
	case in.Cases != "" && *in.values != (valueFlags{}):
		return errors.New("-cases lists the inputs: leave out -x and -y")
	case isSet(flags, "seed") && len(sets) == 1 && in.Samples == 0:
		return fmt.Errorf("%s draws no samples: leave out -seed", sets[0])
	}
	return nil
}
