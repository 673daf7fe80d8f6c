package ir

import (
	"fmt"
	"slices"
)

// Verify checks the rules that every pass may assume and must keep.
func (p *Program) Verify() error {
	if len(p.Bodies) == 0 || len(p.Bodies[len(p.Bodies)-1].Guards) != 0 {
		return Errorf(p.Pos, "kernel %s: invalid IR: the last body must have no guard", p.Name)
	}
	for _, body := range p.Bodies {
		if err := p.VerifyBody(body); err != nil {
			return err
		}
	}
	return nil
}

// VerifyBody checks one body, as if it were the program's.
func (p *Program) VerifyBody(body *Body) error {
	return (&verifier{program: p, body: body, loopOf: make([]*Value, len(body.Values))}).run()
}

type verifier struct {
	program *Program
	body    *Body
	open    []*Value // loops, outermost first
	loopOf  []*Value // by ID, the innermost loop around each value
}

func (c *verifier) run() error {
	for id, v := range c.body.Values {
		if problem := c.value(id, v); problem != "" {
			return Errorf(v.Pos(), "kernel %s: invalid IR: v%d (%s) %s", c.program.Name, id, v.Op, problem)
		}
	}
	end := len(c.body.Values)
	valid := len(c.open) == 0 && c.visible(c.body.Result, end) && c.body.Result.Type.Vector()
	for _, guard := range c.body.Guards {
		valid = valid && c.visible(guard, end) && guard.Type == Scalar
	}
	if !valid {
		return Errorf(c.program.Pos, "kernel %s: invalid IR: an open loop, or a result or guard that is not in the body", c.program.Name)
	}
	return nil
}

func (c *verifier) defined(v *Value, before int) bool {
	return v != nil && v.ID < before && c.body.Values[v.ID] == v
}

func (c *verifier) visible(v *Value, before int) bool {
	return c.defined(v, before) && (c.loopOf[v.ID] == nil || slices.Contains(c.open, c.loopOf[v.ID]))
}

func (c *verifier) innermost() *Value {
	if len(c.open) == 0 {
		return nil
	}
	return c.open[len(c.open)-1]
}

func (c *verifier) value(id int, v *Value) string {
	info := v.Op.Info()
	switch {
	case v.ID != id:
		return "has the wrong ID"
	case !v.Op.On(c.program.Chip):
		return "is not an operation of " + c.program.Chip.Title
	case len(v.Args) != len(info.Args):
		return fmt.Sprintf("has %d arguments, not %d", len(v.Args), len(info.Args))
	case !compatible(v.Type, info.Result):
		return "has type " + v.Type.String()
	case v.Op == Input && int(v.Aux) >= len(c.program.Operands), v.Op == Param && int(v.Aux) >= c.program.CallScalars(),
		v.Op == InitArgument && (int(v.Aux) < c.program.CallScalars() || int(v.Aux) >= len(c.program.Scalars)):
		return "names an operand that the kernel does not take"
	}
	for i, arg := range v.Args {
		exitsItsLoop := v.Op == Exit && i == 0 && c.defined(arg, id)
		if !exitsItsLoop && !c.visible(arg, id) {
			return fmt.Sprintf("uses argument %d where it is not defined", i)
		}
		scalarCondition := v.Op == Select && i == 0 && arg.Type == Scalar
		if !scalarCondition && !compatible(arg.Type, info.Args[i]) {
			return fmt.Sprintf("has a %s as argument %d", arg.Type, i)
		}
	}
	return c.nest(v)
}

// nest follows the loop structure.
func (c *verifier) nest(v *Value) string {
	loop := c.innermost()
	valid := true
	switch v.Op {
	case Loop:
		c.open = append(c.open, v)
	case Phi:
		valid = v.Args[0] == loop && c.loopOf[v.Args[1].ID] != loop
	case Carry:
		valid = v.Args[0].Op == Phi && v.Args[0].Args[0] == loop
	case EndLoop:
		if valid = v.Args[0] == loop; valid {
			c.open = c.open[:len(c.open)-1]
		}
	case Exit:
		phi, end := v.Args[0], v.Args[1]
		valid = phi.Op == Phi && end.Op == EndLoop && phi.Args[0] == end.Args[0]
	}
	if !valid {
		return "does not belong to its loop"
	}
	c.loopOf[v.ID] = c.innermost()
	return ""
}

func compatible(have, want Type) bool { return have == want || have.Vector() && want.Vector() }
