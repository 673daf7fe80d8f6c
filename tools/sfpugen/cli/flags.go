package cli

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
)

// parseFlags takes flags from anywhere before a "--", and returns the other arguments.
func parseFlags(flags *flag.FlagSet, args []string) ([]string, error) {
	flags.SetOutput(io.Discard)
	var others, literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlagError(flags, err)
		}
		if flags.NArg() == 0 {
			return append(others, literal...), nil
		}
		others, args = append(others, flags.Arg(0)), flags.Args()[1:]
	}
}

func explainFlagError(flags *flag.FlagSet, err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !unknown {
		return usageError{err}
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
	return usagef("%s has no flag %s: %s", flags.Name(), name, suggest(name, names))
}

// isSet reports whether the command line gave a flag.
func isSet(flags *flag.FlagSet, name string) (set bool) {
	flags.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

func addJSONFlag(flags *flag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

// targetFlags holds the chips and formats that -arch and -dst choose: by default, all.
type targetFlags struct {
	chips   []*arch.Chip
	formats []arch.Format
}

// addArchFlag declares -arch alone.
func addArchFlag(flags *flag.FlagSet) *targetFlags {
	t := &targetFlags{chips: arch.Chips, formats: arch.Formats}
	flags.Func("arch", "only this `chip`: wormhole_b0 or blackhole (default both)", func(name string) error {
		chip, err := arch.ChipNamed(name)
		t.chips = []*arch.Chip{chip}
		return err
	})
	return t
}

// addTargetFlags declares -arch and -dst.
func addTargetFlags(flags *flag.FlagSet) *targetFlags {
	t := addArchFlag(flags)
	flags.Func("dst", "only this Dst `format`: fp32 or bf16 (default both)", func(name string) error {
		format, err := arch.FormatNamed(name)
		t.formats = []arch.Format{format}
		return err
	})
	return t
}

// args spells the choice as flags.
func (t *targetFlags) args() (args []string) {
	if len(t.chips) == 1 {
		args = append(args, "-arch", t.chips[0].Name)
	}
	if len(t.formats) == 1 {
		args = append(args, "-dst", t.formats[0].String())
	}
	return args
}

// targets lists each chosen format on each chosen chip.
func (t *targetFlags) targets() []dsl.Target {
	var targets []dsl.Target
	for _, chip := range t.chips {
		for _, format := range t.formats {
			targets = append(targets, dsl.Target{Chip: chip, Dst: format})
		}
	}
	return targets
}
