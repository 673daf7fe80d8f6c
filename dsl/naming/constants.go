package naming

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"path"

	"github.com/sfpugen/sfpugen/ir"
)

// A spelling is a constant expression of the source, such as 0x1p-3 or 2*math.Ln2.
type spelling struct {
	text  string
	value constant.Value
}

// spell writes a constant as the innermost call that passed it does.
func (l *locator) spell(v *ir.Value) {
	for _, frame := range v.Stack {
		if v.Written.Format != "" {
			return
		}
		for _, s := range l.line(frame).constants {
			float, _ := constant.Float32Val(constant.ToFloat(s.value))
			integer, whole := constant.Int64Val(constant.ToInt(s.value))
			// Helpers bring zeros and ones of their own, which a name would match by chance.
			named := float != 0 && float != 1 && float != -1
			if named && (v.Type == ir.Float && math.Float32bits(float) == v.Aux || v.Type != ir.Float && whole && uint32(integer) == v.Aux) {
				v.Written = ir.Literal(s.text)
			}
		}
	}
}

// evaluate lets Go's type checker work out the constants. It sees no import but math's constants, and its complaints do not matter.
func evaluate(positions *token.FileSet, files []*ast.File) *types.Info {
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, _ = (&types.Config{Importer: mathOnly{}, Error: func(error) {}}).Check(files[0].Name.Name, positions, files, info)
	return info
}

func constantArguments(call *ast.CallExpr, info *types.Info) (found []spelling) {
	for _, arg := range call.Args {
		if value := info.Types[arg].Value; value != nil && constant.ToFloat(value).Kind() == constant.Float {
			text := types.ExprString(arg)
			if _, compound := arg.(*ast.BinaryExpr); compound {
				text = "(" + text + ")"
			}
			found = append(found, spelling{text, value})
		}
	}
	return found
}

type mathOnly struct{}

func (mathOnly) Import(importPath string) (*types.Package, error) {
	p := types.NewPackage(importPath, path.Base(importPath))
	for name, value := range map[string]float64{
		"E": math.E, "Pi": math.Pi, "Sqrt2": math.Sqrt2, "SqrtPi": math.SqrtPi, "Ln2": math.Ln2, "Log2E": math.Log2E, "Ln10": math.Ln10, "Log10E": math.Log10E,
	} {
		if importPath == "math" {
			p.Scope().Insert(types.NewConst(token.NoPos, p, name, types.Typ[types.UntypedFloat], constant.MakeFloat64(value)))
		}
	}
	p.MarkComplete()
	return p, nil
}
