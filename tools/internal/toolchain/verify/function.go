package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// The tiles that the callers of a vFloat function use.
const (
	tileX = iota
	tileY
	tileOut
	tileMask
	tileInnerMask
	tileLive // and up
)

func dstReg(tile int) string {
	return fmt.Sprintf("sfpi::dst_reg[%d]", tile*arch.TileStride/arch.RowStride)
}

// A caller writes the C++ around a vFloat function.
type caller struct {
	function string   // with its template argument
	args     []int    // their tiles
	scalar   []string // the run-time scalar, if it takes one
	init     string
}

// call spells the call. Value vN always comes from tile N.
func (c caller) call(extra ...string) string {
	var args []string
	for _, tile := range c.args {
		args = append(args, fmt.Sprint("v", tile))
	}
	return c.function + "(" + strings.Join(slices.Concat(args, c.scalar, extra), ", ") + ")"
}

// loop loads the arguments and the live tiles for each row, runs the statement, and then stores the kept tiles back.
func (c caller) loop(statement string, kept []int) string {
	var code strings.Builder
	code.WriteString("#pragma GCC unroll 0\nfor (int row = 0; row < ITERATIONS; row++) {\n")
	for _, tile := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.args, kept)))) {
		fmt.Fprintf(&code, "sfpi::vFloat v%d = %s;\n", tile, dstReg(tile))
	}
	code.WriteString(statement + "\n")
	for _, tile := range kept {
		fmt.Fprintf(&code, "%s = v%d;\n", dstReg(tile), tile)
	}
	return code.String() + "sfpi::dst_reg++;\n}"
}

// unrolled is the loop of tt-metal's rpow: in place, with any first argument held in a register across the rows.
func (c caller) unrolled() string {
	before, args := "", strings.Join(append([]string{dstReg(0)}, c.scalar...), ", ")
	if len(c.args) == 2 {
		before, args = "float bits;\n__builtin_memcpy(&bits, &param, 4);\nsfpi::vFloat base = bits;\n", "base, "+args
	}
	return fmt.Sprintf("%s#pragma GCC unroll 8\nfor (int row = 0; row < ITERATIONS; row++) {\n%s = %s(%s);\nsfpi::dst_reg++;\n}",
		before, dstReg(0), c.function, args)
}

// functionTrials lists the calls of a vFloat function. The first is an unrolled loop, which is also priced.
// The others run on an fp32 Dst whatever the function is told, to pass it any argument and to see every bit of its result.
func (s *symbol) functionTrials(options Options) []trial {
	f, shape := s.function, s.kernel.Shape()
	c, plain := caller{function: f.Name, args: []int{tileX}}, layout{x: tileX, y: noTile, out: tileOut}
	if shape == ulp.Binary {
		c.args, plain.y = []int{tileX, tileY}, tileY
	}
	if len(s.program.Scalars) > 0 {
		c.scalar = probe.Arguments(shape)
	}
	if f.Dst == 0 {
		c.function += "<is_fp32_dest_acc_en>"
	}
	if !f.NoInit {
		c.init = wrapped(s.kernel.Init)
	}
	call := func(code string) probe.Call {
		return probe.Call{Init: c.init, Call: code, Dst: s.program.Dst, Rows: arch.RowsPerCall}
	}
	trials := []trial{{"an unrolled loop", call(c.unrolled()), s.program.Dst, s.unrolledRuns(options), nil}}

	o, evaluator := newOperands(s.program, arch.FP32, options.Seed), evaluatorFor(s.program, arch.FP32)
	large, small := s.batches(evaluator, o, options.Samples)
	add := func(name, statement string, kept, masks []int, batches []*batch) {
		l := plain
		l.kept, l.masks = kept, masks
		trials = append(trials, trial{name, call(c.loop(statement, kept)), arch.FP32, runsOf(l, batches), nil})
	}
	out := dstReg(tileOut)
	store, otherwise := out+" = "+c.call()+";", fmt.Sprintf("v_else { %s = v%d; } v_endif;", out, tileX)
	test := func(tile int) string { return fmt.Sprintf("v_if (sfpi::vFloat(%s) < 0.0f)", dstReg(tile)) }
	crowd := slices.Clone(c.args)
	for i := range f.Room {
		crowd = append(crowd, tileLive+i)
	}

	underIf := func(batches []*batch) {
		add("a call under v_if", fmt.Sprintf("%s { %s } %s", test(tileMask), store, otherwise), crowd, []int{tileMask}, batches)
	}
	if options.Brief {
		underIf(large)
		return trials
	}
	add("a plain call", store, nil, nil, large)
	add(fmt.Sprintf("a call with its arguments and %d more values kept live", f.Room), store, crowd, nil, small)
	underIf(small)
	add("a call under two v_if", fmt.Sprintf("%s { %s { %s } %s } %[4]s", test(tileMask), test(tileInnerMask), store, otherwise),
		nil, []int{tileMask, tileInnerMask}, small)
	assign := fmt.Sprintf("%s { v%d = %s; } v_endif;\n%s = v%[2]d;", test(tileMask), tileX, c.call(), out)
	add("a call that replaces its argument under v_if", assign, nil, []int{tileMask}, small)
	again := fmt.Sprintf("v%d = %s;\n%s\n%s = v%[1]d;", tileX, c.call(), store, out)
	add("a second call while the first result is live", again, nil, nil, small)
	moved := fmt.Sprintf("%[1]s = v%[2]d;\nv%[2]d = %[1]s;\n%[3]s", "sfpi::l_reg[sfpi::LRegs::LReg7]", tileX, store)
	copying := call(strings.Replace(c.loop(moved, nil), "unroll 0", "unroll 8", 1))
	trials = append(trials, trial{"an unrolled loop that has to copy an argument", copying, arch.FP32, runsOf(plain, small), nil})
	if f.IgnoredArgs > 0 {
		ignored := slices.Repeat([]string{"0.25f"}, f.IgnoredArgs)
		ignored[0] = fmt.Sprint("v", tileX)
		add("a call with the ignored arguments", out+" = "+c.call(ignored...)+";", nil, nil, small)
	}
	return trials
}

// unrolledRuns gives a binary function full fp32 first arguments, whatever the format of Dst.
func (s *symbol) unrolledRuns(options Options) []run {
	dst := s.program.Dst
	o, evaluator := newOperands(s.program, dst, options.Seed), evaluatorFor(s.program, dst)
	if s.kernel.Shape() != ulp.Binary {
		large, _ := s.batches(evaluator, o, options.Samples)
		return runsOf(layout{y: noTile}, large)
	}
	var runs []run
	bases := newOperands(s.program, arch.FP32, options.Seed)
	for _, base := range slices.Concat(bases.ordinary(2, 0), bases.mixed(30)) {
		y := o.singles(0)
		runs = append(runs, run{layout{x: noTile}, newBatch(evaluator, base, slices.Repeat([]uint32{base}, len(y)), y)})
	}
	return runs
}
