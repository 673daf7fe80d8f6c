package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// An observation is a call of the compute API, compiled, with the instructions that it issues.
type observation struct {
	*bench.Kernel
	refusal    error // why it has no instructions: it does not compile, or its scalar code fails
	init, call bench.Step
	afterInit  map[arch.Reg]uint32
	results    []uint32
}

// A callKey finds a call again after its kernel has been compiled anew.
type callKey struct {
	Setting
	bench.Op
}

func (c Call) key(setting Setting) callKey {
	var scalars []string
	for _, word := range c.scalars() {
		scalars = append(scalars, fmt.Sprintf("%#xu", word))
	}
	return callKey{setting, c.Op(scalars...)}
}

// scalars makes up a word for each scalar, which bf16 can hold.
func (c Call) scalars() (words []uint32) {
	for i, number := range c.Routine.Program.Scalars {
		value := float64(3 + i)
		if number == ir.Real {
			value = 1.25 + float64(i)/2
		}
		words = append(words, ulp.Word(number, value))
	}
	return words
}

func (c Call) observe(k *bench.Kernel) *observation {
	signature, args := c.Routine.Program.Signature, bench.ArgsFor(c.scalars()...)
	stream, err := k.Stream(args)
	o := &observation{Kernel: k, refusal: err, init: stream.Init, call: stream.Call}
	o.afterInit, _ = k.Constants(args)
	if results, err := k.Results(signature, bench.MadeUp(signature, k.Dst, bench.TileRows*arch.Lanes), c.scalars()); err == nil {
		o.results = results
	}
	return o
}

func (p *Plan) settings() (all []Setting) {
	for _, chip := range p.tree.Chips() {
		for _, dst := range arch.Formats {
			if p.chips[chip.Name].headers != nil {
				all = append(all, settingsFor(chip, dst)...)
			}
		}
	}
	return all
}

func settingsFor(chip *arch.Chip, dst arch.Format) []Setting {
	return []Setting{{Chip: chip, Dst: dst}, {Chip: chip, Dst: dst, Approximate: true}, {Chip: chip, Dst: dst, Pack: true}}
}

// inEachSetting does some work for all the settings at once. It returns the first setting's error.
func (p *Plan) inEachSetting(work func(Setting) error) error {
	var group sync.WaitGroup
	settings := p.settings()
	errs := make([]error, len(settings))
	for i, setting := range settings {
		group.Go(func() { errs[i] = work(setting) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (p *Plan) build(setting Setting, overlay map[string]string) bench.Build {
	tools := &metal.Toolchain{Compiler: p.request.Compiler, Tree: p.tree.Tree}
	return bench.Build{Tools: tools, Chip: setting.Chip, Dst: setting.Dst, Approximate: setting.Approximate, Pack: setting.Pack, Together: true, Overlay: overlay}
}

// observeAll runs some calls as a tree has them, with constant scalars as in ttnn. Without a compiler it sees nothing.
func (p *Plan) observeAll(ctx context.Context, overlay map[string]string, wanted func(Call) bool) (map[callKey]*observation, error) {
	var mutex sync.Mutex
	all := map[callKey]*observation{}
	return all, p.inEachSetting(func(setting Setting) error {
		calls := slices.DeleteFunc(p.Calls(setting), func(c Call) bool { return !wanted(c) })
		if len(calls) == 0 || p.request.Compiler == nil {
			return nil
		}
		ops := make([]bench.Op, len(calls))
		for i, c := range calls {
			ops[i] = c.key(setting).Op
		}
		kernels, err := p.build(setting, overlay).CompileEach(ctx, ops...)
		if err != nil {
			return err
		}
		for i, c := range calls {
			seen := c.observe(kernels[i])
			mutex.Lock()
			all[c.key(setting)] = seen
			mutex.Unlock()
		}
		return nil
	})
}
