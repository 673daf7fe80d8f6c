package pass

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A form is the instruction chosen for a value, and the values in its fields.
type form struct {
	instr    arch.Instr
	in       [4]*ir.Value
	commutes bool
}

// A selector picks instructions for one chip.
type selector struct {
	chip *arch.Chip
	asm.Abilities
	// held gives the constant register that holds some bits.
	held map[uint32]arch.Reg
	// initArguments gives, by scalar, the register that holds an argument of the init.
	initArguments [ir.MaxInputs]arch.Reg
	signature     ir.Signature
}

func newSelector(r *asm.Routine) *selector {
	s := &selector{chip: r.Program.Chip, signature: r.Program.Signature, Abilities: r.Dialect.Abilities(), held: map[uint32]arch.Reg{}}
	for reg, bits := range arch.FixedConstants {
		s.held[bits] = reg
	}
	for _, held := range r.Programmable {
		if held.IsArgument {
			s.initArguments[held.Scalar] = held.Reg
		} else {
			s.held[held.Bits] = held.Reg
		}
	}
	return s
}

// has reports whether the chip has an instruction, and the dialect can ask for it.
func (s *selector) has(op arch.Opcode, mod uint8) bool {
	return s.chip.Has(op, mod) && !slices.Contains(s.Lacks, arch.Instr{Op: op, Mod: mod})
}

func (s *selector) isHeld(v *ir.Value) bool {
	_, held := s.held[v.Aux]
	return held && v.Op == ir.Const
}

// form picks the cheapest instruction for a lanewise value or a test. expendable
// says whether overwriting an operand is likely to cost no copy.
func (s *selector) form(v *ir.Value, expendable func(*ir.Value) bool) form {
	if v.Op == ir.Mad {
		return s.multiplyAdd(v, expendable)
	}
	info := v.Op.Info()
	f := form{instr: v.Instr(), commutes: info.Commutes}
	for i, field := range info.Fields {
		for index, named := range arch.RegisterFields {
			if named == field {
				f.in[index] = v.Args[i]
			}
		}
	}
	// Field C is the one that may name a constant register, or give way to an immediate.
	if f.commutes && f.in[asm.D].Op == ir.Const && !s.isHeld(f.in[asm.C]) {
		f.in[asm.C], f.in[asm.D] = f.in[asm.D], f.in[asm.C]
	}
	if mask, partly := bitsRead[v.Op]; partly {
		f.in[asm.C] = s.heldAlike(f.in[asm.C], mask)
	}
	if better, found := s.withImmediate(v.Op, f); found {
		return better
	}
	if (v.Op == ir.And || v.Op == ir.Or) && s.has(f.instr.Op, arch.FromVB) {
		return form{instr: arch.Instr{Op: f.instr.Op, Mod: arch.FromVB}, in: [4]*ir.Value{asm.B: f.in[asm.C], asm.C: f.in[asm.D]}}
	}
	if v.Op == ir.Shift && !s.has(f.instr.Op, f.instr.Mod) {
		return form{instr: arch.Instr{Op: arch.SFPSHFT}, in: [4]*ir.Value{asm.C: f.in[asm.C], asm.D: f.in[asm.B]}}
	}
	if f.instr.Op == arch.SFPSTOCHRND {
		f.in[asm.B] = f.in[asm.C] // unused, but Blackhole's interlock watches it
	}
	return f
}

// fitsImmediate reports whether a value is a constant that a signed 12-bit field can hold.
func fitsImmediate(v *ir.Value) bool {
	return v.Op == ir.Const && int32(v.Aux) >= -2048 && int32(v.Aux) < 2048
}

// bitsRead gives, for the operations that ignore some of field C, the bits that they read.
var bitsRead = map[ir.Op]uint32{
	ir.WithMantissa: 0xff800000, ir.WithExponent: 0x807fffff, ir.CopyExponent: 0x807fffff, ir.CopySign: 0x7fffffff,
}

// heldAlike returns a constant that a register holds and that has the same bits as v under a mask, or else v.
func (s *selector) heldAlike(v *ir.Value, mask uint32) *ir.Value {
	if v.Op == ir.Const && !s.isHeld(v) {
		for _, bits := range slices.SortedFunc(maps.Keys(s.held), func(a, b uint32) int { return cmp.Compare(s.held[a], s.held[b]) }) {
			if (bits^v.Aux)&mask == 0 {
				return &ir.Value{ID: v.ID, Op: ir.Const, Type: v.Type, Aux: bits}
			}
		}
	}
	return v
}

func (s *selector) withImmediate(op ir.Op, f form) (form, bool) {
	b, c, d := f.in[asm.B], f.in[asm.C], f.in[asm.D]
	isConst := func(v *ir.Value) bool { return v != nil && v.Op == ir.Const }
	immediate := func(op arch.Opcode, mod uint8, imm uint32, field int, operand *ir.Value) (form, bool) {
		better := form{instr: arch.Instr{Op: op, Mod: mod, Imm: uint16(imm & 0xfff)}}
		better.in[field] = operand
		return better, true
	}
	switch {
	case op == ir.IAdd && fitsImmediate(c):
		return immediate(arch.SFPIADD, arch.KeepFlags|arch.Immediate, c.Aux, asm.C, d)
	case op == ir.CopySign && isConst(d):
		return immediate(arch.SFPSETSGN, arch.Immediate, d.Aux>>31, asm.C, c)
	case op == ir.WithExponent && isConst(d):
		return immediate(arch.SFPSETEXP, arch.Immediate, d.Aux&0xff, asm.C, c)
	case op == ir.WithMantissa && isConst(d) && d.Aux&0x7fffff == 0:
		return immediate(arch.SFPSETMAN, arch.Immediate, 0, asm.C, c)
	case op == ir.Shift && fitsImmediate(c) && s.has(arch.SFPSHFT, arch.Immediate|arch.ShiftFromVC):
		return immediate(arch.SFPSHFT, arch.Immediate|arch.ShiftFromVC, c.Aux, asm.C, b)
	case op == ir.Shift && fitsImmediate(c) && (!s.isHeld(c) || !s.has(f.instr.Op, f.instr.Mod)):
		return immediate(arch.SFPSHFT, arch.Immediate, c.Aux, asm.D, b)
	case op == ir.ShiftSigned && fitsImmediate(c):
		return immediate(arch.SFPSHFT, arch.Immediate|arch.ShiftFromVC|arch.ShiftArithmetic, c.Aux, asm.C, d)
	}
	return f, false
}

func (s *selector) multiplyAdd(v *ir.Value, expendable func(*ir.Value) bool) form {
	f := form{instr: arch.Instr{Op: arch.SFPMAD}}
	for i, modifier := range [...]uint8{arch.NegateProduct, arch.NegateProduct, arch.NegateAddend} {
		f.in[i] = v.Args[i]
		if positive := s.negationOf(f.in[i]); positive != nil && s.has(arch.SFPMAD, modifier) {
			f.in[i] = positive
			f.instr.Mod ^= modifier
		}
	}
	a, b, c := f.in[asm.A], f.in[asm.B], f.in[asm.C]
	inPlace := func(op arch.Opcode, constant, operand *ir.Value) (form, bool) {
		usable := f.instr.Mod == arch.Plain && constant.Op == ir.Const && constant.Aux&0xffff == 0 && !s.isHeld(constant)
		return form{instr: arch.Instr{Op: op, Imm: uint16(constant.Aux >> 16)}, in: [4]*ir.Value{asm.D: operand}},
			usable && expendable(operand)
	}
	switch {
	case c.IsConst(0) && f.instr.Mod&arch.NegateAddend == 0:
		for _, factors := range [...][2]*ir.Value{{a, b}, {b, a}} {
			if better, usable := inPlace(arch.SFPMULI, factors[0], factors[1]); usable {
				return better
			}
		}
		f.instr.Op = arch.SFPMUL
	case b.IsConst(oneBits):
		if better, usable := inPlace(arch.SFPADDI, a, c); usable {
			return better
		}
		f.instr.Op, f.in[asm.A], f.in[asm.B] = arch.SFPADD, b, a
	}
	return f
}

// negationOf returns the value that v is the negative of, where using that one saves an instruction.
func (s *selector) negationOf(v *ir.Value) *ir.Value {
	if v.Op == ir.Neg {
		return v.Args[0]
	}
	if v.Op == ir.Const && !s.isHeld(v) {
		if opposite := (&ir.Value{ID: v.ID, Op: ir.Const, Type: ir.Float, Aux: v.Aux ^ signBit}); s.isHeld(opposite) {
			return opposite
		}
	}
	return nil
}

// flagInstr returns the instruction for a check.
func (s *selector) flagInstr(ch check) form {
	if ch == complement {
		return form{instr: arch.Instr{Op: arch.SFPCOMPC}}
	}
	f := s.form(ch.test, nil)
	switch {
	case !ch.negated:
	case ch.test.Op == ir.Greater:
		f.instr.Op = arch.SFPLE
	default:
		f.instr.Mod ^= arch.OppositeTest
	}
	return f
}

// settingFlag returns the mode in which an instruction also tests the sign of its result.
func settingFlag(f form, negated bool) (mod uint8, possible bool) {
	switch {
	case f.instr.Op == arch.SFPIADD:
		mod = f.instr.Mod &^ arch.KeepFlags
	case f.instr.Op == arch.SFPEXEXP && f.instr.Mod == arch.Plain:
		mod = arch.TestExponent
	default:
		return 0, false
	}
	if negated {
		mod |= arch.InvertFlag
	}
	return mod, true
}
