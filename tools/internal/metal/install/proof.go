package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// ErrDifferent is the cause of a refusal that Request.Different lifts.
var ErrDifferent = errors.New("the op would no longer be sure to compute what it did")

// Prepare returns a plan only if the kernels keep their contracts, those cover
// the calls that they take, and, where there is a compiler, the tree is proved.
func Prepare(ctx context.Context, request Request, effort contract.Effort) (*Plan, error) {
	p, err := NewPlan(ctx, request)
	if err != nil {
		return nil, err
	}
	p.request.Progress("checking the contracts")
	verdict, err := contract.Check(ctx, p.compiled, effort)
	for _, breach := range verdict.Failures {
		if breach.Kind != contract.Cycles { // budgets are for the shared state that the author declares, and check judges them
			err = errors.Join(err, ir.Errorf(breach.Pos, "%s", breach.Message))
		}
	}
	for _, setting := range p.settings() {
		for _, c := range p.Calls(setting) {
			p.differs(c.of.decl, c.uncovered())
		}
	}
	if err == nil && request.Compiler != nil {
		err = p.prove(ctx)
	}
	if slices.Sort(p.Differences); p.Differences != nil && !request.Different {
		err = errors.Join(err, fmt.Errorf("%s\n%w", strings.Join(p.Differences, "\n"), ErrDifferent))
	}
	return p, err
}

// prove compiles the tree as it will be, and runs each call of a replaced function through its real wrapper after its real init.
func (p *Plan) prove(ctx context.Context) error {
	p.request.Progress("compiling the tree with the kernels in it")
	reached := map[*op]bool{}
	err := each(p.settings(), func(setting Setting) error {
		taken, err := p.proveIn(ctx, setting)
		lost, lostErr := p.lostArguments(ctx, setting, taken)
		for _, c := range taken {
			p.differs(c.of.decl, cmp.Or(lost[c.of], c.otherFunction(p.before[setting][c.open()])))
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		for _, c := range taken {
			reached[c.of] = true
		}
		return cmp.Or(err, lostErr)
	})
	for _, o := range p.ops {
		if err == nil && !reached[o] {
			err = kernelError(o.decl, "on %s no call that can be tried reaches it, so nothing is proved", o.chip)
			for setting, kernels := range p.before {
				for _, c := range o.calls(setting) {
					if k := kernels[c.open()]; setting.Chip == o.chip && k != nil && k.Refusal != nil {
						return errors.Join(err, fmt.Errorf("even without it, %s cannot be run: %w", k.Call, k.Refusal))
					}
				}
			}
		}
	}
	return err
}

// proveIn returns the calls that our kernels took. Those must give the interpreter's bits, and the others what they gave.
func (p *Plan) proveIn(ctx context.Context, setting Setting) (taken []Call, err error) {
	calls, before := p.calls(setting), p.before[setting]
	// A call that the tree itself cannot compile may work with our kernel in it. If so, it has to be right.
	calls = slices.DeleteFunc(calls, func(c Call) bool { return before[c.open()].Refusal != nil && !c.sure })
	var added []bench.Op
	for _, name := range slices.Sorted(maps.Keys(p.added)) {
		if setting.Mode == Usual && builtFor(name, setting.Chip) {
			added = append(added, bench.Op{Include: path.Base(name)})
		}
	}
	after, err := p.compileCalls(ctx, setting, p.Overlay(), calls, added...)
	if err != nil {
		return nil, err
	}
	for op, k := range after {
		if k.Refusal != nil && (before[op] == nil || before[op].Refusal == nil) {
			return nil, fmt.Errorf("on %v, %s would no longer compile: %w", setting, cmp.Or(op.Call, op.Include), k.Refusal)
		}
	}
	for _, c := range calls {
		theirs, ours, scalars := before[c.open()], after[c.open()], c.scalarSets()[0]
		anothers := slices.ContainsFunc(calls, func(other Call) bool { return other.of != c.of && other.may && other.site == c.site })
		var fault error
		switch {
		case ours.Refusal != nil:
		case c.may:
			if fault = ours.Replaces(theirs, c.Routine(), scalars); fault == nil {
				taken = append(taken, c)
			} else if !c.sure && c.sameResults(ours, theirs) {
				fault = nil
			}
		case !anothers && !c.sameResults(ours, theirs):
			fault = errors.New("it stays tt-metal's, and yet gives other results")
		}
		if fault != nil {
			err = errors.Join(err, kernelError(c.of.decl, "on %v, %s fails: %v", setting, ours.Call, fault))
		}
	}
	return taken, err
}
