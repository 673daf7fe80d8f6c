package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/measure/chart"
)

func ulpCommand() command {
	return command{
		name: "ulp", args: "KERNEL [PKG...]", summary: "measure a kernel's accuracy on the bit-exact interpreter",
		details: `It tries every input if there are at most 20 million, and otherwise that many: the places where the kernel or its
reference changes course, the edge grid, exact cases, aimed samples and a local search.
Wrong NaNs, infinities, zeros and signs are counted apart from the error.
It fails if the kernel breaks its contract, or misses a result that -cases expects. Ctrl-C prints what it has.

-x, -y, -z and so on stand for the parameters of the kernel's body, in order.
Each takes a range LO:HI, a list A,B,C, or N points as LO:HI:N or LO:HI:logN.
Numbers are decimals, hex floats, inf, nan, or bit patterns such as 0x3f800000.`,
		examples: []string{
			"ulp exp2 -arch blackhole -dst fp32 -exhaustive",
			"ulp binary_pow -arch wormhole_b0 -dst fp32 -samples 200M -json",
			"ulp unary_power -dst fp32 -x 0.5:50000 -y 0.5,1.5,2.5 -plot pow.png",
			"ulp binary_pow -cases reported.csv",
			"ulp new_cbrt ./kernels -against old_cbrt -plot cbrt.svg",
			"ulp exp2 -header ckernel_sfpu_exp2.h -init 'exp2_init<A>()' -call 'calculate_exp2<A>()'",
			"ulp binary_pow -dst bf16 -exhaustive -shard 1/4 -json > shard1.json",
			"ulp -merge shard*.json",
		},
		setup: func(flags *flag.FlagSet) runner {
			m := &measurement{flags: flags, kernels: addSourceFlags(flags), inputs: addInputFlags(flags), json: addJSONFlag(flags)}
			flags.StringVar(&m.plot, "plot", "", "draw the error against x, and over x and y, in this .svg or .png `file`")
			flags.IntVar(&m.worst, "worst", 3, fmt.Sprintf("how many `inputs` of each kind to list, up to %d", sweep.Kept))
			flags.Func("shard", "run only part `I/N` of the inputs, from 1/N to N/N", m.inputs.Shard.Set)
			flags.BoolVar(&m.merge, "merge", false, "join the -json files of shards, which are then the arguments")
			return m.run
		},
	}
}

// A measurement is one run of the ulp command.
type measurement struct {
	flags   *flag.FlagSet
	kernels *sourceFlags
	inputs  *inputFlags
	json    *bool
	plot    string
	worst   int
	merge   bool
}

func (m *measurement) run(ctx context.Context, s *session, args []string) error {
	if err := m.validate(); err != nil {
		return usageError{err}
	}
	if m.merge {
		return m.mergeShards(s, args)
	}
	sources, err := m.kernels.sources(ctx, s, args)
	if err != nil {
		return err
	}
	plan := &m.inputs.Plan
	contests, err := plan.Contests(ctx, m.kernels.targets.targets(), sources...)
	if err != nil {
		return blameHeaderFlag(err)
	}
	if plan.Domain, err = m.inputs.values.domain(contests[0].Subject()); err != nil {
		return err
	}
	if contests, err = plan.Assign(contests); err != nil {
		return usageError{err}
	}
	plan.Profile = m.plot != ""
	reports, err := plan.Run(ctx, contests, s.stderr)
	if err != nil {
		return err
	}
	err = m.present(s, reports)
	return cmp.Or(ctx.Err(), m.kernels.header.Faults(), err)
}

// validate finds what it can before a long sweep, whose result would otherwise be lost.
func (m *measurement) validate() error {
	if m.worst < 0 || m.worst > sweep.Kept {
		return fmt.Errorf("-worst is %d: give 0 to %d", m.worst, sweep.Kept)
	}
	if k := m.kernels; m.inputs.Wide && (k.function == "" || k.against != "" || k.header.given()) {
		return errors.New("-fp32-operands is for -function alone: entry points read their operands from Dst")
	}
	if m.plot != "" {
		if info, err := os.Stat(filepath.Dir(m.plot)); err != nil || !info.IsDir() {
			return fmt.Errorf("-plot: there is no folder %s", filepath.Dir(m.plot))
		}
		if err := chart.CheckName(m.plot); err != nil {
			return err
		}
	}
	return m.inputs.validate(m.flags)
}

func (m *measurement) mergeShards(s *session, paths []string) (err error) {
	m.flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"merge", "json", "plot", "worst"}, f.Name) {
			err = usagef("-merge takes the kernel and inputs from the shards: leave out -%s", f.Name)
		}
	})
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return usagef("name the shards' files: sfpugen ulp -merge shard*.json")
	}
	reports, gaps, err := measure.Merge(paths)
	if err != nil {
		return usageError{err}
	}
	err = m.present(s, reports)
	for _, gap := range gaps {
		fmt.Fprintln(s.stderr, "sfpugen:", gap)
	}
	if err == nil && len(gaps) > 0 {
		return errFailed
	}
	return err
}

// present prints the reports and draws them. It fails if a kernel did.
func (m *measurement) present(s *session, reports []*measure.Report) error {
	output := []byte(measure.Text(reports, m.worst))
	if *m.json {
		var err error
		if output, err = measure.JSON(reports); err != nil {
			return err
		}
	}
	if _, err := s.stdout.Write(output); err != nil {
		return err
	}
	if m.plot != "" {
		picture, err := chart.Render(m.plot, reports)
		if err != nil {
			return err
		}
		if err := folder.WriteFile(m.plot, picture); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(reports, (*measure.Report).Failed) {
		return errFailed
	}
	return nil
}
