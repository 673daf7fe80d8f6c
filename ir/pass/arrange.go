package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// Two rows double the code, and Wormhole's instruction cache is small. So only a
// short body is interleaved, and only if that saves a twentieth of its cycles.
const (
	longestInterleaved = 64
	leastGain          = 20
)

// An arrangement is a scheduled body, with what it would cost.
type arrangement struct {
	body           *asm.Body
	cycles, excess int
	setupResults   int
}

func (a arrangement) fits() bool { return a.excess == 0 }

// arrange lowers and schedules a body in each style that could pay, and keeps the best.
func arrange(r *asm.Routine, body *ir.Body, seed uint64) *asm.Body {
	s := newSelector(r.Program, r.Dialect, r.Programmable)
	try := func(st style) arrangement {
		if st.seed = seed; r.Function {
			return arrangeFunction(r, newPlan(s, body, st))
		}
		return arrangeRows(r, newPlan(s, body, st))
	}
	best := try(style{rows: 1, setup: !r.Function})
	// What the setup computes holds registers throughout, which the row loop may have a better use for.
	if best.setupResults > 0 && best.wasteful() {
		best = best.or(try(style{rows: 1}))
	}
	if !best.fits() {
		return best.or(try(style{rows: 1, plain: true})).body
	}
	if !r.Function && !body.HasLoop() && best.body.Instructions() <= longestInterleaved && best.wasteful() {
		pair := try(style{rows: 2, setup: best.setupResults > 0})
		// Later seeds are tried only for a body that has missed its target, and then any gain counts.
		if gain := best.cycles - pair.cycles; pair.fits() && (gain*leastGain >= best.cycles || gain > 0 && seed > 0) {
			best = pair
		}
	}
	return best.body
}

func (a arrangement) or(other arrangement) arrangement {
	if other.excess < a.excess || other.fits() && other.cycles < a.cycles {
		return other
	}
	return a
}

// wasteful reports whether enough cycles go to waits and constants for another style to pay.
func (a arrangement) wasteful() bool {
	needed := 0
	for _, line := range a.body.Lines {
		if line.Kind == asm.Instruction && line.Role != asm.Constant {
			needed += arch.RowsPerCall
		}
	}
	return !a.fits() || (a.cycles-needed)*leastGain >= a.cycles
}

func arrangeRows(r *asm.Routine, p *plan) arrangement {
	l := lower(p, nil)
	l.units = append(l.units, schedule.Unit{Lines: l.stores(), Barrier: true})
	resident := l.setupResults()
	setup := schedule.Solve(schedule.Problem{
		Chip: p.chip, Sources: l.sources, Budget: r.Budget, Trips: 1,
		Units: append(l.setupUnits, schedule.Unit{Lines: keepAll(resident), Barrier: true}),
	})
	loop := schedule.Solve(schedule.Problem{
		Chip: p.chip, Sources: l.sources, Budget: r.Budget - len(resident), Trips: arch.RowsPerCall / p.rows, Units: l.units, Seed: p.seed,
	})
	lines := slices.Concat(
		setup.Lines, loop.Setup,
		[]asm.Line{{Kind: asm.Rows}}, loop.Lines, keepAll(resident), keepAll(loop.Resident), []asm.Line{{Kind: asm.End}},
	)
	return arrangement{&asm.Body{IR: p.body, Lines: lines, Interleave: p.rows}, setup.Cycles + loop.Cycles, setup.Excess + loop.Excess, len(resident)}
}

func keepAll(temps []*asm.Temp) []asm.Line {
	lines := make([]asm.Line, len(temps))
	for i, t := range temps {
		lines[i] = keep(t)
	}
	return lines
}

// setupResults returns the temps that the setup computes and the row loop reads.
func (l *lowering) setupResults() (results []*asm.Temp) {
	for _, u := range l.units {
		for _, line := range u.Lines {
			for _, t := range line.In {
				if t != nil && !loaded(t.Value) && l.node(t.Value).zone == setupZone &&
					t == l.temps[0][t.Value.ID] && !slices.Contains(results, t) {
					results = append(results, t)
				}
			}
		}
	}
	return results
}

// stores ends a trip. They come after every load, so the output may be one of the inputs.
func (l *lowering) stores() (lines []asm.Line) {
	result := l.body.Result
	for row := range l.rows {
		store := asm.Line{
			Role: asm.Memory, Instr: arch.Instr{Op: arch.SFPSTORE, Mod: l.signature.Result.DstMode(), AddrMode: l.chip.AddrModeKeep, Imm: uint16(row * arch.RowStride)},
			Tile: asm.OutputTile, Value: result, Row: row, Note: "store " + result.Label(),
		}
		store.In[asm.D] = l.temp(result, row)
		trip := viaGeneralRegister(store, arch.FirstProgrammable)
		if row > 0 {
			trip = slices.Concat([]asm.Line{{Kind: asm.SecondRow}}, trip, []asm.Line{{Kind: asm.End}})
		}
		lines = append(lines, trip...)
	}
	return lines
}

func arrangeFunction(r *asm.Routine, p *plan) arrangement {
	body := &asm.Body{IR: p.body, Interleave: 1}
	for i := range r.Program.Operands {
		unused := &ir.Value{Op: ir.Input, Type: ir.Float, Aux: uint32(i), Name: ir.InputName(i)}
		body.Args = append(body.Args, &asm.Temp{Value: unused, Reg: arch.Reg(i), Fixed: true})
	}
	l := lower(p, body.Args)
	result := rename(l.temp(p.body.Result, 0), p.body.Result, 0)
	body.Result = result.Def
	units, last := l.units, []asm.Line{result}
	if len(p.regions) > 0 {
		// Regions end by enabling every lane, so the caller's mask waits on the flag stack.
		push := asm.Line{Role: asm.Flag, Instr: arch.Instr{Op: arch.SFPPUSHC}, Note: "save the caller's lanes"}
		units = append([]schedule.Unit{{Lines: []asm.Line{push}, Barrier: true}}, units...)
		last = append(last, asm.Line{Role: asm.Flag, Instr: arch.Instr{Op: arch.SFPPOPC}, Note: "the caller's lanes"})
	}
	units = append(units, schedule.Unit{Lines: append(last, keep(body.Result)), Barrier: true})
	solved := schedule.Solve(schedule.Problem{Chip: p.chip, Units: units, Sources: l.sources, Budget: r.Budget - len(body.Args), Trips: 1, Seed: p.seed})
	body.Lines = solved.Lines
	// Restoring the caller's lanes also ends a region that comes last.
	if at := len(body.Lines) - len(last) - 2; at >= 0 && body.Lines[at].Instr.Op == arch.SFPENCC {
		body.Lines = slices.Delete(body.Lines, at, at+1)
	}
	return arrangement{body, solved.Cycles, solved.Excess, 0}
}
