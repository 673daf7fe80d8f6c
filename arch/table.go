package arch

import "fmt"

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

	chips  chipSet // zero means both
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

var table = []Spec{
	{Name: "INCRWC", Op: INCRWC, Mods: mods{0, 4}, layout: layoutIncRWC},
	{Name: "SFPNOP", Op: SFPNOP, Mods: mods{0}},

	{Name: "SFPLOAD", Op: SFPLOAD, Mods: mods{0, 2, 3, 4, 6, 12}, Writes: VD, layout: layoutMemory},
	{Name: "SFPLOAD", Op: SFPLOAD, Mods: mods{14, 15}, Reads: VD, Writes: VD, layout: layoutMemory},
	{Name: "SFPSTORE", Op: SFPSTORE, Mods: mods{0, 2, 3, 4, 6, 7, 9, 12, 14, 15}, Reads: VD, layout: layoutMemory},
	{Name: "SFPLOADI", Op: SFPLOADI, Mods: mods{0, 1, 2, 4}, Writes: VD, layout: layoutWide},
	{Name: "SFPLOADI", Op: SFPLOADI, Mods: mods{8, 10}, Reads: VD, Writes: VD, layout: layoutWide},
	{Name: "SFPMOV", Op: SFPMOV, Mods: mods{0, 1, 2}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPCONFIG", Op: SFPCONFIG, Mods: mods{0}, FixedReads: 0x01, missesFixed: true, Writes: VD, layout: layoutImm16},
	{Name: "SFPCONFIG", Op: SFPCONFIG, Mods: mods{1}, Writes: VD, layout: layoutImm16},

	{Name: "SFPMAD", Op: SFPMAD, Mods: mods{0}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPMAD", Op: SFPMAD, Mods: mods{1, 2, 3}, Reads: VA | VB | VC, Writes: VD, Slow: true, chips: blackhole, layout: layoutABCD},
	{Name: "SFPADD", Op: SFPADD, Mods: mods{0}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPADD", Op: SFPADD, Mods: mods{1, 2, 3}, Reads: VA | VB | VC, Writes: VD, Slow: true, chips: blackhole, layout: layoutABCD},
	{Name: "SFPMUL", Op: SFPMUL, Mods: mods{0}, Reads: VA | VB | VC, Writes: VD, Slow: true, layout: layoutABCD},
	{Name: "SFPMUL", Op: SFPMUL, Mods: mods{1}, Reads: VA | VB | VC, Writes: VD, Slow: true, chips: blackhole, layout: layoutABCD},
	{Name: "SFPADDI", Op: SFPADDI, Mods: mods{0}, Reads: VD, Writes: VD, Slow: true, layout: layoutImm16},
	{Name: "SFPMULI", Op: SFPMULI, Mods: mods{0}, Reads: VD, Writes: VD, Slow: true, layout: layoutImm16},
	{Name: "SFPLUT", Op: SFPLUT, Mods: mods{4}, FixedReads: 0x0f, Writes: VD, Slow: true, layout: layoutWide},
	{Name: "SFPLUTFP32", Op: SFPLUTFP32, Mods: mods{2}, FixedReads: 0x7f, Writes: VD, Slow: true, layout: layoutD},
	{Name: "SFPMUL24", Op: SFPMUL24, Mods: mods{0, 1}, Reads: VA | VB | VC, Writes: VD, Slow: true, chips: blackhole, layout: layoutABCD},
	{Name: "SFPARECIP", Op: SFPARECIP, Mods: mods{0}, Reads: VC, Writes: VD, chips: blackhole, layout: layoutImm12},

	{Name: "SFPDIVP2", Op: SFPDIVP2, Mods: mods{0, 1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPEXEXP", Op: SFPEXEXP, Mods: mods{0, 1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPEXEXP", Op: SFPEXEXP, Mods: mods{2, 10}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPEXMAN", Op: SFPEXMAN, Mods: mods{0, 1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETEXP", Op: SFPSETEXP, Mods: mods{0, 2}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETEXP", Op: SFPSETEXP, Mods: mods{1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETMAN", Op: SFPSETMAN, Mods: mods{0}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETMAN", Op: SFPSETMAN, Mods: mods{1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETSGN", Op: SFPSETSGN, Mods: mods{0}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPSETSGN", Op: SFPSETSGN, Mods: mods{1}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPABS", Op: SFPABS, Mods: mods{0, 1}, Reads: VC, Writes: VD, layout: layoutImm12},

	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{4, 6}, Reads: VC | VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{0, 2, 8, 10}, Reads: VC | VD, Writes: VD, SetsFlag: true, missed: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{5}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPIADD", Op: SFPIADD, Mods: mods{1, 9}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPAND", Op: SFPAND, Mods: mods{0}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPAND", Op: SFPAND, Mods: mods{1}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, chips: blackhole, layout: layoutBCD},
	{Name: "SFPOR", Op: SFPOR, Mods: mods{0}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPOR", Op: SFPOR, Mods: mods{1}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, chips: blackhole, layout: layoutBCD},
	{Name: "SFPXOR", Op: SFPXOR, Mods: mods{0}, Reads: VC | VD, Writes: VD, layout: layoutImm12},
	{Name: "SFPNOT", Op: SFPNOT, Mods: mods{0}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPLZ", Op: SFPLZ, Mods: mods{0, 4}, Reads: VC, Writes: VD, layout: layoutImm12},
	{Name: "SFPLZ", Op: SFPLZ, Mods: mods{2}, Reads: VC, Writes: VD, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{0}, Reads: VC | VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{1}, Reads: VD, Writes: VD, missed: VD, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{2}, Reads: VC | VD, Writes: VD, missed: VD, chips: blackhole, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{3}, Reads: VD, Writes: VD, missed: VD, chips: blackhole, layout: layoutImm12},
	{Name: "SFPSHFT", Op: SFPSHFT, Mods: mods{5, 7}, Reads: VC, Writes: VD, chips: blackhole, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{5}, Reads: VB | VC, Writes: VD, missed: VB, phantom: VD, layout: layoutBCD},

	{Name: "SFP_STOCH_RND", Op: SFPSTOCHRND, Mods: mods{1, 2, 3, 6, 7}, Reads: VC, Writes: VD, phantom: VB, layout: layoutRound},
	{Name: "SFPCAST", Op: SFPCAST, Mods: mods{0}, Reads: VC, Writes: VD, layout: layoutCD},
	{Name: "SFPCAST", Op: SFPCAST, Mods: mods{3}, Reads: VC, Writes: VD, chips: blackhole, layout: layoutCD},
	{Name: "SFPSWAP", Op: SFPSWAP, Mods: mods{0}, Reads: VC | VD, Writes: VC | VD, Blocks: true, layout: layoutImm12},
	{Name: "SFPSWAP", Op: SFPSWAP, Mods: mods{1, 2, 3, 9}, Reads: VC | VD, Writes: VC | VD, Blocks: true, missed: VC | VD, layout: layoutImm12},

	{Name: "SFPSETCC", Op: SFPSETCC, Mods: mods{0, 2, 4, 6}, Reads: VC, SetsFlag: true, layout: layoutImm12},
	{Name: "SFPLE", Op: SFPLE, Mods: mods{1}, Reads: VC | VD, SetsFlag: true, chips: blackhole, layout: layoutImm12},
	{Name: "SFPLE", Op: SFPLE, Mods: mods{8}, Reads: VC | VD, Writes: VD, chips: blackhole, layout: layoutImm12},
	{Name: "SFPGT", Op: SFPGT, Mods: mods{1}, Reads: VC | VD, SetsFlag: true, chips: blackhole, layout: layoutImm12},
	{Name: "SFPGT", Op: SFPGT, Mods: mods{8}, Reads: VC | VD, Writes: VD, chips: blackhole, layout: layoutImm12},
	{Name: "SFPENCC", Op: SFPENCC, Mods: mods{0, 10}, layout: layoutImm12},
	{Name: "SFPCOMPC", Op: SFPCOMPC, Mods: mods{0}, layout: layoutImm12},
	{Name: "SFPPUSHC", Op: SFPPUSHC, Mods: mods{0}, layout: layoutImm12},
	{Name: "SFPPOPC", Op: SFPPOPC, Mods: mods{0}, layout: layoutImm12},

	{Name: "SFPTRANSP", Op: SFPTRANSP, Mods: mods{0}, FixedReads: 0xff, FixedWrites: 0xff, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{3}, Reads: VC, Writes: VD, Slow: true, shuffles: true, missed: VC, layout: layoutImm12},
	{Name: "SFPSHFT2", Op: SFPSHFT2, Mods: mods{4}, Reads: VC, Writes: VD, Slow: true, shuffles: true, missed: VC, chips: blackhole, layout: layoutImm12},
}

// rows indexes the table by opcode and mode; families holds one row of each opcode.
var rows, families = indexTable()

func indexTable() (rows *[256][16]*Spec, families *[256]*Spec) {
	rows, families = new([256][16]*Spec), new([256]*Spec)
	for i := range table {
		spec := &table[i]
		if spec.chips == 0 {
			spec.chips = bothChips
		}
		families[spec.Op] = spec
		for _, mod := range spec.Mods {
			rows[spec.Op][mod] = spec
		}
	}
	return rows, families
}

// Spec returns the row for an instruction in one mode, or nil if the chip has none.
func (c *Chip) Spec(op Opcode, mod uint8) *Spec {
	if int(mod) >= len(rows[op]) {
		return nil
	}
	if spec := rows[op][mod]; spec != nil && spec.chips&c.member != 0 {
		return spec
	}
	return nil
}

// EscapesInterlock reports whether the interlock overlooks any of the instruction's reads.
func (s *Spec) EscapesInterlock() bool { return s.missed != 0 || s.missesFixed }

// Has reports whether the chip has an instruction in the given mode.
func (c *Chip) Has(op Opcode, mod uint8) bool { return c.Spec(op, mod) != nil }

func (op Opcode) String() string {
	if family := families[op]; family != nil {
		return family.Name
	}
	return fmt.Sprintf("opcode %#02x", uint8(op))
}
