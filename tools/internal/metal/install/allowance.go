package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// fit holds each kernel to the rule on shared state: a replacement works wherever the code that it replaces worked.
// The headers that are replaced whole come first, since some other ops run their inits.
func (p *Plan) fit(ctx context.Context) error {
	if p.request.Compiler != nil {
		p.progress("running the tree's own ops")
	}
	overlay, err := p.Originals()
	if err == nil {
		p.before, err = p.observeAll(ctx, overlay, func(Call) bool { return true })
	}
	if err == nil {
		err = p.narrowAll(func(o *op) bool { return o.header.placement == whole })
	}
	if err == nil {
		err = p.observeReplacedInits(ctx)
	}
	if err == nil {
		err = p.narrowAll(func(o *op) bool { return o.header.placement != whole })
	}
	return err
}

// Originals is the overlay that gives the tree as it was before any install.
func (p *Plan) Originals() (map[string]string, error) {
	overlay, err := p.tree.originals(p.tree.installed())
	api, apiErr := p.tree.originals(p.editedAPI)
	maps.Copy(overlay, api)
	return overlay, errors.Join(err, apiErr)
}

// withoutRedirects is the overlay that gives the tree as it will be, but with the compute API as it was.
func (p *Plan) withoutRedirects() (map[string]string, error) {
	restored := slices.Clone(p.editedAPI)
	for _, h := range p.headers() {
		if p.isStale(h) {
			restored = append(restored, h.path)
		}
	}
	overlay, err := p.tree.originals(restored)
	for _, h := range p.headers() {
		if h.placement == whole {
			overlay[h.path] = string(h.text)
		}
	}
	return overlay, err
}

// observeReplacedInits learns the constants of the ops whose init is now one of ours, as rpow's is pow's.
func (p *Plan) observeReplacedInits(ctx context.Context) error {
	replaced := p.tree.installed()
	for _, h := range p.headers() {
		if h.placement == whole {
			replaced = append(replaced, h.path)
		}
	}
	texts, err := p.tree.originals(replaced)
	overlay, overlayErr := p.withoutRedirects()
	if err := errors.Join(err, overlayErr); err != nil {
		return err
	}
	defined := map[string][]int{}
	for _, text := range texts {
		maps.Copy(defined, cpp.Scan(text, nil).Definitions)
	}
	seen, err := p.observeAll(ctx, overlay, func(c Call) bool {
		isReplaced := func(t cpp.Token) bool { return defined[t.Text] != nil }
		return !c.of.keepsConstants() && c.init != nil && slices.ContainsFunc(c.init.Body, isReplaced)
	})
	for key, now := range seen {
		p.before[key].afterInit = now.afterInit
	}
	return err
}

// keepsConstants says that the kernel's constants stay in place between calls, as its init has replaced the tree's.
func (o *op) keepsConstants() bool {
	return o.header.placement == whole || o.kernel.Decl.Signature().InitScalars > 0
}

// allowance says what a kernel may overwrite in one format, and gives the values that it must then put back.
func (p *Plan) allowance(o *op, dst arch.Format) (allowed dsl.Shared, putBack map[arch.Reg]uint32) {
	allowed = o.kernel.Decl.Allowed(o.kernel.Chip, dst)
	var seen []*observation
	for _, setting := range settingsFor(o.kernel.Chip, dst) {
		for _, c := range o.calls(setting) {
			if theirs := p.before[c.key(setting)]; theirs != nil && theirs.refusal == nil {
				seen = append(seen, theirs)
			}
		}
	}
	for _, theirs := range seen {
		allowed &= dsl.Shared(theirs.init.Effects().Writes.Registers&bench.Programmable) | dsl.Replay
		if theirs.call.Effects().Writes.Replay == 0 {
			allowed &^= dsl.Replay
		}
	}
	if o.keepsConstants() {
		return allowed, nil
	}
	if seen == nil {
		return 0, nil
	}
	// Only a register that their call reads is sure to hold what their init put there.
	putBack = map[arch.Reg]uint32{}
	for reg := range allowed.Registers().All() {
		putBack[reg] = seen[0].afterInit[reg]
		for _, theirs := range seen {
			if value, set := theirs.afterInit[reg]; !set || value != putBack[reg] || !theirs.call.Effects().Reads.Registers.Has(reg) {
				allowed &^= dsl.Shared(reg.Set())
			}
		}
	}
	return allowed, putBack
}

func (p *Plan) narrowAll(wanted func(*op) bool) (err error) {
	for _, h := range p.headers() {
		for _, o := range h.ops {
			if wanted(o) {
				err = errors.Join(err, p.narrow(o))
			}
		}
	}
	return err
}

// narrow compiles a kernel again if it overwrites more than it may.
func (p *Plan) narrow(o *op) error {
	decl, excess := *o.kernel.Decl, false
	decl.MayUse, o.borrowed = nil, map[arch.Format]map[arch.Reg]uint32{}
	for _, dst := range decl.Signature().Formats() {
		allowed, putBack := p.allowance(o, dst)
		o.borrowed[dst] = putBack
		decl.MayUse = append(decl.MayUse, dsl.Allowance{Dst: dst, WormholeB0: allowed, Blackhole: allowed})
		excess = excess || overwrites(o.kernel, dst)&^allowed != 0
	}
	if !excess {
		return nil
	}
	narrowed, err := compile.All([]*dsl.Kernel{&decl}, []*arch.Chip{o.kernel.Chip}, p.request.Options)
	if err != nil {
		return errors.Join(fmt.Errorf("kernel %s must leave alone the shared state that %s does, and then no longer compiles", decl.Name, o.theirs.Name), err)
	}
	o.header.kernels[slices.Index(o.header.kernels, o.kernel)], o.kernel = narrowed[0], narrowed[0]
	return o.header.emit()
}

// entries lists the routines of the entry point.
func entries(k *compile.Kernel, dst arch.Format) []*compile.Routine {
	return slices.DeleteFunc(slices.Clone(k.Routines), func(r *compile.Routine) bool { return r.Symbol != nil || !dst.Admits(r.Program.Dst) })
}

// setsUp reports whether the kernel's init does anything that a call needs.
func setsUp(k *compile.Kernel, dst arch.Format) bool { return overwrites(k, dst).Registers() != 0 }

// overwrites says what shared state the kernel's entry point overwrites.
func overwrites(k *compile.Kernel, dst arch.Format) (used dsl.Shared) {
	for _, r := range entries(k, dst) {
		for _, held := range r.Programmable {
			used |= dsl.Shared(held.Reg.Set())
		}
		leftToCompiler := r.MayReplay && r.Dialect == compile.SFPI
		if leftToCompiler || slices.ContainsFunc(r.Bodies, func(body *asm.Body) bool { return body.Replayed() > 0 }) {
			used |= dsl.Replay
		}
	}
	return used
}
