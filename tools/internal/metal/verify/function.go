package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// The tiles that the callers of a vFloat function use, after those of its arguments.
const (
	tileOut = ir.MaxOperands + iota
	tileMask
	tileInnerMask
	tileLive // and up
)

func dstReg(tile int) string {
	return fmt.Sprintf("sfpi::dst_reg[%d]", tile*arch.TileStride/arch.RowStride)
}

// A source writes the C++ around a vFloat function.
type source struct {
	function string // with its template argument
	args     []int  // their tiles
	scalars  []string
}

// call spells the call. Value vN always comes from tile N.
func (c source) call(extra ...string) string {
	var args []string
	for _, tile := range c.args {
		args = append(args, fmt.Sprint("v", tile))
	}
	return c.function + "(" + strings.Join(slices.Concat(args, c.scalars, extra), ", ") + ")"
}

// loop loads the arguments and the live tiles for each row, runs the statement, and then stores the kept tiles back.
func (c source) loop(statement string, kept []int) string {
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

// unrolled is the loop of tt-metal's rpow: in place, with the first of two arguments held in a register across the rows.
func (c source) unrolled(heldScalar string) string {
	before, args := "", []string{dstReg(0)}
	if len(c.args) == 2 {
		before, args = "float bits;\n__builtin_memcpy(&bits, &"+heldScalar+", 4);\nsfpi::vFloat base = bits;\n", []string{"base", dstReg(0)}
	}
	for tile := len(args); tile < len(c.args); tile++ {
		args = append(args, dstReg(tile))
	}
	return fmt.Sprintf("%s#pragma GCC unroll 8\nfor (int row = 0; row < ITERATIONS; row++) {\n%s = %s(%s);\nsfpi::dst_reg++;\n}",
		before, dstReg(0), c.function, strings.Join(append(args, c.scalars...), ", "))
}

// functionCallers lists the calls of a vFloat function. The first is an unrolled loop, which is also priced.
// The others run on an fp32 Dst whatever the function is told, to pass it any argument and to see every bit of its result.
func (s *symbol) functionCallers(options Options) (callers []caller, err error) {
	f, wide := s.function, s.inputs
	_, scalars, initScalars := bench.Arguments(s.program.Signature)
	if s.program.Dst != arch.FP32 {
		if wide, err = s.choose(arch.FP32, options); err != nil {
			return nil, err
		}
	}
	c, init := source{function: f.Name, args: bench.Usual(len(s.program.Operands)).In, scalars: scalars}, ""
	if f.Dst == 0 {
		c.function += "<is_fp32_dest_acc_en>"
	}
	if !f.NoInit {
		init = s.wrapped(s.kernel.Init, initScalars...)
	}
	unrolled := c.unrolled(bench.ParamNames(len(s.program.Scalars) + 1)[len(s.program.Scalars)])
	callers = []caller{{name: "an unrolled loop", op: bench.Op{Init: init, Call: unrolled}, runs: s.unrolledRuns(c.args, wide)}}
	add := func(name, statement string, kept, masks []int, runs []run) {
		l := bench.Layout{In: c.args, Out: tileOut, Kept: kept, Masks: masks}
		callers = append(callers, caller{name: name, op: bench.Op{Init: init, Call: c.loop(statement, kept)}, dst: arch.FP32, runs: inLayout(l, runs)})
	}
	out := dstReg(tileOut)
	store, otherwise := out+" = "+c.call()+";", fmt.Sprintf("v_else { %s = v0; } v_endif;", out)
	test := func(tile int) string { return fmt.Sprintf("v_if (sfpi::vFloat(%s) < 0.0f)", dstReg(tile)) }
	crowd := slices.Clone(c.args)
	for i := range f.Room {
		crowd = append(crowd, tileLive+i)
	}

	add("a call under v_if", fmt.Sprintf("%s { %s } %s", test(tileMask), store, otherwise), crowd, []int{tileMask}, wide.brief)
	if options.Brief {
		return callers, nil
	}
	add("a plain call", store, nil, nil, wide.thorough)
	add(fmt.Sprintf("a call with its arguments and %d more values kept live", f.Room), store, crowd, nil, wide.brief)
	add("a call under two v_if", fmt.Sprintf("%s { %s { %s } %s } %[4]s", test(tileMask), test(tileInnerMask), store, otherwise),
		nil, []int{tileMask, tileInnerMask}, wide.brief)
	assign := fmt.Sprintf("%s { v0 = %s; } v_endif;\n%s = v0;", test(tileMask), c.call(), out)
	add("a call that replaces its argument under v_if", assign, nil, []int{tileMask}, wide.brief)
	add("a second call while the first result is live", fmt.Sprintf("v0 = %s;\n%s\n%s = v0;", c.call(), store, out), nil, nil, wide.brief)
	if f.IgnoredArgs > 0 {
		ignored := slices.Repeat([]string{"0.25f"}, f.IgnoredArgs)
		ignored[0] = "v0"
		add("a call with the ignored arguments", out+" = "+c.call(ignored...)+";", nil, nil, wide.brief)
	}
	add("an unrolled loop that has to copy an argument", fmt.Sprintf("%[1]s = v0;\nv0 = %[1]s;\n%s", "sfpi::l_reg[sfpi::LRegs::LReg7]", store), nil, nil, wide.brief)
	copying := &callers[len(callers)-1].op
	copying.Call = strings.Replace(copying.Call, "unroll 0", "unroll 8", 1)
	return callers, nil
}

// unrolledRuns gives a function of two operands full fp32 first arguments, whatever the format of Dst.
func (s *symbol) unrolledRuns(tiles []int, wide *inputs) (runs []run) {
	if len(tiles) != 2 {
		return inLayout(bench.Layout{In: tiles}, s.inputs.thorough)
	}
	const bases = 32
	for i := range bases {
		base, scalars := wide.sample[0][i*briefLanes/bases], s.inputs.brief[i%len(s.inputs.brief)].Scalars
		held := slices.Repeat([]uint32{base}, briefLanes)
		runs = append(runs, s.inputs.run([][]uint32{held, s.inputs.sample[1]}, scalars))
	}
	return inLayout(bench.Layout{In: []int{bench.NoTile, 0}}, runs)
}
