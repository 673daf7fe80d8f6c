package compile

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass"
)

// A built kernel is its IR for one chip, in every format and variant, and what its init sets for each.
type built struct {
	kernel       *dsl.Kernel
	options      Options
	programs     []*ir.Program
	programmable map[*ir.Program][]asm.Held
}

// bodies lets one kernel body run at a time: authors' code need not be safe to run concurrently.
var bodies sync.Mutex

func build(k *dsl.Kernel, t dsl.Target, o Options) (*built, error) {
	b := &built{kernel: k, options: o, programmable: map[*ir.Program][]asm.Held{}}
	for _, t.Dst = range k.Signature().Formats() {
		bodies.Lock()
		programs, err := k.BuildAll(t)
		bodies.Unlock()
		if err != nil {
			return nil, err
		}
		for _, program := range programs {
			naming.Apply(program, o.Sources)
		}
		b.programs = append(b.programs, programs...)
	}
	for _, program := range b.programs {
		if _, planned := b.programmable[program]; !planned {
			if err := b.planInit(b.sharingInit(program)); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// sharingInit returns the programs that must make do with one set of constants, because
// the init's template parameters, or the call's, cannot tell them apart.
func (b *built) sharingInit(first *ir.Program) []*ir.Program {
	k := b.kernel
	toldApart := func(p, q *ir.Program) bool {
		return p.Dst.Width() != q.Dst.Width() && k.Init.Takes(dsl.FP32Dst) && k.Entry.Takes(dsl.FP32Dst) ||
			slices.ContainsFunc(p.Variant.Params(), func(param string) bool {
				value, _ := p.Variant.Get(param)
				return k.Init.Takes(dsl.Flag(param)) && !q.Variant.Agrees(ir.Variant("").With(param, value))
			})
	}
	group := []*ir.Program{first}
	for i := 0; i < len(group); i++ {
		for _, other := range b.programs {
			if !slices.Contains(group, other) && !toldApart(group[i], other) {
				group = append(group, other)
			}
		}
	}
	return group
}

// planInit gives the registers that all the programs may use to the init's arguments, and then to constants.
func (b *built) planInit(served []*ir.Program) error {
	k, first, allowed := b.kernel, served[0], dsl.Programmable
	for _, program := range served {
		allowed &= k.Allowed(program.Chip, program.Dst)
	}
	var held []asm.Held
	free := allowed.Registers()
	for reg := range free.All() {
		if len(held) < first.InitScalars {
			held, free = append(held, asm.Held{Reg: reg, IsArgument: true, Scalar: first.CallScalars() + len(held)}), free&^reg.Set()
		}
	}
	if len(held) < first.InitScalars {
		return ir.Errorf(k.Pos, "kernel %s: its init has %d arguments to keep, but may set only %d of L12 to L14 on %s, %s: see MayUse",
			k.Name, first.InitScalars, len(held), first.Chip, first.Dst)
	}
	var lowered []*pass.Attempt
	for _, program := range served {
		for _, body := range program.Bodies {
			r := &asm.Routine{Program: program, Dialect: b.options.Dialect}
			a := runThrough("lower", pass.NewAttempt(r, body, pass.Style{Rows: 1, Setup: true}))
			if lowered = append(lowered, a); a.Err != nil {
				return a.Err
			}
		}
	}
	for _, constant := range pass.ChooseProgrammable(free, lowered) {
		constant.Label = labelOf(constant.Bits, served)
		held = append(held, constant)
	}
	for _, program := range served {
		b.programmable[program] = held
	}
	return nil
}

func labelOf(bits uint32, programs []*ir.Program) string {
	for _, program := range programs {
		for _, body := range program.Bodies {
			if at := slices.IndexFunc(body.Values, func(v *ir.Value) bool { return v.IsConst(bits) }); at >= 0 {
				return body.Values[at].Definition()
			}
		}
	}
	return ir.FormatBits(bits, ir.Float) // a pass made it
}

// routines says what is wanted of the entry point or of a function, in each format and variant that it has.
func (b *built) routines(f *dsl.Function) (routines []*Routine) {
	for _, program := range b.programs {
		if f == nil || f.Dst.Admits(program.Dst) && program.Variant.AllFalse() {
			routines = append(routines, b.routine(f, program))
		}
	}
	return routines
}

func (b *built) routine(f *dsl.Function, program *ir.Program) *Routine {
	r := &asm.Routine{Program: program, Dialect: b.options.Dialect, Function: f != nil}
	if f == nil {
		r.Budget, r.MayReplay = b.kernel.Contract.Registers, b.kernel.Allowed(program.Chip, program.Dst)&dsl.Replay != 0
		r.HeldBack = fmt.Sprintf("Contract.Registers is %d", r.Budget)
	} else {
		r.Budget, r.HeldBack = arch.Registers-f.Room, fmt.Sprintf("the Room of %s leaves %d to its caller", f.Name, f.Room)
	}
	if f == nil || !f.NoInit {
		r.Programmable = b.programmable[program]
	}
	return &Routine{Routine: r, Kernel: b.kernel, Symbol: f, options: b.options}
}
