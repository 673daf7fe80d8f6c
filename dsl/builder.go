package dsl

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// Limits, all far above real use. Past one, a kernel is refused at once.
const (
	MaxOperations = 10000               // values, constants included, in one branch
	MaxBranches   = 64                  // bodies that Branch may split a kernel into
	MaxNesting    = arch.FlagStackDepth // conditionals inside one another
)

// A Target says what to build a kernel for.
type Target struct {
	Chip *arch.Chip
	Dst  arch.Format
	// Variant sets boolean template parameters. Those that it leaves out are false.
	Variant ir.Variant
	// Without names a rounding point to leave out.
	Without string
}

// has reports whether an operation is a single instruction on the target.
func (t Target) has(op ir.Op) bool { return op.On(t.Chip) }

// A builder records one run of a kernel's body. Values carry it, so there is no global one.
type builder struct {
	kernel  *Kernel
	target  Target
	program *ir.Program
	body    *ir.Body
	scope   *scope

	// positions says that values record their Go call stack, which is most of the cost of a run.
	positions bool
	// fp32Operands says that the body also serves a vFloat function, whose arguments were never in Dst.
	fp32Operands bool
	fits         map[*ir.Value]bool // see fitsDst
	coefficients map[uint32]string  // by bits, the names of those that the body has taken from tables

	// turns says which way each Branch goes in this run; taken counts those met so far.
	turns  []bool
	taken  int
	labels []string
}

// Build runs the kernel's body and returns its IR. A mistake, or a panic in the
// body, comes back as an *ir.Error at the author's line.
func (k *Kernel) Build(target Target) (*ir.Program, error) { return k.build(target, !k.trial.Draft) }

func (k *Kernel) build(target Target, positions bool) (program *ir.Program, err error) {
	signature, err := signatureOf(k.Body, k.Dst)
	if err != nil {
		return nil, ir.Errorf(k.Pos, "kernel %s: Body is %T: %v", k.Name, k.Body, err)
	}
	if !slices.Contains(signature.Formats(), target.Dst) {
		return nil, ir.Errorf(k.Pos, "kernel %s: it has no body for a Dst of %s, only for %v", k.Name, target.Dst, signature.Formats())
	}
	if !k.RunsOn(target.Chip) {
		return nil, ir.Errorf(k.Pos, "kernel %s: it has no body for %s, only for %s", k.Name, target.Chip, k.Chip)
	}
	program = &ir.Program{Name: k.Name, Pos: k.Pos, Chip: target.Chip, Dst: target.Dst, Signature: signature}
	defer func() {
		if cause := recover(); cause != nil {
			program, err = nil, k.explain(cause)
		}
	}()
	// Each run follows one path through the Branch calls, taken branches first.
	for turns := []bool{}; turns != nil; {
		if len(program.Bodies) == MaxBranches {
			failAt(k.Pos, "its branches make more than %d bodies: use If for choices that are independent", MaxBranches)
		}
		b := &builder{kernel: k, positions: positions, target: target, program: program, body: &ir.Body{}, scope: &scope{}, turns: turns, fits: map[*ir.Value]bool{}}
		b.coefficients = map[uint32]string{}
		b.fp32Operands = slices.ContainsFunc(k.Functions, func(f Function) bool { return f.Dst.Admits(target.Dst) })
		b.run(k)
		program.Bodies = append(program.Bodies, b.body)
		turns = nextPath(b.turns)
	}
	if last := program.Bodies[len(program.Bodies)-1]; len(program.Bodies) > 1 {
		last.Label = "general"
	}
	return program, program.Verify()
}

func nextPath(turns []bool) []bool {
	for i := len(turns) - 1; i >= 0; i-- {
		if turns[i] {
			return append(slices.Clone(turns[:i]), false)
		}
	}
	return nil
}

func (b *builder) run(k *Kernel) {
	result := b.call(k.Body, k.Pos)
	if problem := b.misuse(result); problem != "" {
		failAt(k.Pos, "the body returns %s", problem)
	}
	written := len(b.body.Values)
	stored := result
	if b.program.Result == ir.Real {
		stored = RoundToDst(Float{result}).handle
	}
	for _, v := range b.body.Values[written:] {
		v.Stack = []ir.Frame{{Pos: result.value.Pos()}}
	}
	b.body.Result = stored.value
	b.body.Label = strings.Join(b.labels, ", ")
	for _, v := range b.body.Values {
		v.Stack = trimAtBody(v.Stack)
	}
}

// trimAtBody drops the frames of whatever called the kernel's body.
func trimAtBody(stack []ir.Frame) []ir.Frame {
	end := slices.IndexFunc(stack, callsBody)
	if end < 0 {
		return stack
	}
	return stack[:end]
}

// callsBody reports whether a frame is that of the call of a kernel's body, which goes through package reflect.
func callsBody(frame ir.Frame) bool { return frame.Function == "reflect.Value.call" }

// explain turns a panic in a body into an error. It runs while the panicking stack is still there.
func (k *Kernel) explain(cause any) error {
	if mistake, ok := cause.(*ir.Error); ok {
		return ir.Errorf(mistake.Pos, "kernel %s: %s", k.Name, mistake.Message)
	}
	pos := k.Pos
	for _, frame := range trimAtBody(callers()) {
		if pkg := frame.Package(); pkg != ir.DSLPackage && pkg != "runtime" && !strings.HasPrefix(pkg, "internal/") {
			pos = frame.Pos
			break
		}
	}
	return ir.Errorf(pos, "kernel %s: its Go code panicked: %v", k.Name, cause)
}

func callers() []ir.Frame {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	var stack []ir.Frame
	for more, inlined := true, false; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if inlined {
			frame.PC = stack[len(stack)-1].PC // inlined calls on one line may share their own
		}
		inlined = frame.Func == nil
		stack = append(stack, ir.Frame{Pos: ir.Pos{File: frame.File, Line: frame.Line}, Function: frame.Function, PC: frame.PC})
		if callsBody(stack[len(stack)-1]) {
			break
		}
	}
	return stack
}

// fail reports a mistake at the author's line. Build turns it into an error.
func fail(format string, args ...any) { failAt(ir.Author(callers()).Pos, format, args...) }

func failAt(pos ir.Pos, format string, args ...any) { panic(ir.Errorf(pos, format, args...)) }

// misuse says why a value cannot be used here, or returns "".
func (b *builder) misuse(h handle) string {
	switch {
	case h.builder == nil:
		return "a value that was never set"
	case h.builder != b:
		return fmt.Sprintf("a value made at %s for another kernel, chip or format: pass values as arguments, and keep none in package variables", h.value.Pos())
	case h.scope.closed && h.scope.loop:
		return fmt.Sprintf("a value made at %s inside a Loop that has ended: list its variable among those that the Loop carries", h.value.Pos())
	case h.scope.closed:
		return fmt.Sprintf("a value made at %s inside a conditional that has ended: declare the variable outside, and set it with Assign", h.value.Pos())
	}
	return ""
}

func (b *builder) use(h handle) *ir.Value {
	if problem := b.misuse(h); problem != "" {
		fail("this uses %s", problem)
	}
	return h.value
}

func (b *builder) emit(op ir.Op, args ...handle) handle { return b.emitAux(op, 0, args...) }

func (b *builder) emitAux(op ir.Op, aux uint32, args ...handle) handle {
	if !op.On(b.target.Chip) {
		fail("%s has no %s operation: write another way for it, and choose with the methods of Target", b.target.Chip.Title, op)
	}
	if b.body.Result != nil {
		fail("this uses a value made for another kernel, chip or format: pass values as arguments, and keep none in package variables")
	}
	if len(b.body.Values) == MaxOperations {
		fail("the kernel is past the limit of %d operations: split it, or use Loop in place of a long Go loop", MaxOperations)
	}
	v := &ir.Value{Op: op, Type: op.Info().Result, Aux: aux}
	if b.positions {
		v.Stack = callers()
	}
	for _, arg := range args {
		v.Args = append(v.Args, b.use(arg))
	}
	return handle{b, b.body.Append(v), b.scope}
}
