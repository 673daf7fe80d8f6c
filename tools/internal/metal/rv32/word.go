package rv32

import "math/bits"

// A word is one instruction.
type word uint32

const (
	opLoad   = 0x03
	opFence  = 0x0f
	opImm    = 0x13
	opAUIPC  = 0x17
	opStore  = 0x23
	opReg    = 0x33
	opLUI    = 0x37
	opBranch = 0x63
	opJALR   = 0x67
	opJAL    = 0x6f
)

// tensix reports whether w is an inline Tensix instruction, and which. These
// take the encodings of compressed instructions, rotated left by two bits.
func (w word) tensix() (uint32, bool) { return bits.RotateLeft32(uint32(w), -2), w&3 != 3 }

func (w word) field(shift, width int) uint32 { return uint32(w) >> shift & (1<<width - 1) }

// sign returns the top bit of w, copied into every place from the given one up.
func (w word) sign(from int) uint32 { return uint32(int32(w)>>31) << from }

func (w word) opcode() uint32 { return w.field(0, 7) }
func (w word) rd() uint32     { return w.field(7, 5) }
func (w word) funct3() uint32 { return w.field(12, 3) }
func (w word) rs1() uint32    { return w.field(15, 5) }
func (w word) rs2() uint32    { return w.field(20, 5) }
func (w word) funct7() uint32 { return w.field(25, 7) }

func (w word) immI() uint32 { return w.sign(11) | w.field(20, 11) }
func (w word) immS() uint32 { return w.sign(11) | w.field(25, 6)<<5 | w.field(7, 5) }
func (w word) immU() uint32 { return w.field(12, 20) << 12 }

func (w word) immB() uint32 {
	return w.sign(12) | w.field(7, 1)<<11 | w.field(25, 6)<<5 | w.field(8, 4)<<1
}

func (w word) immJ() uint32 {
	return w.sign(20) | w.field(12, 8)<<12 | w.field(20, 1)<<11 | w.field(21, 10)<<1
}
