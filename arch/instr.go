package arch

import (
	"fmt"
	"strings"
)

// An Instr is one Tensix instruction. Fields that its row does not use are zero.
type Instr struct {
	Op         Opcode
	Mod        uint8
	A, B, C, D Reg
	Imm        uint16 // an immediate as the field holds it, or a Dst address
	AddrMode   uint8
}

// A Field is one operand position of an instruction; several can be or-ed into a set.
type Field uint8

// The fields. VA to VD are the manual's names for the register operands.
const (
	VA Field = 1 << iota
	VB
	VC
	VD
	Imm
	Mod
	AddrMode
	unused Field = 0
)

// RegisterFields lists the fields that name a register.
var RegisterFields = [...]Field{VA, VB, VC, VD}

// Get returns the value of one field.
func (in Instr) Get(field Field) uint32 {
	switch field {
	case VA:
		return uint32(in.A)
	case VB:
		return uint32(in.B)
	case VC:
		return uint32(in.C)
	case VD:
		return uint32(in.D)
	case Imm:
		return uint32(in.Imm)
	case Mod:
		return uint32(in.Mod)
	case AddrMode:
		return uint32(in.AddrMode)
	}
	return 0
}

// Set changes one field.
func (in *Instr) Set(field Field, value uint32) {
	switch field {
	case VA:
		in.A = Reg(value)
	case VB:
		in.B = Reg(value)
	case VC:
		in.C = Reg(value)
	case VD:
		in.D = Reg(value)
	case Imm:
		in.Imm = uint16(value)
	case Mod:
		in.Mod = uint8(value)
	case AddrMode:
		in.AddrMode = uint8(value)
	}
}

// Regs returns the registers that the given fields name.
func (in Instr) Regs(fields Field) RegSet {
	var set RegSet
	for _, field := range RegisterFields {
		if fields&field != 0 {
			set |= Reg(in.Get(field)).Set()
		}
	}
	return set
}

// A slot is one argument of an instruction's macro, and its place in the word.
type slot struct {
	field        Field
	shift, width uint8
}

func (s slot) on(c *Chip) slot {
	if s.field == AddrMode {
		return slot{AddrMode, c.addrModeShift, 16 - c.addrModeShift}
	}
	return s
}

func (s slot) extract(word uint32) uint32 { return word >> s.shift & (1<<s.width - 1) }

// Encode returns the instruction word as TT_OP builds it. Unlike the macros, it
// refuses a field that would overflow into its neighbour.
func (c *Chip) Encode(in Instr) (uint32, error) {
	spec := c.Spec(in.Op, in.Mod)
	if spec == nil {
		return 0, c.unknown(in.Op, in.Mod)
	}
	word := uint32(in.Op) << 24
	for _, s := range spec.layout {
		s = s.on(c)
		value := in.Get(s.field)
		if value>>s.width != 0 {
			return 0, fmt.Errorf("%s: %#x does not fit a %d-bit field", spec.Name, value, s.width)
		}
		word |= value << s.shift
	}
	return word, nil
}

// Decode is the inverse of Encode. It refuses what the table does not describe.
func (c *Chip) Decode(word uint32) (Instr, error) {
	in := Instr{Op: Opcode(word >> 24)}
	if spec := family(in.Op); spec != nil {
		for _, s := range spec.layout {
			if s.field == Mod {
				in.Mod = uint8(s.extract(word))
			}
		}
	}
	spec := c.Spec(in.Op, in.Mod)
	if spec == nil {
		return in, c.unknown(in.Op, in.Mod)
	}
	for _, s := range spec.layout {
		in.Set(s.field, s.on(c).extract(word))
	}
	if again, err := c.Encode(in); err != nil || again != word {
		return in, fmt.Errorf("%s word %#08x sets bits that are not modelled on %s", spec.Name, word, c.Title)
	}
	return in, nil
}

func (c *Chip) unknown(op Opcode, mod uint8) error {
	if family(op) == nil {
		return fmt.Errorf("%s is not modelled on %s", op, c.Title)
	}
	return fmt.Errorf("%s with mode %d is not modelled on %s", op, mod, c.Title)
}

// Macro spells an instruction as a call of its TTI_ macro. If imm is not empty
// it is C++ for a run-time immediate or address, and the macro is the TT_ one.
func (c *Chip) Macro(in Instr, imm string) string {
	return c.MacroWith(in, imm, func(Field, uint32) string { return "" })
}

// MacroWith is Macro with the caller's own spelling of each constant field. Where that is empty, it is the number.
func (c *Chip) MacroWith(in Instr, imm string, spell func(field Field, value uint32) string) string {
	spec := c.Spec(in.Op, in.Mod)
	name := "TTI_" + spec.Name
	if imm != "" {
		name = "TT_" + spec.Name
	}
	if len(spec.layout) == 0 {
		return name
	}
	args := make([]string, len(spec.layout))
	for i, s := range spec.layout {
		value := in.Get(s.field)
		switch args[i] = spell(s.field, value); {
		case s.field == Imm && imm != "":
			args[i] = imm
		case args[i] != "":
		case s.field == Imm && value > 255:
			args[i] = fmt.Sprintf("%#04x", value)
		default:
			args[i] = fmt.Sprint(value)
		}
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
