package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
)

// Instance spells a symbol with its template arguments. The format and the rows are an Op's F and N,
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
		case param == dsl.KnownBF16: // it is last, and tt-metal's function has no such parameter
			args = args[:i]
		case param.Type == "bool" && param.Value == "":
			args[i] = "A"
		default:
			args[i] = param.Argument()
		}
	}
	return symbol.Name + "<" + strings.Join(args, ", ") + ">"
}

// Arguments names the run-time values that a kernel's entry point and its init are passed.
func Arguments(signature ir.Signature) (tiles, scalars, init []string) {
	if !signature.InPlace() {
		tiles = append(slices.Clone(argNames[:len(signature.Operands)]), "out")
	}
	params, ofCall := ParamNames(len(signature.Scalars)), len(signature.Scalars)-signature.InitScalars
	return tiles, params[:ofCall:ofCall], params[ofCall:]
}

// CallOf is the plain call of a kernel's init and entry point, which suits any header that it can stand in for.
func CallOf(kernel *dsl.Kernel) Op {
	tiles, scalars, init := Arguments(kernel.Signature())
	return Op{
		Init: Instance(kernel.Init, "") + "(" + strings.Join(init, ", ") + ")",
		Call: Instance(kernel.Entry, "") + "(" + strings.Join(append(tiles, scalars...), ", ") + ")",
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
