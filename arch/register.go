package arch

import (
	"fmt"
	"iter"
)

// A Reg names a vector register. L0 to L7 are general; the rest hold constants.
type Reg uint8

// The constant registers.
const (
	RegFraction Reg = 8 // 0.8373
	RegZero     Reg = 9
	RegOne      Reg = 10
	RegMinusOne Reg = 11 // programmable, but every kernel relies on -1.0
	// FirstProgrammable starts the registers that an init may set.
	FirstProgrammable Reg = 12
)

// Programmable is the number of registers that an init may set, L12 to L14.
const Programmable = 3

// FixedConstants gives the bits that L8 to L11 hold.
var FixedConstants = map[Reg]uint32{
	RegFraction: 0x3f56594b,
	RegZero:     0,
	RegOne:      0x3f800000,
	RegMinusOne: 0xbf800000,
}

// General reports whether an instruction can write r.
func (r Reg) General() bool { return r < Registers }

func (r Reg) String() string { return fmt.Sprintf("L%d", uint8(r)) }

// A RegSet is a set of registers, bit i for Li.
type RegSet uint16

// GeneralRegisters is L0 to L7.
const GeneralRegisters RegSet = 1<<Registers - 1

// Set returns the set that holds only r.
func (r Reg) Set() RegSet { return 1 << r }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// All yields the set's registers, lowest first.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for r := Reg(0); s>>r != 0; r++ {
			if s.Has(r) && !yield(r) {
				return
			}
		}
	}
}
