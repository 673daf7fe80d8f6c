package emit

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// scalarNames writes a body's scalar expressions. One that is used more than once gets a variable.
type scalarNames struct {
	body     *ir.Body
	uses     []int
	loopOf   []*ir.Value // by ID, the innermost loop whose scalar each depends on
	declared []bool
	// These two make Dst addresses scalar expressions too. stepsOnce is asm.Body.StepsOnce.
	stepsOnce, looksAhead bool
}

func newScalarNames(body *asm.Body) *scalarNames {
	count := len(body.IR.Values)
	s := &scalarNames{body: body.IR, uses: body.IR.Uses(), loopOf: make([]*ir.Value, count), declared: make([]bool, count), stepsOnce: body.StepsOnce}
	s.looksAhead = looksAhead(body)
	for _, v := range s.body.Values {
		for _, arg := range v.Args {
			if loop := s.loopOf[arg.ID]; loop != nil && (s.loopOf[v.ID] == nil || loop.ID > s.loopOf[v.ID].ID) {
				s.loopOf[v.ID] = loop
			}
			if v.Op == ir.Broadcast {
				s.uses[arg.ID]++ // once for each half
			}
		}
		if v.Op == ir.Loop {
			s.loopOf[v.ID] = v
		}
	}
	return s
}

// variable has a prefix so that no Go name can be a C++ keyword or macro.
func variable(v *ir.Value) string { return "s_" + v.Label() }

func (s *scalarNames) needsVariable(v *ir.Value) bool {
	return v.Type == ir.Scalar && len(v.Args) > 0 && v.Op != ir.Loop && s.uses[v.ID] > 1 && !s.declared[v.ID]
}

func (s *scalarNames) definition(v *ir.Value) string {
	text := variable(v) + " = " + s.expr(v)
	s.declared[v.ID] = true
	return text
}

// guards returns the inside of the if that chooses the body.
func (s *scalarNames) guards() string {
	needed := make([]bool, len(s.body.Values))
	for _, guard := range s.body.Guards {
		needed[guard.ID] = true
	}
	for id := len(needed) - 1; id >= 0; id-- {
		for _, arg := range s.body.Values[id].Args {
			needed[arg.ID] = needed[arg.ID] || needed[id]
		}
	}
	var definitions, tests []string
	for _, v := range s.body.Values {
		if needed[v.ID] && s.needsVariable(v) {
			definitions = append(definitions, s.definition(v))
		}
	}
	for _, guard := range s.body.Guards {
		tests = append(tests, s.operand(guard))
	}
	test := strings.Join(tests, " && ")
	if len(tests) == 1 {
		test = s.expr(s.body.Guards[0])
	}
	if definitions == nil {
		return test
	}
	return "const uint32_t " + strings.Join(definitions, ", ") + "; " + test
}

// declare writes the variables that belong at the top of a loop or, for nil, of the body.
func (s *scalarNames) declare(w *writer, loop *ir.Value) {
	for _, v := range s.body.Values {
		if s.loopOf[v.ID] == loop && s.needsVariable(v) {
			w.annotated("const uint32_t "+s.definition(v)+";", v.Comment)
		}
	}
}

// isTruth reports whether a scalar is a condition, which is 0 or 1, and a bool in C++.
func isTruth(v *ir.Value) bool {
	return v.Op == ir.ScalarEq || v.Op == ir.ScalarLess || v.Op == ir.ScalarAnd && isTruth(v.Args[0]) && isTruth(v.Args[1])
}

func (s *scalarNames) atomic(v *ir.Value) bool {
	return len(v.Args) == 0 || v.Op == ir.Loop || s.declared[v.ID]
}

// operand is expr in parentheses, where it could need them.
func (s *scalarNames) operand(v *ir.Value) string {
	if s.atomic(v) {
		return s.expr(v)
	}
	return "(" + s.expr(v) + ")"
}

// number is operand as a uint32_t. C++ would widen a bool to a signed int.
func (s *scalarNames) number(v *ir.Value) string {
	if isTruth(v) && !s.atomic(v) {
		return "uint32_t(" + s.expr(v) + ")"
	}
	return s.operand(v)
}

func (s *scalarNames) expr(v *ir.Value) string {
	switch {
	case v.Op == ir.Param:
		return scalarParam(int(v.Aux))
	case v.Op == ir.ScalarConst && v.Aux < 256:
		return fmt.Sprintf("%du", v.Aux)
	case v.Op == ir.ScalarConst:
		return fmt.Sprintf("%#xu", v.Aux)
	case s.atomic(v):
		return variable(v)
	}
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Op == ir.ScalarSelect:
		return s.operand(a) + " ? " + s.number(b) + " : " + s.number(v.Args[2])
	case v.Op == ir.ScalarEq && isTruth(a) && b.Op == ir.ScalarConst && b.Aux == 0:
		return "!" + s.operand(a)
	case v.Op == ir.ScalarAnd && isTruth(v):
		return s.operand(a) + " && " + s.operand(b)
	case (v.Op == ir.ScalarShl || v.Op == ir.ScalarShr) && b.Op != ir.ScalarConst:
		return s.number(a) + " " + v.Op.Info().Infix + " (" + s.number(b) + " & 31)"
	}
	return s.number(a) + " " + v.Op.Info().Infix + " " + s.number(b)
}
