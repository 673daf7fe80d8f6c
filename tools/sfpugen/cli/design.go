package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/design"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/measure/chart"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A designCall is the command line of design.
type designCall struct {
	design.Request
	dir, plot   string
	force, json bool
}

// defaultBounds are in ULPs.
var defaultBounds = map[arch.Format]float64{arch.BF16: 0.6, arch.FP32: 4}

func designCommand() command {
	return command{
		name: "design", args: "NAME FORMULA", summary: "find the fastest kernel for a formula and an error bound, and write it as Go",
		details: `The formula is in x, or in x and y. The kernel holds the bound on every input, with the formula's limits at the infinities.
It ends with the cycles that looser bounds would buy. If no design holds the bound, it says how near it came, and writes nothing.
Put -- before a formula that starts with a minus sign, after the flags.`,
		examples: []string{
			"design quick_gelu 'x*sigmoid(1.702*x)' -dst bf16 -ulp 0.6 -o quickgelu",
			"design swiglu 'silu(min(x, 7)) * y' -o kernels",
			"design fast_log 'log(x)' -ulp 1.5 -finite -arch blackhole -plot trade.svg",
		},
		setup: func(flags *flag.FlagSet) runner {
			c, targets := &designCall{Request: design.Request{Dst: arch.BF16, Trade: true}}, addArchFlag(flags)
			flags.Func("dst", "the Dst `format`: bf16 or fp32 (default bf16)", func(name string) (err error) {
				c.Dst, err = arch.FormatNamed(name)
				return err
			})
			flags.Float64Var(&c.MaxULP, "ulp", 0, "the largest `error`, in ULPs (default 0.6 for bf16, 4 for fp32)")
			flags.BoolVar(&c.Finite, "finite", false, "give up NaN, infinite inputs, the sign of zero and inputs outside the formula's domain")
			flags.Func("x", "only this `range` of x, as in -8:8 (default all)", rangeFlag(&c.X))
			flags.Func("y", "only this `range` of y (default all)", rangeFlag(&c.Y))
			flags.StringVar(&c.dir, "o", "", "the `folder` of the Go package (default NAME)")
			flags.StringVar(&c.plot, "plot", "", "draw cycles against error in this `file`, .svg or .png")
			flags.BoolVar(&c.force, "force", false, "overwrite the kernel's file even if it has been edited")
			asJSON := addJSONFlag(flags)
			return func(ctx context.Context, s *session, args []string) error {
				if len(args) != 2 {
					return usagef("design takes a name and a formula in quotes, as in: sfpugen design quick_gelu 'x*sigmoid(1.702*x)'")
				} else if !isSet(flags, "ulp") {
					c.MaxULP = defaultBounds[c.Dst]
				}
				c.Name, c.Formula, c.Chips, c.json = args[0], args[1], targets.chips, *asJSON
				return s.design(ctx, c)
			}
		},
	}
}

func rangeFlag(r *ulp.Range) func(string) error {
	return func(text string) error {
		values, err := ulp.ParseValues(text)
		if *r = values.Range; err == nil && values.List != nil {
			return errors.New("give a range, as in -8:8 or 0:inf")
		}
		return err
	}
}

// A designResult is what design prints as JSON.
type designResult struct {
	Version int        `json:"version"`
	Trade   []tradeRow `json:"trade"`
	Written []string   `json:"written"`
	Failure string     `json:"failure,omitempty"`
}

type tradeRow struct {
	Bound    float64            `json:"bound"`
	MaxULP   float64            `json:"max_ulp"`
	Coverage string             `json:"coverage"`
	Cycles   map[string]float64 `json:"cycles_per_row"`
	Method   string             `json:"method"`
}

func (s *session) design(ctx context.Context, c *designCall) error {
	c.dir = cmp.Or(c.dir, c.Name)
	place, err := design.PlaceFor(c.dir, c.Name, c.force)
	if err == nil && c.plot != "" {
		err = chart.CheckName(c.plot)
	}
	if err != nil {
		return usageError{err}
	}
	c.Progress = func(line string) { fmt.Fprintln(s.stderr, line) }
	answer, failed := design.Search(ctx, c.Request)
	if errors.Is(failed, design.ErrRequest) {
		return usageError{failed}
	} else if failed != nil && !errors.Is(failed, design.ErrNoDesign) {
		return failed
	}
	result, text := c.trade(answer)
	if failed != nil {
		result.Failure = failed.Error()
		return errors.Join(s.print(c.json, result, text), failed)
	}
	if result.Written, err = c.write(place, answer); err != nil {
		return err
	}
	text += fmt.Sprintf("\n%s is %s.\n", c.Name, answer.Design.Method)
	for _, caveat := range answer.Design.Caveats {
		text += caveat + "\n"
	}
	for _, path := range result.Written {
		text += fmt.Sprintln("wrote", filepath.ToSlash(path))
	}
	if here := currentModule(); here.root == "" {
		text += "The other commands need a Go module round it that requires sfpugen: see the tutorial.\n"
	}
	return s.print(c.json, result, text)
}

func (c *designCall) trade(answer design.Answer) (result designResult, text string) {
	result = designResult{Version: 1, Trade: []tradeRow{}, Written: []string{}}
	t := table.New("bound", "max ULP")
	for _, chip := range c.Chips {
		t.Heads = append(t.Heads, chip.Name)
	}
	t.Heads, t.Figures = append(t.Heads, "inputs"), true
	for _, d := range answer.Trade {
		row, cells := tradeRow{d.Bound, d.MaxULP, d.Coverage, map[string]float64{}, d.Method}, []string{fmt.Sprint(d.Bound), table.ULP(d.MaxULP)}
		for i, chip := range c.Chips {
			row.Cycles[chip.Name], cells = d.Cycles[i], append(cells, table.Cycles(d.Cycles[i]))
		}
		result.Trade = append(result.Trade, row)
		t.Add(append(cells, d.Coverage)...)
	}
	if answer.Trade == nil {
		return result, ""
	}
	return result, "Modelled vector cycles per row, at each bound that bought any:\n" + t.Text()
}

// write writes the package and the plot, both or neither.
func (c *designCall) write(place *design.Place, answer design.Answer) ([]string, error) {
	var batch folder.Batch
	paths, err := place.Stage(answer.Design, &batch)
	if err != nil {
		return nil, err
	}
	if c.plot != "" {
		trades := make([]chart.Trade, len(c.Chips))
		for i, chip := range c.Chips {
			trades[i].Chip = chip.Name
			for _, d := range answer.Trade {
				trades[i].Errors, trades[i].Cycles = append(trades[i].Errors, d.MaxULP), append(trades[i].Cycles, d.Cycles[i])
			}
		}
		picture, err := chart.RenderTrade(c.plot, fmt.Sprintf("%s in %s", strings.Join(strings.Fields(c.Formula), " "), c.Dst), trades)
		if err != nil {
			return nil, err
		}
		batch.Write(c.plot, picture)
		paths = append(paths, c.plot)
	}
	return paths, batch.Commit()
}
