package python

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
)

// A function is a kernel as Python sees it.
type function struct {
	Name     string
	Headers  []place
	Operands []string
	Scalars  []scalar
	Flags    []flag
	Dtypes   []dtypes
	// Init and Call are C++, in the names that compute.cpp provides.
	Init, Call string
	// Doc holds paragraphs, and Bounds sentences.
	Doc, Bounds []string
}

// A place says where in the package a chip's header is.
type place struct{ Chip, Path string }

type scalar struct {
	Name string
	Kind ir.Number
}

// A flag is a template parameter that the body asks about.
type flag struct {
	Name, param string
	Default     bool
}

// dtypes are those of a call's tensors, for one Dst format.
type dtypes struct {
	Operands []string
	Result   string
}

var floatDtypes = map[arch.Format]string{arch.FP32: "float32", arch.BF16: "bfloat16"}

func dtype(n ir.Number, dst arch.Format) string {
	if n == ir.Real {
		return "ttnn." + floatDtypes[dst]
	}
	return "ttnn." + n.String()
}

// functionOf describes the kernel that has these routines.
func functionOf(routines []*compile.Routine, sources naming.Sources) (*function, error) {
	k, f := routines[0].Kernel, &function{}
	s := k.Signature()
	for _, p := range slices.Concat(k.Entry.Template, k.Init.Template) {
		if p.Name == dsl.Iterations.Name && p.Value != "" && p.Value != fmt.Sprint(arch.RowsPerCall) {
			return nil, ir.Errorf(k.Pos, "kernel %s: Python calls it on %d rows, and its %s can only be %s", k.Name, arch.RowsPerCall, p.Name, p.Value)
		}
	}
	wanted, err := inputNames(routines, sources)
	if err != nil {
		return nil, err
	}
	for _, p := range k.Entry.Template {
		asks := func(r *compile.Routine) bool { return slices.Contains(r.Program.Variant.Params(), p.Name) }
		if p.Name != dsl.KnownBF16.Name && slices.ContainsFunc(routines, asks) {
			f.Flags, wanted = append(f.Flags, flag{param: p.Name, Default: p.Default == "true"}), append(wanted, strings.ToLower(p.Name))
		}
	}
	names := identifiers(wanted, parameterNames)
	inputs := names[:len(s.Inputs())]
	for i := range f.Flags {
		f.Flags[i].Name = names[len(inputs)+i]
	}

	var args []string
	if f.Operands = inputs[:len(s.Operands)]; !s.InPlace() {
		args = append([]string{"0", "1", "2"}[:len(s.Operands)], "0")
	}
	for i, kind := range s.Scalars {
		if name := inputs[len(s.Operands)+i]; name == "" {
			args = append(args, "0")
		} else {
			args, f.Scalars = append(args, fmt.Sprintf("scalars[%d]", len(f.Scalars))), append(f.Scalars, scalar{name, kind})
		}
	}
	f.Call, f.Init = f.call(k.Entry, args[:len(args)-s.InitScalars]), f.call(k.Init, args[len(args)-s.InitScalars:])

	for _, dst := range s.Formats() {
		d := dtypes{Result: dtype(s.Result, dst)}
		for _, n := range s.Operands {
			d.Operands = append(d.Operands, dtype(n, dst))
		}
		f.Dtypes = append(f.Dtypes, d)
	}
	f.document(k, inputs)
	return f, nil
}

// inputNames returns the body's own names for its operands and scalars. A scalar that it neither names nor reads has none.
func inputNames(routines []*compile.Routine, sources naming.Sources) ([]string, error) {
	k := routines[0].Kernel
	s := k.Signature()
	named, needed := make([]string, len(s.Inputs())), make([]string, len(s.Inputs()))
	for _, r := range routines {
		// The routine's own program has been through the passes, which drop and move inputs. In a new one they come first.
		program, err := k.Build(dsl.Target{Chip: r.Program.Chip, Dst: r.Program.Dst, Variant: r.Program.Variant})
		if err != nil {
			return nil, err
		}
		naming.Apply(program, sources)
		for _, body := range program.Bodies {
			for i, uses := range body.Uses()[:len(named)] {
				if name := body.Values[i].Name; name != ir.InputName(i) {
					named[i] = cmp.Or(named[i], name)
				} else if uses > 0 || i < len(s.Operands) {
					needed[i] = name
				}
			}
		}
	}
	for i := range named {
		named[i] = cmp.Or(named[i], needed[i])
	}
	return named, nil
}

func (f *function) call(symbol dsl.Symbol, args []string) string {
	var params []string
	for _, p := range symbol.Template {
		switch at := slices.IndexFunc(f.Flags, func(f flag) bool { return f.param == p.Name }); {
		case at >= 0:
			params = append(params, fmt.Sprintf("flag<%d>", at))
		case p.Name == dsl.FP32Dst.Name:
			params = append(params, "DST_ACCUM_MODE")
		case p.Name == dsl.Iterations.Name:
			params = append(params, fmt.Sprint(arch.RowsPerCall))
		default:
			params = append(params, p.Argument())
		}
	}
	return symbol.Name + strings.TrimSuffix("<"+strings.Join(params, ", ")+">", "<>") + "(" + strings.Join(args, ", ") + ")"
}

// document gives the bounds that a call from Python can meet, in the function's names.
func (f *function) document(k *dsl.Kernel, inputs []string) {
	for paragraph := range strings.SplitSeq(cmp.Or(strings.TrimSpace(k.Doc), "Runs the kernel "+k.Name+"."), "\n\n") {
		f.Doc = append(f.Doc, strings.Join(strings.Fields(paragraph), " "))
	}
	for _, bound := range k.Contract.Accuracy {
		if known, set := bound.When.Get(dsl.KnownBF16.Name); set && !known {
			continue
		}
		var scope []string
		domain := bound.Domain()
		for i, name := range inputs {
			if values := domain.Of(i); name != "" && !values.All() {
				scope = append(scope, name+" in "+values.String())
			}
		}
		scope = []string{cmp.Or(strings.Join(scope, ", "), "all inputs")}
		for _, flag := range f.Flags {
			if value, set := bound.When.Get(flag.param); set {
				scope = append(scope, flag.Name+map[bool]string{true: "=True", false: "=False"}[value])
			}
		}
		if bound.Dst != 0 {
			scope = slices.Insert(scope, 0, dtype(k.Signature().Result, bound.Dst))
		}
		f.Bounds = append(f.Bounds, fmt.Sprintf("Bound, for %s: %s.", strings.Join(scope, " and "), bound.Promise()))
	}
}
