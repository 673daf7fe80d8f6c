// Package arch describes the two supported chips as data: their registers,
// and one row per instruction with its operands, timing, encoding and spelling.
//
// The facts come from Tenstorrent's ISA manual (tt-isa-documentation) and its
// simulator (ttsim). Only the modes that the simulator runs are listed.
package arch

import "slices"

// Sizes that both chips share.
const (
	Lanes          = 32 // lanes in one row
	Registers      = 8  // general registers, L0 to L7
	FlagStackDepth = 8
	RowStride      = 2  // Dst address units from one row to the next
	TileStride     = 64 // Dst address units from one tile to the next
	RowsPerCall    = 8  // rows in one face, which is what tt-metal asks of one call
	MostRowsInStep = 7  // what the four bits of an INCRWC can add to the Dst counter
	ReplaySlots    = 16 // the SFPU's half of the replay buffer; the rest is the matrix unit's
)

// A Chip is one Tenstorrent architecture.
type Chip struct {
	Name  string // as in tt-metal's folder names
	Title string
	Short string // as in the compiler's -mcpu flag

	// Interlocked chips stall on a result that is not ready. Others read the old value.
	Interlocked bool
	// IEEESpecials says that the multiply-add keeps the sign of zero and returns one canonical NaN.
	IEEESpecials bool
	// Gathers says that the core may fuse instructions, which only load_replay_buf stops during a recording.
	Gathers bool
	// AddrModeKeep is how a load or store names ADDR_MOD_7, which leaves the Dst counter alone.
	AddrModeKeep uint8
	// SignMagnitudeDst says that loads and stores in mode 12 convert between sign-magnitude and two's complement.
	SignMagnitudeDst bool
	// Thread numbers the configuration registers that steer Dst addressing.
	Thread ThreadConfig

	addrModeShift uint8
	rows          []Spec
	index         *[256][16]*Spec // by opcode and mode
}

// ThreadConfig holds register numbers as SETC16 takes them.
type ThreadConfig struct {
	DstOffset    int
	AddrModeBase int // adds 4 to a load's or store's address mode; -1 on a chip without it
	// The first of eight registers, one per address mode.
	AddrModeDst, AddrModeBias int
	// AddrModeSrc up to AddrModeDst steer the matrix unit only.
	AddrModeSrc int
}

// The supported chips.
var (
	WormholeB0 = NewChip(Chip{
		Name: "wormhole_b0", Title: "Wormhole B0", Short: "wh",
		AddrModeKeep: 3, addrModeShift: 14,
		SignMagnitudeDst: true,
		Thread:           ThreadConfig{DstOffset: 1, AddrModeBase: 2, AddrModeSrc: 7, AddrModeDst: 23, AddrModeBias: 48},
	}, commonRows...)
	Blackhole = NewChip(Chip{
		Name: "blackhole", Title: "Blackhole", Short: "bh",
		Interlocked: true, IEEESpecials: true, Gathers: true,
		AddrModeKeep: 7, addrModeShift: 13,
		Thread: ThreadConfig{DstOffset: 1, AddrModeBase: -1, AddrModeSrc: 12, AddrModeDst: 28, AddrModeBias: 47},
	}, slices.Concat(commonRows, blackholeRows)...)
	Chips = []*Chip{WormholeB0, Blackhole}
)

func (c *Chip) String() string { return c.Name }

// ChipNamed finds a chip by its name or short name, in any letter case.
func ChipNamed(name string) (*Chip, error) {
	return named("chip", name, Chips, func(c *Chip) string { return c.Short })
}
