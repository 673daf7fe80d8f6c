package compare

import (
	"slices"

	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
)

const maxInlined = 48 // characters of a value that is written where it is used

// expression prints what a body computes, with each dsl.Narrow as one call.
// It overwrites the program's names.
func expression(program *ir.Program, body *ir.Body, sources naming.Sources) []string {
	conversions := conversionsOf(body)
	naming.Apply(program, sources)
	operands := func(v *ir.Value) []*ir.Value {
		if c, ok := conversions[v]; ok {
			return []*ir.Value{c.operand}
		}
		return v.Args
	}
	// A loop's trips are reached only through its Carry values.
	uses := map[*ir.Value]int{body.Result: 1}
	for _, v := range slices.Backward(body.Values) {
		if v.Op == ir.Carry {
			uses[v] = 2
		}
		for _, arg := range operands(v) {
			uses[arg] += min(uses[v], 1)
		}
	}
	var lines []string
	bare := map[*ir.Value]string{} // the inlined values, without parentheses
	for _, v := range body.Values {
		if uses[v] == 0 || v != body.Result && (len(v.Args) == 0 || v.Type == ir.Cond) {
			continue
		}
		text, isCall := v.Expr(), v.Op != ir.Mad && v.Op.Info().Infix == ""
		if c, ok := conversions[v]; ok {
			operand, inlined := bare[c.operand]
			if !inlined {
				operand = c.operand.Label()
			}
			text, isCall = c.name+"("+operand+")", true
		} else if len(v.Args) == 0 {
			text = v.Label()
		}
		switch {
		case v == body.Result:
			lines = append(lines, text)
		case uses[v] > 1 || len(text) > maxInlined:
			lines = append(lines, v.Label()+" = "+text)
		case isCall:
			v.Name = text
		default:
			v.Name, bare[v] = "("+text+")", text
		}
	}
	return lines
}

type conversion struct {
	name    string
	operand *ir.Value
}

// conversionsOf finds the results of dsl.Narrow, which are the only values with a comment before naming.
func conversionsOf(body *ir.Body) map[*ir.Value]conversion {
	inside := func(v *ir.Value) bool {
		return v.Comment == "" && slices.ContainsFunc(v.Stack, func(f ir.Frame) bool { return f.Function == ir.DSLPackage+".Narrow" })
	}
	conversions := map[*ir.Value]conversion{}
	source := map[*ir.Value]*ir.Value{} // for a value inside a conversion, what is being converted
	for _, v := range body.Values {
		for _, arg := range v.Args {
			if !inside(arg) {
				source[v] = arg
			} else if source[arg] != nil {
				source[v] = source[arg]
			}
		}
		if v.Comment != "" {
			conversions[v] = conversion{v.Comment, source[v]}
		}
	}
	return conversions
}
