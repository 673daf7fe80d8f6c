package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// Prepare returns a plan only if the kernels keep their contracts and, where there is a compiler, are proved in the tree.
func Prepare(ctx context.Context, request Request, effort contract.Effort) (*Plan, error) {
	verdict, err := contract.Check(ctx, request.Kernels, effort)
	for _, breach := range verdict.Failures {
		err = errors.Join(err, ir.Errorf(breach.Pos, "%s", breach.Message))
	}
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(ctx, request)
	if err == nil && request.Compiler != nil {
		err = plan.Prove(ctx)
	}
	return plan, err
}

// Prove compiles the tree as it will be. It runs each replaced op through its real wrapper after its real init,
// and wants the interpreter's bits and no more shared state touched than by the tree's own op.
func (p *Plan) Prove(ctx context.Context) error {
	overlay, err := p.withoutRedirects()
	if err != nil {
		return err
	}
	// Only this plan's kernels are offered the calls, which come to them first in any case.
	maps.Copy(overlay, p.overlay)
	var mutex sync.Mutex
	reached := map[*op]bool{}
	p.progress("compiling the tree with the kernels in it")
	err = p.inEachSetting(func(setting Setting) error {
		taken, err := p.proveIn(ctx, setting, overlay)
		mutex.Lock()
		defer mutex.Unlock()
		for _, c := range taken {
			reached[c.of] = true
		}
		if err == nil && taken != nil {
			p.progress(fmt.Sprintf("%v: %d call(s) give the interpreter's bits", setting, len(taken)))
		}
		return err
	})
	for _, h := range p.headers() {
		for _, o := range h.ops {
			if err == nil && !reached[o] {
				err = errors.Join(kernelError(o.kernel.Decl, "on %s no call of the compute API that can be tried reaches it, so nothing is proved", h.chip), p.whyNot(o))
			}
		}
	}
	return err
}

// whyNot returns the compiler's refusal of the tree's own op, if there was one.
func (p *Plan) whyNot(o *op) error {
	for _, setting := range p.settings() {
		for _, c := range o.calls(setting) {
			if theirs := p.before[c.key(setting)]; theirs != nil && theirs.refusal != nil {
				return fmt.Errorf("even without it, %s cannot be run: %w", c.key(setting).Call, theirs.refusal)
			}
		}
	}
	return nil
}

// proveIn returns the calls that our kernels took.
func (p *Plan) proveIn(ctx context.Context, setting Setting, overlay map[string]string) (taken []Call, err error) {
	// A call that the tree itself cannot compile may work with our kernel in it. If so, it has to be right.
	worked := func(c Call) bool { return p.before[c.key(setting)].refusal == nil }
	calls := slices.DeleteFunc(p.Calls(setting), func(c Call) bool { return p.before[c.key(setting)] == nil || !worked(c) && !c.sure })
	var ops []bench.Op
	for _, c := range calls {
		ops = append(ops, c.Op(bench.ParamNames(len(c.Routine.Program.Scalars))...))
	}
	if !setting.Approximate && !setting.Pack {
		ops = append(ops, p.bystanders(setting)...)
	}
	if ops == nil {
		return nil, nil
	}
	kernels, err := p.build(setting, overlay).CompileEach(ctx, ops...)
	if err != nil {
		return nil, err
	}
	for i, k := range kernels {
		refusal := k.Refusal
		if refusal == nil || i < len(calls) && !worked(calls[i]) {
			continue
		}
		if i < len(calls) || ops[i].Init == "" || p.compiledBefore(ctx, setting, ops[i]) {
			return nil, fmt.Errorf("on %v, %s would no longer compile: %w", setting, cmp.Or(ops[i].Call, ops[i].Include), refusal)
		}
	}
	for i, c := range calls {
		if kernels[i].Refusal != nil {
			continue
		}
		theirs, ours := p.before[c.key(setting)], c.observe(kernels[i])
		if !c.sure && slices.Equal(theirs.call.Words, ours.call.Words) {
			continue
		}
		problem := p.otherMode(setting, c, taken)
		if err := ours.Replaces(theirs.Kernel, c.Routine, c.scalars()); err != nil {
			problem = "fails: " + err.Error()
		}
		switch {
		case problem == "":
			taken = append(taken, c)
		case c.sure || !slices.Equal(theirs.results, ours.results):
			err = errors.Join(err, kernelError(c.Routine.Kernel, "on %v, %s %s", setting, c.key(setting).Call, problem))
		}
	}
	return taken, err
}

func (p *Plan) compiledBefore(ctx context.Context, setting Setting, op bench.Op) bool {
	overlay, err := p.Originals()
	if err == nil {
		_, err = p.build(setting, overlay).Compile(ctx, op)
	}
	return err == nil
}

// bystanders lists what must still compile: the ops that use a header which is replaced whole, and each header that nothing calls.
func (p *Plan) bystanders(setting Setting) (ops []bench.Op) {
	c := p.chips[setting.Chip.Name]
	for _, h := range c.headers {
		if len(h.ops) < len(h.kernels) {
			ops = append(ops, bench.Op{Include: path.Base(h.path)})
		}
		if h.placement != whole {
			continue
		}
		borrows := func(t cpp.Token) bool { return h.theirs.Definitions[t.Text] != nil }
		for _, s := range c.sites {
			file := definer(c.files, s.function, s.passed())
			if s.thread == "MATH" && file != "" && file != h.path && slices.ContainsFunc(c.files[file].Tokens, borrows) {
				for _, u := range s.uses(setting, ir.Real, nil) {
					ops = append(ops, u.op(map[string]string{}, nil))
				}
			}
		}
	}
	return ops
}

// otherMode notices one routine standing in for two calls that are different functions in the tree, such as log and log2.
func (p *Plan) otherMode(setting Setting, c Call, earlier []Call) string {
	results := p.before[c.key(setting)].results
	for _, other := range earlier {
		if others := p.before[other.key(setting)].results; other.Routine == c.Routine && results != nil && others != nil && c.farApart(results, others) {
			return fmt.Sprintf("and %s are different functions in this tree, and the kernel would take both. Say which it is in Replaces.When, by the parameters of\n\t%s",
				other.key(setting).Call, strings.TrimSpace(c.of.theirs.String()))
		}
	}
	return ""
}

// farApart allows for the error of tt-metal's roughest approximations.
func (c Call) farApart(a, b []uint32) bool {
	const tolerance = 0.1
	number, apart, compared := c.Routine.Program.Result, 0, 0
	for lane := range a {
		if x, y := ulp.Value(number, a[lane]), ulp.Value(number, b[lane]); bench.Tame(lane) {
			if compared++; math.Abs(x-y) > tolerance*max(math.Abs(x), math.Abs(y)) {
				apart++
			}
		}
	}
	return apart > compared/2
}
