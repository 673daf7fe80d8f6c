package probe

import (
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Instance spells a symbol with its template arguments, as a Call's constants.
func Instance(symbol dsl.Symbol) string {
	if len(symbol.Template) == 0 {
		return symbol.Name
	}
	names := make([]string, len(symbol.Template))
	for i, param := range symbol.Template {
		names[i] = param.Name
	}
	return symbol.Name + "<" + strings.Join(names, ", ") + ">"
}

// Arguments returns the run-time values that the entry point of a kernel of this shape takes.
func Arguments(shape ulp.Shape) []string {
	switch shape {
	case ulp.Binary:
		return []string{"in0", "in1", "out"}
	case ulp.Unary:
		return nil
	default:
		return []string{"param"}
	}
}

// CallOf is the plain call of a kernel's init and entry point, which suits any header that it can stand in for.
func CallOf(kernel *dsl.Kernel, dst arch.Format) Call {
	return Call{
		Init: Instance(kernel.Init) + "()",
		Call: Instance(kernel.Entry) + "(" + strings.Join(Arguments(kernel.Shape()), ", ") + ")",
		Dst:  dst,
	}
}

// PlainScalars returns run-time scalars for which no kernel is likely to have a shortcut: 1.7984 for a float, and 3 for an integer.
func PlainScalars(signature ir.Signature) []uint32 {
	scalars := slices.Repeat([]uint32{3}, len(signature.Scalars))
	for i, number := range signature.Scalars {
		if number == ir.Real {
			scalars[i] = math.Float32bits(1.7984)
		}
	}
	return scalars
}
