package bench

import (
	"fmt"
	"math"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
)

// Instance spells a symbol with its template arguments. The format and the rows are a Call's F and N,
// and a flag that neither the symbol nor the variant fixes is its A.
func Instance(symbol dsl.Symbol, variant ir.Variant) string {
	if len(symbol.Template) == 0 {
		return symbol.Name
	}
	args := make([]string, len(symbol.Template))
	for i, param := range symbol.Template {
		switch value, set := variant.Get(param.Name); {
		case param.Name == dsl.FP32Dst.Name:
			args[i] = "F"
		case param.Name == dsl.Iterations.Name:
			args[i] = "N"
		case set:
			args[i] = fmt.Sprint(value)
		case param.Type == "bool" && param.Value == "":
			args[i] = "A"
		default:
			args[i] = param.Argument()
		}
	}
	return symbol.Name + "<" + strings.Join(args, ", ") + ">"
}

// Spelling is C++ for what an init and an entry point are passed.
type Spelling struct {
	Tiles         []string // those of the operands and then the result's; none for a kernel that works in place
	Scalars, Init []string
}

// Variables passes the run-time values of a Call.
func Variables(signature ir.Signature) Spelling {
	return spell(signature, func(i int) string { return fmt.Sprint("in", i) }, "out", ParamName)
}

// Constants passes some arguments as literals, as ttnn does.
func Constants(signature ir.Signature, args Args) Spelling {
	return spell(signature, func(i int) string { return fmt.Sprint(args.In[i]) }, fmt.Sprint(args.Out),
		func(i int) string { return fmt.Sprintf("%#x", args.Params[i]) })
}

func spell(signature ir.Signature, tile func(int) string, out string, scalar func(int) string) (s Spelling) {
	if !signature.InPlace() {
		for i := range signature.Operands {
			s.Tiles = append(s.Tiles, tile(i))
		}
		s.Tiles = append(s.Tiles, out)
	}
	for i := range signature.Scalars {
		if i < len(signature.Scalars)-signature.InitScalars {
			s.Scalars = append(s.Scalars, scalar(i))
		} else {
			s.Init = append(s.Init, scalar(i))
		}
	}
	return s
}

// CallOf is the plain call of a kernel's init and entry point, which suits any header that it can stand in for.
func CallOf(kernel *dsl.Kernel, dst arch.Format) Call {
	args := Variables(kernel.Signature())
	return Call{
		Init: Instance(kernel.Init, "") + "(" + strings.Join(args.Init, ", ") + ")",
		Call: Instance(kernel.Entry, "") + "(" + strings.Join(append(args.Tiles, args.Scalars...), ", ") + ")",
		Dst:  dst,
	}
}

// PlainScalars returns run-time scalars for which no kernel is likely to have a shortcut: 1.7984 for a float, and 3 for an integer.
// Each is raised by its place in the list, so that exchanging two shows.
func PlainScalars(signature ir.Signature) []uint32 {
	scalars := make([]uint32, len(signature.Scalars))
	for i, number := range signature.Scalars {
		if scalars[i] = uint32(3 + i); number == ir.Real {
			scalars[i] = math.Float32bits(1.7984 + float32(i))
		}
	}
	return scalars
}
