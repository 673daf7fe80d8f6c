package arch

import (
	"fmt"
	"slices"
)

// An Opcode is the top byte of an instruction word.
type Opcode uint8

// The opcodes, named as the TTI_ macros name them.
const (
	INCRWC      Opcode = 0x38
	SFPLOAD     Opcode = 0x70
	SFPLOADI    Opcode = 0x71
	SFPSTORE    Opcode = 0x72
	SFPLUT      Opcode = 0x73
	SFPMULI     Opcode = 0x74
	SFPADDI     Opcode = 0x75
	SFPDIVP2    Opcode = 0x76
	SFPEXEXP    Opcode = 0x77
	SFPEXMAN    Opcode = 0x78
	SFPIADD     Opcode = 0x79
	SFPSHFT     Opcode = 0x7a
	SFPSETCC    Opcode = 0x7b
	SFPMOV      Opcode = 0x7c
	SFPABS      Opcode = 0x7d
	SFPAND      Opcode = 0x7e
	SFPOR       Opcode = 0x7f
	SFPNOT      Opcode = 0x80
	SFPLZ       Opcode = 0x81
	SFPSETEXP   Opcode = 0x82
	SFPSETMAN   Opcode = 0x83
	SFPMAD      Opcode = 0x84
	SFPADD      Opcode = 0x85
	SFPMUL      Opcode = 0x86
	SFPPUSHC    Opcode = 0x87
	SFPPOPC     Opcode = 0x88
	SFPSETSGN   Opcode = 0x89
	SFPENCC     Opcode = 0x8a
	SFPCOMPC    Opcode = 0x8b
	SFPTRANSP   Opcode = 0x8c
	SFPXOR      Opcode = 0x8d
	SFPSTOCHRND Opcode = 0x8e
	SFPNOP      Opcode = 0x8f
	SFPCAST     Opcode = 0x90
	SFPCONFIG   Opcode = 0x91
	SFPSWAP     Opcode = 0x92
	SFPSHFT2    Opcode = 0x94
	SFPLUTFP32  Opcode = 0x95
	SFPLE       Opcode = 0x96
	SFPGT       Opcode = 0x97
	SFPMUL24    Opcode = 0x98
	SFPARECIP   Opcode = 0x99
)

// A Spec is one row of the table: an instruction in the modes that share their operands.
// A register field that is both read and written is tied: the instruction is two-address.
type Spec struct {
	Name string
	Op   Opcode
	Mods []uint8

	Reads, Writes           Field
	FixedReads, FixedWrites RegSet // registers that no field names
	SetsFlag                bool

	Slow   bool // the result is ready after two cycles, not one
	Blocks bool // any next vector instruction but SFPNOP waits a cycle

	// shuffles moves data between lanes, and keeps the unit from most work for a second cycle.
	shuffles bool

	// An interlock overlooks the reads in missed, and sees reads in phantom that do not happen.
	missed, phantom Field
	missesFixed     bool

	layout []slot
}

var (
	layoutMemory = []slot{{VD, 20, 4}, {Mod, 16, 4}, {field: AddrMode}, {Imm, 0, 10}}
	layoutWide   = []slot{{VD, 20, 4}, {Mod, 16, 4}, {Imm, 0, 16}}
	layoutImm16  = []slot{{Imm, 8, 16}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutImm12  = []slot{{Imm, 12, 12}, {VC, 8, 4}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutBCD    = []slot{{VB, 12, 4}, {VC, 8, 4}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutABCD   = []slot{{VA, 16, 4}, {VB, 12, 4}, {VC, 8, 4}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutCD     = []slot{{VC, 8, 4}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutD      = []slot{{VD, 4, 4}, {Mod, 0, 4}}
	layoutRound  = []slot{{unused, 21, 3}, {unused, 16, 5}, {VB, 12, 4}, {VC, 8, 4}, {VD, 4, 4}, {Mod, 0, 4}}
	layoutIncRWC = []slot{{Mod, 18, 4}, {Imm, 14, 4}, {unused, 10, 4}, {unused, 6, 4}}
)

type mods = []uint8

// commonRows are the instructions of both chips.
var commonRows = []Spec{
	{Name: "INCRWC", Op: INCRWC, Mods: mods{Plain, FromSavedCounter}, layout: layoutIncRWC},
	{Name: "SFPNOP", Op: SFPNOP, Mods: mods{Plain}},

	{Name: "SFPLOAD", Op: SFPLOAD, Mods: mods{DstFloat, DstBF16, DstFP32, DstInt32, DstUint16, DstSignMagnitude}, Writes: VD, layout: layoutMemory},
	{Name: "SFPLOAD", Op: SFPLOAD, Mods: mods{DstLowHalf, DstHighHalf}, Reads: VD, Writes: VD, layout: layoutMemory},
	{Name: "SFPSTORE", Op: SFPSTORE, Mods: mods{DstFloat, DstBF16, DstFP32, DstInt32, DstUint16, DstRaw32, DstRawHalves, DstSignMagnitude, DstLowHalf, DstHighHalf}, Reads: VD, layout: layoutMemory},
	{Name: "SFPLOADI", Op: SFPLOADI, Mods: mods{LoadBF16, LoadFP16, LoadUnsigned, LoadSigned}, Writes: VD, layout: layoutWide},
	{Name: "SFPLOADI", Op: SFPLOADI, Mods: mods{LoadHighHalf, LoadLowHalf}, Reads: VD, Writes: VD, layout: layoutWide},
	{Name: "SFPMOV", Op: SFPMOV, Mods: mods{Plain, MoveNegated, MoveAllLanes}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPCONFIG", Op: SFPCONFIG, Mods: mods{Plain}, FixedReads: 0x01, missesFixed: true, Writes: VD, layout: layoutImm16},
	{Name: "SFPCONFIG", Op: SFPCONFIG, Mods: mods{ConfigImmediate}, Writes: VD, layout: layoutImm16},

	{Name: "SFPMAD", Op: SFPMAD, Mods: mods{Plain}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPADD", Op: SFPADD, Mods: mods{Plain}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPMUL", Op: SFPMUL, Mods: mods{Plain}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPADDI", Op: SFPADDI, Mods: mods{Plain}, Reads: VD, Writes: VD, Slow: true, layout: layoutImm16},
	{Name: "SFPMULI", Op: SFPMULI, Mods: mods{Plain}, Reads: VD, Writes: VD, Slow: true, layout: layoutImm16},
	{Name: "SFPLUT", Op: SFPLUT, Mods: mods{LUTKeepSign}, FixedReads: 0x0f, Writes: VD, Slow: true, layout: layoutWide},
	{Name: "SFPLUTFP32", Op: SFPLUTFP32, Mods: mods{LUTSixFP16}, FixedReads: 0x7f, Writes: VD, Slow: true, layout: layoutD},

	{Name: "SFPDIVP2", Op: SFPDIVP2, Mods: mods{Plain, AddToExponent}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPEXEXP", Op: SFPEXEXP, Mods: mods{Plain, KeepBias}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPEXEXP", Op: SFPEXEXP, Mods: mods{TestExponent, TestExponent | InvertFlag}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPEXMAN", Op: SFPEXMAN, Mods: mods{Plain, NoHiddenBit}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETEXP", Op: SFPSETEXP, Mods: mods{Plain, ExponentFromVD}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETEXP", Op: SFPSETEXP, Mods: mods{Immediate}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETMAN", Op: SFPSETMAN, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETMAN", Op: SFPSETMAN, Mods: mods{Immediate}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETSGN", Op: SFPSETSGN, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETSGN", Op: SFPSETSGN, Mods: mods{Immediate}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPABS", Op: SFPABS, Mods: mods{Plain, AbsFloat}, Reads: VC, Writes: VD, layout: layoutImm12},

	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{KeepFlags, Subtract | KeepFlags}, Reads: VC | VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{Plain, Subtract, InvertFlag, Subtract | InvertFlag}, Reads: VC | VD, Writes: VD, SetsFlag: true, missed: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{Immediate | KeepFlags}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{Immediate, Immediate | InvertFlag}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPAND", Op: SFPAND, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPOR", Op: SFPOR, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPXOR", Op: SFPXOR, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPNOT", Op: SFPNOT, Mods: mods{Plain}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPLZ", Op: SFPLZ, Mods: mods{Plain, IgnoreSign}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPLZ", Op: SFPLZ, Mods: mods{TestNonzero}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{Plain}, Reads: VC | VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{Immediate}, Reads: VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{ShiftBits}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, layout: layoutBCD},

	{Name: "SFP_STOCH_RND", Op: SFPSTOCHRND, Mods: mods{ToBF16, ToUint8, ToInt8, ToUint16, ToInt16}, Reads: VC, Writes: VD, phantom: VB, layout: layoutRound},
	{Name: "SFPCAST", Op: SFPCAST, Mods: mods{Plain}, Reads: VC, Writes: VD, layout: layoutCD},
	{Name: "SFPSWAP", Op: SFPSWAP, Mods: mods{Plain}, Reads: VC | VD, Writes: VC | VD, Blocks: true, layout: layoutImm12},
	{Name: "SFPSWAP", Op: SFPSWAP, Mods: mods{MinToVD, MinToVDInHalf, MinToVDInAlternate, MaxToVD}, Reads: VC | VD, Writes: VC | VD, Blocks: true, missed: VC | VD, layout: layoutImm12},

	{Name: "SFPSETCC", Op: SFPSETCC, Mods: mods{IfNegative, IfNonzero, IfNotNegative, IfZero}, Reads: VC, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPENCC", Op: SFPENCC, Mods: mods{Plain, EnableFromImm}, layout: layoutImm12},
	{Name: "SFPCOMPC", Op: SFPCOMPC, Mods: mods{Plain}, layout: layoutImm12},
	{Name: "SFPPUSHC", Op: SFPPUSHC, Mods: mods{Plain}, layout: layoutImm12},
	{Name: "SFPPOPC", Op: SFPPOPC, Mods: mods{Plain}, layout: layoutImm12},

	{Name: "SFPTRANSP", Op: SFPTRANSP, Mods: mods{Plain}, FixedReads: 0xff, FixedWrites: 0xff, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{RotateLanes}, Reads: VC, Writes: VD, Slow: true, shuffles: true, missed: VC, layout: layoutImm12},
}

// blackholeRows are what Blackhole adds.
var blackholeRows = []Spec{
	{Name: "SFPMAD", Op: SFPMAD, Mods: mods{NegateProduct, NegateAddend, NegateProduct | NegateAddend}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPADD", Op: SFPADD, Mods: mods{NegateProduct, NegateAddend, NegateProduct | NegateAddend}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPMUL", Op: SFPMUL, Mods: mods{NegateProduct}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPMUL24", Op: SFPMUL24, Mods: mods{Plain, HighProduct}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPARECIP", Op: SFPARECIP, Mods: mods{Plain}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPAND", Op: SFPAND, Mods: mods{FromVB}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, layout: layoutBCD},
	{Name: "SFPOR", Op: SFPOR, Mods: mods{FromVB}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, layout: layoutBCD},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{ShiftArithmetic}, Reads: VC | VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{Immediate | ShiftArithmetic}, Reads: VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{Immediate | ShiftFromVC, Immediate | ShiftArithmetic | ShiftFromVC}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPCAST", Op: SFPCAST, Mods: mods{FlipSignMagnitude}, Reads: VC, Writes: VD, layout: layoutCD},
	{Name: "SFPLE", Op: SFPLE, Mods: mods{CompareToFlags}, Reads: VC | VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPLE", Op: SFPLE, Mods: mods{CompareToMask}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPGT", Op: SFPGT, Mods: mods{CompareToFlags}, Reads: VC | VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPGT", Op: SFPGT, Mods: mods{CompareToMask}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{ShiftLanes}, Reads: VC, Writes: VD, Slow: true, shuffles: true, missed: VC, layout: layoutImm12},
}

// NewChip completes a chip's description with its rows. A later row replaces an earlier one for the same instruction and mode.
func NewChip(c Chip, rows ...Spec) *Chip {
	c.rows, c.index = rows, new([256][16]*Spec)
	for i, spec := range rows {
		for _, mod := range spec.Mods {
			c.index[spec.Op][mod] = &rows[i]
		}
	}
	return &c
}

// Rows returns a copy of the chip's rows.
func (c *Chip) Rows() []Spec { return slices.Clone(c.rows) }

// family returns any row of an opcode. All of them have its name, and its mode in the same place.
func family(op Opcode) *Spec {
	for _, rows := range [][]Spec{commonRows, blackholeRows} {
		if at := slices.IndexFunc(rows, func(s Spec) bool { return s.Op == op }); at >= 0 {
			return &rows[at]
		}
	}
	return nil
}

// Spec returns the row for an instruction in one mode, or nil if the chip has none.
func (c *Chip) Spec(op Opcode, mod uint8) *Spec {
	if int(mod) >= len(c.index[op]) {
		return nil
	}
	return c.index[op][mod]
}

// EscapesInterlock reports whether the interlock overlooks any of the instruction's reads.
func (s *Spec) EscapesInterlock() bool { return s.missed != 0 || s.missesFixed }

// Registers returns the fields that name a register in these modes.
func (s *Spec) Registers() Field { return s.Reads | s.Writes | s.phantom }

// SignedImmediate reports whether the immediate is a 12-bit two's complement number.
func (s *Spec) SignedImmediate() bool { return s.Op == SFPIADD || s.Op == SFPSHFT || s.Op == SFPDIVP2 }

// Has reports whether the chip has an instruction in the given mode.
func (c *Chip) Has(op Opcode, mod uint8) bool { return c.Spec(op, mod) != nil }

func (op Opcode) String() string {
	if spec := family(op); spec != nil {
		return spec.Name
	}
	return fmt.Sprintf("opcode %#02x", uint8(op))
}
