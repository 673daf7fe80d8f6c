package arch

import (
	"fmt"
	"strings"
)

// A Format is the number format of the Dst register file. The zero value names none.
type Format uint8

// The Dst formats.
const (
	FP32 Format = iota + 1
	BF16
)

// A FormatSpec describes a format. Each has fp32's sign and exponent, so its numbers are fp32 numbers cut short.
type FormatSpec struct {
	Name string
	// Precision is the bits of the significand, the implied one included.
	Precision int
	// Width is the bits that Dst keeps for one number. C++ knows a format only by this, as is_fp32_dest_acc_en.
	Width int
}

var formatSpecs = []FormatSpec{
	{Name: "any"},
	FP32: {Name: "fp32", Precision: 24, Width: 32},
	BF16: {Name: "bf16", Precision: 8, Width: 16},
}

// Formats lists the Dst formats in the order that reports use.
var Formats = []Format{FP32, BF16}

// AddFormat describes one more format. It is not safe while anything else uses the package.
func AddFormat(spec FormatSpec) Format {
	f := Format(len(formatSpecs))
	formatSpecs, Formats = append(formatSpecs, spec), append(Formats, f)
	return f
}

// Known reports whether f is one of Formats.
func (f Format) Known() bool { return f != 0 && int(f) < len(formatSpecs) }

func (f Format) String() string {
	if f != 0 && !f.Known() {
		return fmt.Sprintf("format %d", uint8(f))
	}
	return formatSpecs[f].Name
}

// Precision is the bits of the significand, the implied one included.
func (f Format) Precision() int { return formatSpecs[f].Precision }

// Width is the bits that Dst keeps for one number.
func (f Format) Width() int { return formatSpecs[f].Width }

// Dropped is how many of an fp32's low bits the format lacks.
func (f Format) Dropped() int { return FP32.Precision() - f.Precision() }

// Mask has the bits of an fp32 that the format keeps.
func (f Format) Mask() uint32 { return ^uint32(0) << f.Dropped() }

// Admits reports whether a choice of format, in which zero stands for all of them, includes another.
func (f Format) Admits(other Format) bool { return f == 0 || f == other }

// FormatNamed finds a Dst format by its name, in any letter case.
func FormatNamed(name string) (Format, error) { return named("Dst format", name, Formats, nil) }

// named finds one of some choices by its name or its alias, in any letter case.
func named[T fmt.Stringer](what, name string, choices []T, alias func(T) string) (none T, err error) {
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(name, choice.String()) || alias != nil && strings.EqualFold(name, alias(choice)) {
			return choice, nil
		}
		names = append(names, choice.String())
	}
	return none, fmt.Errorf("unknown %s %q: use %s", what, name, strings.Join(names, " or "))
}
