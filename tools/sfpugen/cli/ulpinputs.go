package cli

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/casefile"
)

const defaultSamples = 20_000_000

// inputFlags choose the inputs of the ulp command.
type inputFlags struct {
	domain            ulp.Domain
	typed             map[string]string // the text of -x and -y
	samples, seed     uint64
	exhaustive, edges bool
	cases             string
}

func addInputFlags(flags *flag.FlagSet) *inputFlags {
	in := &inputFlags{typed: map[string]string{}}
	for name, values := range map[string]*ulp.Values{"x": &in.domain.X, "y": &in.domain.Y} {
		flags.Func(name, "only these `values` of "+name+" (default all)", func(text string) (err error) {
			in.typed[name] = text
			*values, err = ulp.ParseValues(text)
			return err
		})
	}
	flags.Func("samples", "try this `number` of inputs, such as 200000000, 2e8 or 200M", func(text string) (err error) {
		in.samples, err = parseCount(text)
		return err
	})
	flags.Uint64Var(&in.seed, "seed", ulp.DefaultSeed, "the `number` that the samples follow from")
	flags.BoolVar(&in.exhaustive, "exhaustive", false, "try every input; two fp32 operands need -x or -y to narrow them")
	flags.BoolVar(&in.edges, "edges", false, "try only the grid of edge operands")
	flags.StringVar(&in.cases, "cases", "", "try the rows of this CSV or TSV `file`, with columns x, y, expected, op and dtype")
	return in
}

var countSuffixes = strings.NewReplacer("_", "", "k", "e3", "m", "e6", "g", "e9", "t", "e12")

func parseCount(text string) (uint64, error) {
	n, err := strconv.ParseFloat(countSuffixes.Replace(strings.ToLower(text)), 64)
	if err != nil || n < 1 || n > ulp.MaxInputs || n != math.Trunc(n) {
		return 0, fmt.Errorf("give a whole number from 1 to %d, such as 200000000, 2e8 or 200M", uint64(ulp.MaxInputs))
	}
	return uint64(n), nil
}

func (in *inputFlags) validate(flags *flag.FlagSet) error {
	var sets []string
	for name, chosen := range map[string]bool{"-samples": in.samples > 0, "-exhaustive": in.exhaustive, "-edges": in.edges, "-cases": in.cases != ""} {
		if chosen {
			sets = append(sets, name)
		}
	}
	slices.Sort(sets)
	switch {
	case len(sets) > 1:
		return fmt.Errorf("%s each choose the inputs: give one of them", strings.Join(sets, " and "))
	case isSet(flags, "cases") && in.cases == "":
		return errors.New("-cases needs the name of a file")
	case in.cases != "" && (isSet(flags, "x") || isSet(flags, "y")):
		return errors.New("-cases lists the inputs: leave out -x and -y")
	case isSet(flags, "seed") && len(sets) == 1 && in.samples == 0:
		return fmt.Errorf("%s draws no samples: leave out -seed", sets[0])
	}
	return nil
}

// assign gives each contest its inputs. It leaves out those for which a file has no rows.
func (in *inputFlags) assign(contests []contest) (assigned []contest, err error) {
	var file *casefile.File
	if in.cases != "" {
		if file, err = casefile.Read(in.cases); err != nil {
			return nil, err
		}
	}
	var rows casefile.Selection
	for _, c := range contests {
		subject := c.entrants[0].subject
		c.inputs, c.domain = in.set(), in.domain
		c.identity = fmt.Sprint(in.typed, in.samples, in.seed, in.edges)
		if file != nil {
			if rows, err = file.Select(subject); err != nil {
				return nil, err
			}
			if len(rows.Cases) == 0 {
				continue
			}
			c.inputs, c.domain, c.identity = ulp.Listed(rows.Name, rows.Cases), domainOf(rows.Cases, subject.Shape), file.Digest
		}
		if c.size, err = c.inputs.Size(subject); errors.Is(err, ulp.ErrTooMany) {
			return nil, fmt.Errorf("%s, %v: %w: choose exponents with -y, narrow -x, or use -samples", subject.Name, subject.Dst, err)
		} else if err != nil {
			return nil, err
		}
		assigned = append(assigned, c)
	}
	if len(assigned) == 0 {
		return nil, fmt.Errorf("no row is for %s in the chosen formats: nothing is left of %s", contests[0].entrants[0].subject.Op(), rows.Name)
	}
	return assigned, nil
}

func (in *inputFlags) set() ulp.Inputs {
	switch {
	case in.exhaustive:
		return ulp.Exhaustive(in.domain)
	case in.edges:
		return ulp.Edges(in.domain)
	case in.samples > 0:
		return ulp.Sampled(in.domain, in.samples, in.seed)
	}
	return ulp.Within(in.domain, defaultSamples, in.seed)
}

// domainOf returns the values that the cases use, for a plot's axes.
func domainOf(cases []ulp.Case, shape ulp.Shape) (d ulp.Domain) {
	for _, c := range cases {
		d.X.List = append(d.X.List, c.X)
		if shape != ulp.Unary {
			d.Y.List = append(d.Y.List, c.Y)
		}
	}
	return d
}
