package metal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// fit holds each kernel to the rule on shared state: a replacement works wherever the code that it replaces worked.
// The headers that are replaced whole come first, since their inits are what some other ops borrow from.
func (p *Plan) fit(ctx context.Context) error {
	for _, wholeOnes := range []bool{true, false} {
		inTurn := func(h *header) bool { return (h.placement == whole) == wholeOnes }
		overlay, err := p.baseOverlay(!wholeOnes)
		if p.request.Compiler != nil && err == nil {
			if wholeOnes {
				p.progress("running the tree's own ops")
			}
			err = p.observeTheirs(ctx, overlay, func(c Call) bool { return inTurn(c.of.header) })
		}
		for _, h := range p.headers() {
			for _, o := range h.ops {
				if inTurn(h) && err == nil {
					err = p.narrow(o)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// baseOverlay is the tree without any redirect, and either with its own headers or with those that replace them whole.
func (p *Plan) baseOverlay(replaced bool) (overlay map[string]string, err error) {
	overlay = map[string]string{}
	original := func(name string) {
		text, readErr := p.tree.original(name)
		if err = errors.Join(err, readErr); text != nil {
			overlay[name] = string(text)
		}
	}
	for name := range p.api {
		if now, _ := p.tree.read(name); anyInsertion.Match(now) {
			original(name)
		}
	}
	for _, name := range p.tree.installed() {
		if !replaced {
			original(name)
		}
	}
	for _, h := range p.headers() {
		if p.isStale(h) {
			original(h.path)
		} else if replaced && h.placement == whole {
			overlay[h.path] = string(h.text)
		}
	}
	return overlay, err
}

// keepsConstants says that the kernel's constants stay in place between calls, as its init has replaced the tree's.
func (o *op) keepsConstants() bool {
	return o.header.placement == whole || o.kernel.Decl.Signature().InitScalars > 0
}

// allowance says what a kernel may overwrite in one format, and notes the values that it must then put back.
func (p *Plan) allowance(o *op, dst arch.Format) dsl.Shared {
	allowed, seen := o.kernel.Decl.Allowed(o.kernel.Chip, dst), false
	var values map[arch.Reg]uint32
	for _, setting := range settingsFor(o.kernel.Chip, dst) {
		for _, c := range o.calls(setting) {
			theirs := p.before[c.key(setting)]
			if theirs == nil || theirs.refusal != nil {
				continue
			}
			set, call := theirs.init.Effects().Writes.Registers&probe.Programmable, theirs.call.Effects()
			if !seen {
				seen, values = true, maps.Clone(theirs.afterInit)
			}
			maps.DeleteFunc(values, func(reg arch.Reg, value uint32) bool {
				return !(set & call.Reads.Registers).Has(reg) || theirs.afterInit[reg] != value
			})
			if allowed &= dsl.Shared(set) | dsl.Replay; call.Writes.Replay == 0 {
				allowed &^= dsl.Replay
			}
		}
	}
	if o.keepsConstants() {
		return allowed
	}
	if !seen {
		return 0
	}
	for reg := range allowed.Registers().All() {
		if _, known := values[reg]; !known {
			allowed &^= dsl.Shared(reg.Set())
		}
	}
	o.borrowed[dst] = values
	return allowed
}

// narrow compiles a kernel again if it overwrites more than it may.
func (p *Plan) narrow(o *op) error {
	decl, excess := *o.kernel.Decl, false
	decl.MayUse, o.borrowed = nil, map[arch.Format]map[arch.Reg]uint32{}
	for _, dst := range decl.Signature().Formats() {
		allowed := p.allowance(o, dst)
		decl.MayUse = append(decl.MayUse, dsl.Allowance{Dst: dst, WormholeB0: allowed, Blackhole: allowed})
		excess = excess || uses(o.kernel, dst)&^allowed != 0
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
