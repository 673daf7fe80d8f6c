package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Trial is one init, and then as many calls as the operands need, but at least two.
// Before each call, other kernels overwrite all that the rule does not let it rely on.
type Trial struct {
	Signature ir.Signature
	Layout    Layout
	Rule      Rule
	Operands  [][]uint32 // a word for each input; they repeat if they are too few
	Scalars   []uint32
	// Want has the right results. If it is nil, an input that repeats must give what it gave at first.
	Want []uint32
	// Dst is the format of the modelled Dst, if it is not the one that the kernel was built for.
	Dst arch.Format
}

// Args returns what the init and the calls are passed.
func (t Trial) Args() Args {
	args := ArgsFor(t.Scalars...)
	for operand, tile := range t.Layout.In {
		if args.In[operand] = uint32(tile); tile == NoTile {
			args.Params[len(t.Scalars)] = t.Operands[operand][0]
		}
	}
	args.Out = uint32(t.Layout.Out)
	return args
}

// An Outcome is what a trial found. The calls stop at the first wrong result.
type Outcome struct {
	Stream
	Results  []uint32 // by input, for a trial with no Want
	Compared int      // how many results were right
	Stored   int      // how many of its rows the call stored, from the first on
	State    string   // the first breach of the rule, as in "the call changes L13"
	Wrong    *Mismatch
}

// A Mismatch is a wrong result.
type Mismatch struct {
	Input, Call, Row int // counted from 0
	Got, Want        uint32
}

// Try makes a trial. The error is for code that cannot be run.
func (k *Kernel) Try(t Trial) (o Outcome, err error) {
	if o.Stream, err = k.Stream(t.Args()); err != nil {
		return o, err
	}
	r := k.newRig(t)
	under := func(reads, writes Shared, step Step, stores []int, counter int) error {
		fault, err := r.runUnder(reads, writes, step)
		if fault = cmp.Or(r.strayed(stores), fault); fault == "" && !k.wrapped && !t.Rule.AnyCounters {
			fault = r.miscounted(counter, r.counter)
		}
		if o.State == "" && fault != "" {
			o.State = "the " + step.Part + " " + fault
		}
		return err
	}
	if t.Rule.Resets {
		r.SetCounter(6, 4) // anywhere but the start
	}
	if err := under(Shared{}, t.Rule.Init, o.Init, nil, 0); err != nil {
		return o, err
	}
	kept := t.Rule.Reads.With(Shared{Registers: o.Init.Effects().Writes.Registers & t.Rule.Init.Registers & Programmable})
	for call := 0; call < r.calls() && o.Wrong == nil; call++ {
		if err := k.meetNeighbours(r.Machine, kept); err != nil {
			return o, err
		}
		r.prepare(call)
		if err := under(kept, t.Rule.Call, o.Call, r.addresses(append([]int{t.Layout.Out}, t.Layout.Kept...)...), r.address(0, r.rows)); err != nil {
			return o, err
		}
		r.compare(call, &o)
	}
	return o, nil
}

// Ready returns a machine that has run an init, and holds the operands of a trial's first call.
func (k *Kernel) Ready(t Trial, init Step) (*Machine, error) {
	r := k.newRig(t)
	err := r.Run(init)
	r.prepare(0)
	return r.Machine, err
}

// ThrottledMatmul has as its init that of a throttled matmul, which rewrites address modes 0 to 6
// and part of the replay buffer. Fused kernels run it between an op's init and its calls.
var ThrottledMatmul = Op{Include: "api/compute/matmul.h", Init: "matmul_init(0, 1)", matrixUnit: true}

// matmuls holds a func() (Step, error) for each compiler, tree and chip.
var matmuls sync.Map

// meetNeighbours puts junk in all shared state but what is kept, and runs a matmul's init unless the op need not survive one.
func (k *Kernel) meetNeighbours(m *Machine, kept Shared) error {
	m.Scramble(Everything.Without(kept))
	if kept.AddrModes&^KeepMode != 0 || kept.Replay != 0 {
		return nil
	}
	once, _ := matmuls.LoadOrStore([3]string{k.tools.Compiler.Dir, k.tools.Tree.Root, k.Chip.Name}, sync.OnceValues(func() (Step, error) {
		compiled, err := Build{Tools: k.tools, Chip: k.Chip, Dst: arch.FP32}.Compile(context.Background(), ThrottledMatmul)
		if err != nil {
			return Step{}, fmt.Errorf("compiling a matmul's init with the compute API of %s: %w", k.tools.Tree, err)
		}
		return new(Thread).issue(compiled[0], "init", Args{})
	}))
	init, err := once.(func() (Step, error))()
	return cmp.Or(err, m.Run(init))
}

// compare checks what one call has stored.
func (r *rig) compare(call int, o *Outcome) {
	got, want, l := r.stored(r.Layout.Out), r.Want, r.Layout
	interp.FromRow(r.Signature.Result, got)
	if want == nil {
		o.Results = append(o.Results, got[:min(len(got), len(r.Operands[0])-len(o.Results))]...)
		want = o.Results
	}
	written := r.Written()
	for o.Stored < r.rows && slices.Contains(written, r.address(l.Out, o.Stored)) {
		o.Stored++
	}
	input := r.input(call, 0, 0)
	for at, word := range got {
		if l.Masks != nil && !r.selected(at) {
			if was := flushed(r.before[l.In[0]][at]); word != was && o.State == "" {
				o.State = fmt.Sprintf("a lane that the caller had disabled holds %s, not %s", ulp.Bits(word), ulp.Bits(was))
			}
		} else if word != want[input] && (o.Wrong == nil || !ordinary(o.Wrong.Want) && ordinary(want[input])) {
			o.Wrong = &Mismatch{input, call, at / r.width, word, want[input]}
		}
		if input++; input == len(r.Operands[0]) {
			input = 0
		}
	}
	if o.Wrong == nil {
		o.Compared += len(got)
	}
	for _, tile := range l.Kept {
		if o.State != "" || slices.EqualFunc(r.stored(tile), r.before[tile], func(now, was uint32) bool { return now == flushed(was) }) {
			continue
		}
		o.State = "the function changes a value that its caller keeps live"
		if operand := slices.Index(l.In, tile); operand >= 0 {
			o.State = fmt.Sprint("the function changes its argument number ", operand+1)
		}
	}
}

// ordinary picks the results that come from a kernel's main path, where a mismatch is easiest to follow.
func ordinary(bits uint32) bool {
	size := math.Abs(ulp.Bits(bits).Float())
	return size > 0x1p-8 && size < 0x1p8 && size != 1
}
