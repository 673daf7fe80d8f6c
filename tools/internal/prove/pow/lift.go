package pow

import (
	"errors"
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A Program is what a routine's instructions compute for one row.
type Program struct {
	Graph
	Chip   *arch.Chip
	Bodies []Body
	// Result is that of whichever body the scalars choose.
	Result *Node
}

// A Body is one branch of a routine. It runs where Chosen is 1.
type Body struct {
	Label          string
	Chosen, Result *Node
}

// Lift follows the routine's init and one call of each body, and checks that every row gets the same computation.
func Lift(r *asm.Routine) (*Program, error) {
	p := &Program{Chip: r.Program.Chip}
	if r.Program.InitScalars > 0 {
		return nil, errors.New("its init takes arguments")
	}
	unclaimed := p.Const(1)
	for _, body := range r.Bodies {
		l := &lifter{Graph: new(Graph), routine: r, stored: map[int]*Node{}}
		result, err := l.body(body, &p.Graph)
		if err != nil {
			return nil, err
		}
		guards := p.Const(1)
		for _, guard := range body.IR.Guards {
			guards = p.Op(ir.CondAnd, guards, p.Op(ir.CondNot, p.Op(ir.Zero, p.scalar(guard, r.Program))))
		}
		p.Bodies = append(p.Bodies, Body{body.IR.Label, p.Op(ir.CondAnd, unclaimed, guards), result})
		unclaimed = p.Op(ir.CondAnd, unclaimed, p.Op(ir.CondNot, guards))
	}
	p.Result = p.Bodies[0].Result
	for _, body := range p.Bodies[1:] {
		p.Result = p.Op(ir.Select, body.Chosen, body.Result, p.Result)
	}
	return p, nil
}

// scalar translates the scalar core's part, which is C++ and not instructions, from the IR.
func (g *Graph) scalar(v *ir.Value, program *ir.Program) *Node {
	var args []*Node
	for _, arg := range v.Args {
		args = append(args, g.scalar(arg, program))
	}
	switch v.Op {
	case ir.Param:
		return g.Input(len(program.Operands) + int(v.Aux))
	case ir.ScalarConst:
		return g.Const(v.Aux)
	case ir.ScalarSelect:
		return g.Op(ir.Select, g.Op(ir.Zero, args[0]), args[2], args[1])
	}
	if lanewise, has := lanewiseOf[v.Op]; has {
		return g.Op(lanewise, args...)
	}
	return g.Op(v.Op, args...)
}

var lanewiseOf = map[ir.Op]ir.Op{ir.ScalarAdd: ir.IAdd, ir.ScalarSub: ir.ISub, ir.ScalarAnd: ir.And, ir.ScalarOr: ir.Or, ir.ScalarXor: ir.Xor}

// While a call is followed, each operand of each row is an input of its own, and so is what a register held before.
const (
	unknownInput  = ir.MaxInputs
	firstRowInput = unknownInput + 1
)

// A lifter is a machine whose registers hold nodes.
type lifter struct {
	*Graph
	routine *asm.Routine
	regs    [16]*Node
	mask    *Node // nil if every lane is enabled
	stack   []*Node
	counter int           // the Dst counter
	stored  map[int]*Node // by Dst address
}

// body returns the body's result, built in into.
func (l *lifter) body(body *asm.Body, into *Graph) (*Node, error) {
	rows, err := l.call(body)
	if err != nil {
		return nil, err
	}
	var result *Node
	for row := range rows {
		own := map[*Node]*Node{}
		for operand := range l.routine.Program.Operands {
			own[l.operand(operand, row)] = into.Input(operand)
		}
		stored := l.stored[row*arch.RowStride]
		if stored == nil {
			return nil, fmt.Errorf("row %d is never stored", row)
		}
		stored = into.Copy(stored, own)
		if stored.Reads>>unknownInput != 0 || result != nil && stored != result {
			return nil, fmt.Errorf("row %d depends on more than its own operands", row)
		}
		result = stored
	}
	return result, nil
}

func (l *lifter) operand(index, row int) *Node {
	return l.Input(firstRowInput + row*ir.MaxOperands + index)
}

// call follows the init and one call, and returns how many rows that computes.
func (l *lifter) call(body *asm.Body) (rows int, err error) {
	if body.Count(func(line *asm.Line) bool { return line.Kind == asm.If || line.Kind == asm.Loop }) > 0 {
		return 0, errors.New("the scalar core decides which of a row's instructions run")
	}
	for reg := range l.regs {
		l.regs[reg] = l.Input(unknownInput)
	}
	for reg, bits := range arch.FixedConstants {
		l.regs[reg] = l.Const(bits)
	}
	for _, in := range l.routine.Init() {
		if err := l.step(in, nil); err != nil {
			return 0, err
		}
	}
	for reg := range arch.Registers {
		l.regs[reg] = l.Input(unknownInput)
	}
	for operand, arg := range body.Args {
		l.regs[arg.Reg] = l.operand(operand, 0)
	}
	stream, err := alone(l.routine, body).Stream(asm.Call{Rows: arch.RowsPerCall, Tiles: [...]int{0, 1, 2, 0}})
	for i := 0; i < len(stream) && err == nil; i++ {
		var immediate *Node
		if scalar := stream[i].Line.Scalar; scalar != nil {
			immediate = l.scalar(scalar, l.routine.Program)
		}
		err = l.step(stream[i].Instr, immediate)
	}
	if l.routine.Function {
		l.stored[0] = l.regs[body.Result.Reg]
		return 1, err
	}
	return arch.RowsPerCall, err
}

// alone returns a routine that runs the body whatever its scalars are.
func alone(r *asm.Routine, body *asm.Body) *asm.Routine {
	routine, program, unguarded := *r, *r.Program, *body.IR
	unguarded.Guards, program.Bodies = nil, []*ir.Body{&unguarded}
	routine.Program, routine.Bodies = &program, []*asm.Body{body}
	return &routine
}

// read returns a register's value in the enabled lanes.
func (l *lifter) read(reg arch.Reg) *Node { return l.whereEnabled(l.regs[reg]) }

func (l *lifter) whereEnabled(n *Node) *Node {
	if n.Op != ir.Select || l.mask == nil {
		return n
	}
	for mask := l.mask; ; mask = mask.Args[0] {
		if mask == n.Args[0] {
			return n.Args[1]
		}
		if mask.Op != ir.CondAnd {
			break
		}
	}
	// Whatever a scratch register held before its first masked write must not seem to matter.
	if otherwise := l.whereEnabled(n.Args[2]); otherwise != n.Args[2] {
		return l.Op(ir.Select, n.Args[0], n.Args[1], otherwise)
	}
	return n
}

func (l *lifter) write(reg arch.Reg, n *Node) {
	if l.mask != nil {
		n = l.Op(ir.Select, l.mask, n, l.regs[reg])
	}
	if reg.General() {
		l.regs[reg] = n
	}
}

// narrow keeps the enabled lanes in which a test holds or, if opposite, fails.
func (l *lifter) narrow(test *Node, opposite bool) {
	if opposite {
		test = l.Op(ir.CondNot, test)
	}
	if l.mask != nil {
		test = l.Op(ir.CondAnd, l.mask, test)
	}
	l.mask = test
}
