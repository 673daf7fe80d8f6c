package install

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A share is the state that a kernel may use in one format.
type share struct {
	// offered is the constants that tt-metal's init sets and its call reads, and the replay buffer if its source records there.
	offered dsl.Shared
	// borrowers names, for some of those constants, code that stays tt-metal's and can use the same value.
	borrowers map[arch.Reg]string
}

func (s share) owned() dsl.Shared {
	for reg := range s.borrowers {
		s.offered &^= dsl.Shared(reg.Set())
	}
	return s.offered
}

// within is what two calls both allow. The zero share is that of no call.
func (s share) within(earlier share) share {
	if earlier.borrowers != nil {
		s.offered &= earlier.offered
		maps.Copy(s.borrowers, earlier.borrowers)
	}
	return s
}

func (s share) lend(regs arch.RegSet, borrower string) {
	for reg := range (regs & s.offered.Registers()).All() {
		if borrower != "" && s.borrowers[reg] == "" {
			s.borrowers[reg] = borrower
		}
	}
}

// A habit is what one of the tree's ops does with the constant registers.
type habit struct {
	sets  map[arch.Reg]uint32
	reads arch.RegSet
}

// habitOf returns the zero habit for an op that cannot be run.
func habitOf(k *bench.Kernel, args bench.Args) (h habit) {
	h.sets, _ = k.Constants(args)
	if stream, err := k.Stream(args); err == nil {
		h.reads = stream.Call.Effects().Reads.Registers & bench.Programmable
	}
	return h
}

// borrows returns the registers in which an op finds its own constants after another's init. It is none if that init breaks the op anyway.
func (h habit) borrows(from habit) (same arch.RegSet) {
	for reg := range h.reads.All() {
		value, set := from.sets[reg]
		if own, known := h.sets[reg]; set && known && value != own {
			return 0
		} else if set && known {
			same |= reg.Set()
		}
	}
	return same
}

// shareIn works out what each op may use in one setting. Every other op counts as tt-metal's, even if it
// is being replaced too, so that what a kernel gets does not depend on which others are installed.
func (p *Plan) shareIn(ctx context.Context, setting Setting, before map[bench.Op]*bench.Kernel) (map[*op]share, error) {
	calls, shares, habits := p.Calls(setting), map[*op]share{}, map[bench.Op]habit{}
	recording, err := p.recording(ctx, setting, calls)
	for _, c := range calls {
		theirs := before[c.open()]
		if theirs.Refusal != nil {
			continue
		}
		h := habitOf(theirs, bench.ArgsFor(bench.PlainScalars(c.of.decl.Signature())...))
		var offered dsl.Shared
		for reg := range h.sets {
			offered |= dsl.Shared(reg.Set() & h.reads)
		}
		if habits[c.open()] = h; recording[c.open()] {
			offered |= dsl.Replay
		}
		if shares[c.of] = (share{offered, map[arch.Reg]string{}}).within(shares[c.of]); offered.Registers() != 0 {
			shares[c.of].lend(bench.Programmable, c.of.borrowerInSource())
		}
	}
	calls = slices.DeleteFunc(calls, func(c Call) bool { return shares[c.of].owned().Registers() == 0 })
	if err != nil || len(calls) == 0 {
		return shares, err
	}
	neighbours, err := p.neighbours(ctx, setting, habits)
	for _, c := range calls {
		for _, n := range neighbours {
			if !slices.ContainsFunc(calls, func(ours Call) bool {
				return ours.of == c.of && ours.sure && ours.site == n.site && ours.op(nil, nil) == n.op(nil, nil)
			}) {
				shares[c.of].lend(n.borrows(habits[c.open()])|habits[c.open()].borrows(n.habit), n.wrapper.Name)
			}
		}
	}
	return shares, err
}

var recordsInSource = regexp.MustCompile(`(?i)replay|record`)

// recording finds the calls whose own source records into the replay buffer. Most of what
// tt-metal replays is the compiler's doing, and unlike us it keeps clear of a neighbour's slots.
func (p *Plan) recording(ctx context.Context, setting Setting, calls []Call) (map[bench.Op]bool, error) {
	var ops []bench.Op
	for _, c := range calls {
		if recordsInSource.MatchString(c.of.source.String()) {
			ops = append(ops, c.open())
		}
	}
	build, records := p.build(setting, p.tree.originals()), map[bench.Op]bool{}
	build.NoAutomaticReplay = true
	kernels, err := build.CompileEach(ctx, ops...)
	for i, k := range kernels {
		stream, err := k.Stream(bench.ArgsFor())
		records[ops[i]] = err == nil && stream.Call.Effects().Writes.Replay != 0
	}
	return records, err
}

var forIntegers = regexp.MustCompile(`_int|bitwise|shift`)

// everyUse has each wrapper of the compute API in each of its modes. One with many modes, not all of which go together, gets its first.
func (p *Plan) everyUse(setting Setting) (all []use) {
	const mostModes = 4
	for _, s := range p.sites[setting.Chip] {
		number := ir.Real
		if forIntegers.MatchString(s.wrapper.Name) {
			number = ir.Int32
		}
		uses := s.uses(setting.values(), number, nil)
		if len(uses) > mostModes {
			uses = uses[:1]
		}
		if setting.runs(s) && !strings.Contains(s.file, "/experimental/") {
			all = append(all, uses...)
		}
	}
	return all
}

type neighbour struct {
	use
	habit
}

// neighbours finds the ops of the compute API whose inits set any of the same constants. Only their calls are compiled.
func (p *Plan) neighbours(ctx context.Context, setting Setting, ours map[bench.Op]habit) (near []neighbour, err error) {
	build := p.build(setting, p.tree.originals())
	for _, u := range p.everyUse(setting) {
		near = append(near, neighbour{use: u})
	}
	shares := func(n neighbour) bool {
		for _, h := range ours {
			for reg, value := range n.sets {
				if own, set := h.sets[reg]; set && own == value {
					return true
				}
			}
		}
		return false
	}
	for _, withCalls := range []bool{false, true} {
		ops := make([]bench.Op, len(near))
		for i, n := range near {
			if ops[i] = n.op(nil, nil); !withCalls {
				ops[i].Call = ""
			}
		}
		kernels, err := build.CompileEach(ctx, ops...)
		if err != nil {
			return nil, err
		}
		for i, k := range kernels {
			near[i].habit = habitOf(k, bench.ArgsFor())
		}
		near = slices.DeleteFunc(near, func(n neighbour) bool { return !shares(n) })
	}
	return near, nil
}

var readsConstant = regexp.MustCompile(`Prgm\d|LREG1[234]`)

// borrowerInSource names code that can use an op's constants without being an op of the compute API, or returns "".
// It is a file that calls the op's init for some other purpose, or one of the helpers that read those constants.
func (t *tree) borrowerInSource(o *op) string {
	if o.init == nil {
		return "the op whose init it shares"
	}
	shared := []*cpp.Function{o.init}
	for _, f := range o.source.Functions { // C++ defines a helper before its callers
		callsReader := slices.ContainsFunc(shared[1:], func(reader *cpp.Function) bool { return f.Body.Calls(reader) })
		if f != o.theirs && f != o.init && (callsReader || readsConstant.MatchString(f.Body.String())) {
			shared = append(shared, f)
		}
	}
	for _, f := range shared {
		for _, file := range t.mentioning(o.chip, f.Name, func(file string) bool {
			wraps := inAPI(file) || strings.HasPrefix(path.Base(file), "llk_math_")
			return file != o.file && !strings.Contains(file, "/tests/") && (f != o.init || !wraps)
		}) {
			if code := t.scan(o.chip, file); f == o.init && code.Has(f.Name) && !code.Has(o.theirs.Name) || f != o.init && code.Calls(f) {
				return file
			}
		}
	}
	if _, onArguments := o.tests(o.theirs); onArguments != nil || o.unless != nil || o.decl.Replaces.NotFP16 {
		return "the calls that stay tt-metal's"
	}
	return ""
}
