package install

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// An observation is what an init and a call of the compute API did on the model of the chip.
type observation struct {
	refusal    error // why it has no instructions: it does not compile, or its scalar code fails
	unmodelled error // why the interpreter could not run them all
	init, call bench.Step
	// afterInit and afterCall hold L11 and the constants that the init sets, where all lanes are alike.
	afterInit, afterCall map[arch.Reg]uint32
	results              []uint32
	strayed              bool // it changed a tile that is not its result
}

// A callKey finds a call again after its kernel has been compiled anew.
type callKey struct {
	Setting
	bench.Op
}

func (c Call) key(setting Setting) callKey {
	var scalars []string
	for _, word := range c.inputs()[len(c.Routine.Program.Operands):] {
		scalars = append(scalars, fmt.Sprintf("%#xu", word[0]))
	}
	return callKey{setting, c.Op(scalars...)}
}

// The machine's width, and so the lanes of a tile.
const (
	width = 4 * arch.Lanes
	lanes = width * bench.TileRows
)

var specials = []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}

// tame says which lanes hold operands near 1, on which any op is well behaved.
func tame(lane int) bool { return lane%4 == 0 }

// inputs makes up a tile for each operand and a word for each scalar, the same every time.
func (c Call) inputs() (inputs [][]uint32) {
	program, random := c.Routine.Program, rand.New(rand.NewPCG(1, 1))
	for _, number := range program.Operands {
		words := make([]uint32, lanes)
		for lane := range words {
			values := [...]float64{1 + random.Float64(), 40*random.Float64() - 20, specials[random.IntN(len(specials))]}
			switch words[lane] = random.Uint32() >> (32 - number.Width()); {
			case number != ir.Real && tame(lane):
				words[lane] %= 32
			case number == ir.Real && lane%4 < len(values):
				words[lane] = math.Float32bits(float32(values[lane%4]))
			}
			if number == ir.Real {
				words[lane] &= program.Dst.Mask()
			}
		}
		inputs = append(inputs, words)
	}
	for i, number := range program.Scalars {
		value := float64(3 + i)
		if number == ir.Real {
			value = 1.25 + float64(i)/2
		}
		inputs = append(inputs, []uint32{ulp.Word(number, value)})
	}
	return inputs
}

// observe runs a compiled call, with its operands out of order and its result in a tile of its own.
func (c Call) observe(k *bench.Kernel) *observation {
	program, inputs, o := c.Routine.Program, c.inputs(), &observation{}
	args := bench.Args{In: [...]uint32{2, 0, 1}, Out: 3}
	for i, word := range inputs[len(program.Operands):] {
		args.Params[i] = word[0]
	}
	if program.InPlace() {
		args.Out = args.In[0]
	}
	stream, err := k.Stream(args)
	if err != nil {
		return &observation{refusal: err}
	}
	o.init, o.call = stream.Init, stream.Call
	m := bench.NewMachine(program.Chip, program.Dst, width)
	for i, number := range program.Operands {
		m.SetTile(int(args.In[i]), convert(inputs[i], number, interp.ToRow))
	}
	others := func() (words []uint32) {
		for tile := range uint32(5) {
			if tile != args.Out {
				words = append(words, m.Tile(int(tile))...)
			}
		}
		return words
	}
	untouched := others()
	if o.unmodelled = m.Run(o.init); o.unmodelled != nil {
		return o
	}
	o.afterInit = constants(m, o.init)
	if o.unmodelled = m.Run(o.call); o.unmodelled == nil {
		o.afterCall, o.strayed = constants(m, o.init), !slices.Equal(untouched, others())
		o.results = convert(m.Tile(int(args.Out)), program.Result, interp.FromRow)
	}
	return o
}

func convert(words []uint32, number ir.Number, change func(ir.Number, []uint32)) []uint32 {
	words = slices.Clone(words)
	change(number, words)
	return words
}

func constants(m *bench.Machine, init bench.Step) map[arch.Reg]uint32 {
	values := map[arch.Reg]uint32{}
	for reg := range (init.Effects().Writes.Registers&bench.Programmable | arch.RegMinusOne.Set()).All() {
		if lanes := m.Reg(reg); slices.Min(lanes) == slices.Max(lanes) {
			values[reg] = lanes[0]
		}
	}
	return values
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
		kernels, refusals, err := p.build(setting, overlay).CompileEach(ctx, ops...)
		if err != nil {
			return err
		}
		for i, c := range calls {
			seen := &observation{refusal: refusals[i]}
			if seen.refusal == nil {
				seen = c.observe(kernels[i])
			}
			mutex.Lock()
			all[c.key(setting)] = seen
			mutex.Unlock()
		}
		return nil
	})
}
