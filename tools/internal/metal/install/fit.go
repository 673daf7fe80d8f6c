package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// fit compiles each kernel for the shared state that it may use in every setting.
func (p *Plan) fit(ctx context.Context) error {
	found := map[Setting]map[*op]share{}
	if p.request.Compiler != nil {
		p.request.Progress("running the tree's own ops")
		err := each(p.settings(), func(setting Setting) error {
			before, err := p.compileCalls(ctx, setting, p.tree.originals(), p.calls(setting))
			if err != nil {
				return err
			}
			shares, err := p.shareIn(ctx, setting, before)
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.before[setting], found[setting] = before, shares
			return err
		})
		if err != nil {
			return err
		}
	}
	p.request.Progress("compiling the kernels")
	return each(p.ops, func(o *op) error {
		shares := map[arch.Format]share{}
		for _, setting := range p.settings() {
			if s, seen := found[setting][o]; seen {
				shares[setting.Dst] = s.within(shares[setting.Dst])
			}
		}
		return o.fit(shares, p.request.Options)
	})
}

// fit compiles the kernel for what it may use, and finds what each constant that it must leave alone would have saved.
func (o *op) fit(shares map[arch.Format]share, options compile.Options) (err error) {
	if o.kernel, err = o.compile(shares, share.owned, o.decl.Contract.Cycles, options); err != nil {
		return errors.Join(kernelError(o.decl, "it does not compile with the shared state that %s leaves it", o.theirs.Name), err)
	}
	if !slices.ContainsFunc(arch.Formats, func(dst arch.Format) bool { return len(shares[dst].borrowers) > 0 }) {
		return nil
	}
	// Both sides of the comparison do without the longer search that a cycle budget starts, which takes most of the time.
	without, errWithout := o.compile(shares, share.owned, nil, options)
	with, err := o.compile(shares, func(s share) dsl.Shared { return s.offered }, nil, options)
	err = cmp.Or(err, errWithout)
	for _, dst := range arch.Formats {
		if s := shares[dst]; s.owned() != s.offered && err == nil {
			lent := bench.Shared{Registers: (s.offered &^ s.owned()).Registers()}
			borrower := s.borrowers[slices.Min(slices.Collect(maps.Keys(s.borrowers)))]
			o.placed.Forgone = append(o.placed.Forgone, Forgone{dst.String(), lent.String(), borrower, max(0, slowest(without, dst)-slowest(with, dst))})
		}
	}
	return err
}

func (o *op) compile(shares map[arch.Format]share, part func(share) dsl.Shared, budgets []dsl.CycleBudget, options compile.Options) (*compile.Kernel, error) {
	decl := *o.decl
	decl.Functions, decl.MayUse = nil, nil
	decl.Contract.Cycles = slices.DeleteFunc(slices.Clone(budgets), func(b dsl.CycleBudget) bool { return b.Function != "" })
	// Our init can tell apart only what theirs can.
	decl.Init.Template = slices.DeleteFunc(slices.Clone(decl.Init.Template), func(p dsl.TemplateParam) bool {
		return p != dsl.KnownBF16 && (o.init == nil || o.init.Template.Index(o.templateArg(p, o.init)) < 0)
	})
	decl.Init.Optional, decl.Entry.Optional = false, false
	for _, dst := range arch.Formats {
		allowed := part(shares[dst])
		if o.decl.MayUse != nil {
			allowed &= o.decl.Allowed(o.chip, dst)
		}
		for _, other := range arch.Formats {
			if !decl.Init.Takes(dsl.FP32Dst) {
				allowed &= part(shares[other]) | dsl.Replay
			}
		}
		decl.MayUse = append(decl.MayUse, dsl.Allowance{Dst: dst, WormholeB0: allowed, Blackhole: allowed})
	}
	compiled, err := compile.All([]*dsl.Kernel{&decl}, []*arch.Chip{o.chip}, options)
	if err != nil {
		return nil, err
	}
	return compiled[0], nil
}

// slowest gives the vector cycles of a kernel's longest branch.
func slowest(k *compile.Kernel, dst arch.Format) (cycles float64) {
	for _, r := range k.Routines {
		for _, body := range r.Bodies {
			if r.Program.Dst == dst {
				cycles = max(cycles, r.Cost(body).Cycles)
			}
		}
	}
	return cycles
}

// Forgone is constant registers that a kernel does without, in one format.
type Forgone struct {
	Dst       string `json:"dst"`
	Registers string `json:"registers"`
	Borrower  string `json:"borrower"`
	// Cycles is what that costs, in vector cycles per row of the longest branch.
	Cycles float64 `json:"vector_cycles"`
}

func (f Forgone) String() string {
	return fmt.Sprintf("in %s it leaves %s to %s, which costs %.2f vector cycles", f.Dst, f.Registers, path.Base(f.Borrower), f.Cycles)
}
