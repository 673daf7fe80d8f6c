package cli

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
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

// targetFlags holds the chips and formats that -arch and -dst choose, and any -variant: by default, all.
type targetFlags struct {
	chips   []*arch.Chip
	formats []arch.Format
	variant ir.Variant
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

// addVariantFlags declares -arch, -dst and -variant.
func addVariantFlags(flags *flag.FlagSet) *targetFlags {
	t := addTargetFlags(flags)
	flags.Func("variant", "only these `values` of template parameters, as in APPROXIMATION_MODE=true (default all)", func(text string) error {
		for setting := range strings.SplitSeq(text, ",") {
			name, word, _ := strings.Cut(setting, "=")
			value, err := strconv.ParseBool(strings.TrimSpace(word))
			if err != nil {
				return errors.New("give NAME=true or NAME=false, with commas between several")
			}
			t.variant = t.variant.With(strings.TrimSpace(name), value)
		}
		return nil
	})
	return t
}

// suit refuses a choice that leaves nothing of a kernel, or names a parameter that it lacks.
func (t *targetFlags) suit(k *dsl.Kernel) error {
	for _, name := range t.variant.Params() {
		if name == dsl.FP32Dst.Name {
			return usagef("-variant: choose %s with -dst", name)
		} else if !k.Entry.Takes(dsl.Flag(name)) {
			return usagef("-variant: %s has no template parameter %s", k.Entry.Name, name)
		}
	}
	if held := k.Signature().Formats(); len(held) > 0 && len(t.formats) == 1 && !slices.Contains(held, t.formats[0]) {
		return usagef("the integers of %s need a Dst as wide as %s: leave out -dst", k.Name, held[0])
	}
	return nil
}

// targets lists each chosen format on each chosen chip.
func (t *targetFlags) targets() []dsl.Target {
	var targets []dsl.Target
	for _, chip := range t.chips {
		for _, format := range t.formats {
			targets = append(targets, dsl.Target{Chip: chip, Dst: format, Variant: t.variant})
		}
	}
	return targets
}
