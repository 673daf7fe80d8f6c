package schedule

import (
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// code builds a Problem.
type code struct{ Problem }

func newCode(budget, trips int) *code {
	return &code{Problem{Chip: arch.WormholeB0, Budget: budget, Trips: trips}}
}

func temp(name string) *asm.Temp { return &asm.Temp{Value: &ir.Value{Name: name}} }

func (c *code) source(name string, invariant bool) *asm.Temp {
	t := temp(name)
	load := asm.Line{Role: asm.Constant, Instr: arch.Instr{Op: arch.SFPLOADI}, Value: t.Value}
	c.Sources = append(c.Sources, Source{Temp: t, Load: []asm.Line{load}, Invariant: invariant})
	return t
}

func (c *code) add(u Unit, line asm.Line, name string) *asm.Temp {
	if name != "" {
		line.Def = temp(name)
		line.Value = line.Def.Value
	}
	u.Lines = []asm.Line{line}
	c.Units = append(c.Units, u)
	return line.Def
}

// mul is slow, and overwrites nothing.
func (c *code) mul(name string, a, b *asm.Temp) *asm.Temp {
	return c.add(Unit{}, asm.Line{Instr: arch.Instr{Op: arch.SFPMUL}, In: [4]*asm.Temp{asm.A: a, asm.B: b}}, name)
}

// xor is quick, and overwrites d.
func (c *code) xor(name string, d, other *asm.Temp, commutes bool) *asm.Temp {
	return c.add(Unit{}, asm.Line{Instr: arch.Instr{Op: arch.SFPXOR}, In: [4]*asm.Temp{asm.C: other, asm.D: d}, Commutes: commutes}, name)
}

// solve keeps the results to the end, and checks that each operand is defined before it is read.
func (c *code) solve(t *testing.T, results ...*asm.Temp) Schedule {
	t.Helper()
	end := Unit{Barrier: true}
	for _, result := range results {
		end.Lines = append(end.Lines, asm.Line{Kind: asm.Keep, In: [4]*asm.Temp{asm.C: result}})
	}
	c.Units = append(c.Units, end)
	solved, defined := Solve(c.Problem), map[*asm.Temp]bool{nil: true}
	for _, line := range slices.Concat(solved.Setup, solved.Lines) {
		for _, operand := range line.In {
			if !defined[operand] {
				t.Fatalf("%s is read before it is defined", operand.Name())
			}
		}
		defined[line.Def] = true
	}
	return solved
}

func count(lines []asm.Line, role asm.Role) int {
	return (&asm.Body{Lines: lines}).Count(func(line *asm.Line) bool { return line.Kind == asm.Instruction && line.Role == role })
}

// This is the example in the package's documentation.
func TestOtherWorkFillsTheWaits(t *testing.T) {
	c := newCode(2, 1)
	x, y := c.source("x", false), c.source("y", false)
	a := c.mul("a", x, x)
	b := c.mul("b", a, a)
	square := c.mul("c", y, y)
	if solved := c.solve(t, c.mul("sum", b, c.mul("d", square, square))); solved.Cycles != 8 || solved.Excess != 0 {
		t.Errorf("%d cycles with an excess of %d, not 8 and 0", solved.Cycles, solved.Excess)
	}
}

func TestALoadIsSharedOnlyIfThereIsRoom(t *testing.T) {
	for budget, want := range map[int]int{2: 4, 3: 3} {
		c := newCode(budget, 1)
		x, y, z := c.source("x", false), c.source("y", false), c.source("z", false)
		solved := c.solve(t, c.xor("c", c.xor("b", c.xor("a", y, x, false), z, false), x, false))
		if loads := count(solved.Lines, asm.Constant); loads != want || solved.Excess != 0 {
			t.Errorf("with %d registers: %d loads, not %d, and an excess of %d", budget, loads, want, solved.Excess)
		}
	}
}

func TestSpareRegistersKeepInvariantSources(t *testing.T) {
	for budget, want := range map[int]int{2: 0, 3: 1, 4: 3, 8: 3} {
		c := newCode(budget, 8)
		result := c.source("x", false)
		for _, name := range []string{"a", "b", "c"} {
			result = c.xor("with "+name, result, c.source(name, true), false)
		}
		solved := c.solve(t, result)
		if len(solved.Resident) != want || solved.Cycles != want+8*(7-want) {
			t.Errorf("with %d registers: %d sources stay, not %d, in %d cycles", budget, len(solved.Resident), want, solved.Cycles)
		}
	}
}

func TestALiveOperandIsCopiedUnlessTheOtherCanGo(t *testing.T) {
	for commutes, want := range map[bool]int{false: 1, true: 0} {
		c := newCode(8, 1)
		x := c.source("x", false)
		kept := c.mul("kept", x, x)
		solved := c.solve(t, kept, c.xor("mixed", kept, c.source("y", false), commutes))
		if copies := count(solved.Lines, asm.Copy); copies != want {
			t.Errorf("commuting %v: %d copies, not %d", commutes, copies, want)
		}
	}
}

func TestAValueNeededInAllLanesStaysOutOfARegion(t *testing.T) {
	for seed := range uint64(20) {
		c, inRegion := newCode(8, 1), Unit{InRegion: true}
		c.Seed = seed
		x, y := c.source("x", false), c.source("y", false)
		whole, old := c.xor("whole", y, y, false), c.xor("old", x, x, false)
		c.add(inRegion, asm.Line{Instr: arch.Instr{Op: arch.SFPSETCC}, In: [4]*asm.Temp{asm.C: old}}, "")
		// The wait after each of these invites other work.
		for range 2 {
			old = c.add(inRegion, asm.Line{Instr: arch.Instr{Op: arch.SFPMUL}, In: [4]*asm.Temp{old, old, nil, old}, Predicated: true}, "assigned")
		}
		c.add(inRegion, asm.Line{Instr: arch.Instr{Op: arch.SFPENCC}}, "")
		if slices.ContainsFunc(c.solve(t, whole, old).Lines, func(line asm.Line) bool { return line.Masked }) {
			t.Fatalf("seed %d moves it into the region", seed)
		}
	}
}

func TestWhatCannotFitHasAnExcess(t *testing.T) {
	c := newCode(2, 1)
	x := c.source("x", false)
	if solved := c.solve(t, c.mul("a", x, x), c.mul("b", x, x), c.mul("c", x, x)); solved.Excess == 0 {
		t.Error("three results fit two registers")
	}
}
