// Package asm is a kernel as scheduled instructions: what the allocator fills
// in, the emitters print and the interpreter runs.
package asm

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Temp is one value in one register. Each is written by exactly one line.
type Temp struct {
	Value *ir.Value // what it holds, or is on its way to holding
	Row   int       // which of the interleaved rows it belongs to
	Reg   arch.Reg
	// Fixed temps are in their register from the start, and stay: constant registers and a function's arguments.
	Fixed bool
}

// Name is the value's name, with a prime for the second of two interleaved rows.
func (t *Temp) Name() string {
	if t.Row > 0 {
		return t.Value.Label() + "'"
	}
	return t.Value.Label()
}

// A Kind says what a line is.
type Kind uint8

// The kinds of line. Only an Instruction costs a cycle.
const (
	Instruction Kind = iota
	Rename           // Def takes over the register of In[D]
	Keep             // In[C] must still be live here
	Rows             // the row loop, up to the matching End
	SecondRow        // up to End, skipped when an odd count leaves no second row
	If               // up to End, runs if Scalar is nonzero
	Loop             // up to End, repeats as the ir.EndLoop in the Scalar of both says
	End
)

// Opens reports whether the line needs a matching End.
func (k Kind) Opens() bool { return k >= Rows && k < End }

// A Role says why an instruction is there.
type Role uint8

// The roles.
const (
	Compute  Role = iota // one of the author's operations
	Constant             // loads a constant or a scalar
	Memory               // reads or writes Dst, or advances through it
	Copy                 // saves a value from a two-address or predicated write
	Flag                 // sets or restores the lane flags
	Wait                 // fills a latency slot that nothing else could
)

func (r Role) String() string {
	return [...]string{"compute", "constants", "memory", "copies", "flags", "waits"}[r]
}

// Indices of Line.In, in the order of arch.RegisterFields.
const (
	A = iota
	B
	C
	D
)

// A Line is one instruction, or one mark of structure.
type Line struct {
	Kind  Kind
	Role  Role
	Instr arch.Instr

	// In holds the operands by field. Def goes to field VD, so with In[D] as well the two share a register.
	In  [4]*Temp
	Def *Temp
	// Displaced is the second result of an exchange of registers: In[D], now where In[C] was.
	Displaced *Temp
	// Pin is the one register that In[C] must be in, for an instruction that reads it there without naming it.
	// Further such operands each have a Keep just ahead of the instruction.
	Pin arch.RegSet
	// Predicated lines write only the enabled lanes; In[D], if set, supplies the others.
	Predicated bool
	// Masked lines run inside a predicated region, because only its enabled lanes use their result.
	Masked bool
	// Commutes says that In[C] and In[D] may change places.
	Commutes bool
	// Partial lines leave Def short of its Value: the first half of a constant, say.
	Partial bool
	// Replayed lines, which are consecutive, are recorded on the first trip of the row loop and played on the others.
	Replayed bool

	// Value is the operation that the line comes from, and Row the interleaved row.
	Value *ir.Value
	Row   int
	// Note says what the line does, in the author's names.
	Note string

	// Scalar feeds an SFPLOADI's immediate (see ScalarShift), or controls an If or a Loop.
	Scalar *ir.Value
	// Tile is, for a load or a store, the input's number or OutputTile.
	Tile int
	// Carries, on a Loop's End, says which value goes round in which register.
	Carries []Carry
}

// OutputTile is Line.Tile for the result.
const OutputTile = ir.MaxOperands

// A Carry is a value that is Phi at the top of a loop, and Next at its bottom and after it, in one register.
type Carry struct{ Phi, Next *Temp }

// ScalarShift is how far right a line's Scalar is shifted to give its 16-bit immediate.
func (l *Line) ScalarShift() int {
	if l.Instr.Mod == arch.LoadBF16 {
		return 16
	}
	return 0
}

// Clobbers returns the operand that the instruction overwrites beside its result, or nil.
func (l *Line) Clobbers() *Temp {
	if l.Kind == Instruction && l.Instr.Op == arch.SFPSWAP && l.In[C] != nil && l.In[C].Reg.General() {
		return l.In[C]
	}
	return nil
}

// CopyOf returns a line that copies every lane of a temp, enabled or not, to a new one.
func CopyOf(t *Temp) Line {
	return Line{
		Role: Copy, Instr: arch.Instr{Op: arch.SFPMOV, Mod: arch.MoveAllLanes},
		In: [4]*Temp{C: t}, Def: &Temp{Value: t.Value, Row: t.Row},
		Value: t.Value, Row: t.Row, Note: "copy " + t.Value.Label(),
	}
}

// A Body is the code for one branch of a kernel.
type Body struct {
	IR    *ir.Body
	Lines []Line
	// Budget is the routine's, less any registers that this body has to leave unused. HeldBack gives every reason why it is not eight.
	Budget   int
	HeldBack []string
	// Interleave is how many rows one trip of the row loop computes.
	Interleave int
	// Unroll is how many trips the C++ compiler is asked to write out, in all.
	Unroll int
	// StepsOnce says that the Dst counter moves only after the row loop, and that loads and stores name their row.
	// Either way, an INCRWC line stands for as many as it takes to pass the rows that are done.
	StepsOnce bool
	// Step is how many rows pass between moves of the Dst counter, in a call whose rows are a multiple of it.
	Step int
	// Unmasked says that the result's low half is left for a bf16 store to drop. Any other Dst needs Cut first.
	Unmasked bool
	// Args and Result are set in a function, which has no row loop.
	Args   []*Temp
	Result *Temp
}

// Cut returns the instructions that clear a register's low half. They need no other register, and may
// stand wherever a store of that one may: the form that reads VC is the one that Blackhole's interlock sees.
func Cut(chip *arch.Chip, reg arch.Reg) []arch.Instr {
	right := arch.Instr{Op: arch.SFPSHFT, Mod: arch.Immediate, D: reg, Imm: -16 & 0xfff}
	if chip.Has(right.Op, right.Mod|arch.ShiftFromVC) {
		right.Mod, right.C = right.Mod|arch.ShiftFromVC, reg
	}
	left := right
	left.Imm = 16
	return []arch.Instr{right, left}
}

// A Routine is an entry point or a vFloat function, for one chip and format.
type Routine struct {
	Program  *ir.Program // after the passes; Bodies matches its bodies
	Function bool
	Dialect  Dialect
	Bodies   []*Body
	// Budget is how many general registers, from L0 up, the routine may use. HeldBack says why, if that is not all.
	Budget   int
	HeldBack string
	// Programmable lists what the init must put in the programmable registers.
	Programmable []Held
	// MayReplay lets a call overwrite the SFPU's half of the replay buffer.
	MayReplay bool
}

// Title names one body of the routine, for messages.
func (r *Routine) Title(body *Body) string {
	if r.Function {
		return r.Program.Title(body.IR) + ", as a vFloat function"
	}
	return r.Program.Title(body.IR)
}

// Match returns the index of the End that closes the line at open.
func Match(lines []Line, open int) int {
	for i, depth := open, 0; ; i++ {
		if lines[i].Kind.Opens() {
			depth++
		} else if lines[i].Kind == End {
			if depth--; depth == 0 {
				return i
			}
		}
	}
}

// Union returns the lines that are in either list.
func Union(a, b []*Line) []*Line {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(line *Line) bool { return slices.Contains(a, line) }))
}

// Touches returns the registers that the body reads and those that it writes.
func (b *Body) Touches(chip *arch.Chip) (reads, writes arch.RegSet) {
	for _, line := range b.Lines {
		if line.Kind == Instruction {
			reads |= chip.Reads(line.Instr)
			writes |= chip.Writes(line.Instr) & arch.GeneralRegisters
		}
	}
	return reads, writes
}

// Gap is the chip's rule for two consecutive lines. A predicated write also
// reads its destination, which no interlock is documented to see.
func Gap(chip *arch.Chip, first, second *Line) arch.Gap {
	gap := chip.Gap(first.Instr, second.Instr)
	merges := second.Predicated && second.In[D] != nil && chip.Writes(first.Instr).Has(second.Instr.D)
	if gap == arch.NoGap && merges && chip.Spec(first.Instr.Op, first.Instr.Mod).Slow {
		return arch.Hazard
	}
	return gap
}
