package rv32

import "math/bits"

type operation struct{ funct7, funct3 uint32 }

// operations holds the register-register instructions. Those with an immediate reuse them.
var operations = map[operation]func(a, b uint32) uint32{
	{0x00, 0}: func(a, b uint32) uint32 { return a + b },
	{0x20, 0}: func(a, b uint32) uint32 { return a - b },
	{0x00, 1}: func(a, b uint32) uint32 { return a << (b & 31) },
	{0x00, 2}: func(a, b uint32) uint32 { return bit(int32(a) < int32(b)) },
	{0x00, 3}: func(a, b uint32) uint32 { return bit(a < b) },
	{0x00, 4}: func(a, b uint32) uint32 { return a ^ b },
	{0x00, 5}: func(a, b uint32) uint32 { return a >> (b & 31) },
	{0x20, 5}: func(a, b uint32) uint32 { return uint32(int32(a) >> (b & 31)) },
	{0x00, 6}: func(a, b uint32) uint32 { return a | b },
	{0x00, 7}: func(a, b uint32) uint32 { return a & b },

	// M
	{0x01, 0}: func(a, b uint32) uint32 { return a * b },
	{0x01, 1}: func(a, b uint32) uint32 { return uint32(int64(int32(a)) * int64(int32(b)) >> 32) },
	{0x01, 2}: func(a, b uint32) uint32 { return uint32(int64(int32(a)) * int64(b) >> 32) },
	{0x01, 3}: func(a, b uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) },
	{0x01, 4}: func(a, b uint32) uint32 { q, _ := divide(int32(a), int32(b)); return q },
	{0x01, 5}: func(a, b uint32) uint32 { q, _ := divide(a, b); return q },
	{0x01, 6}: func(a, b uint32) uint32 { _, r := divide(int32(a), int32(b)); return r },
	{0x01, 7}: func(a, b uint32) uint32 { _, r := divide(a, b); return r },

	// Zba
	{0x10, 2}: func(a, b uint32) uint32 { return a<<1 + b },
	{0x10, 4}: func(a, b uint32) uint32 { return a<<2 + b },
	{0x10, 6}: func(a, b uint32) uint32 { return a<<3 + b },

	// pack and packh, which Blackhole takes from Zbkb
	{0x04, 4}: func(a, b uint32) uint32 { return b<<16 | a&0xffff },
	{0x04, 7}: func(a, b uint32) uint32 { return b&0xff<<8 | a&0xff },

	// Zbb
	{0x20, 4}: func(a, b uint32) uint32 { return ^(a ^ b) },
	{0x20, 6}: func(a, b uint32) uint32 { return a | ^b },
	{0x20, 7}: func(a, b uint32) uint32 { return a &^ b },
	{0x05, 4}: func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) },
	{0x05, 5}: func(a, b uint32) uint32 { return min(a, b) },
	{0x05, 6}: func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) },
	{0x05, 7}: func(a, b uint32) uint32 { return max(a, b) },
	{0x30, 1}: func(a, b uint32) uint32 { return bits.RotateLeft32(a, int(b&31)) },
	{0x30, 5}: func(a, b uint32) uint32 { return bits.RotateLeft32(a, -int(b&31)) },
}

// unary holds Zbb's instructions of one operand, by their word with rd and rs1 zero.
var unary = map[word]func(a uint32) uint32{
	0x60001013: func(a uint32) uint32 { return uint32(bits.LeadingZeros32(a)) },
	0x60101013: func(a uint32) uint32 { return uint32(bits.TrailingZeros32(a)) },
	0x60201013: func(a uint32) uint32 { return uint32(bits.OnesCount32(a)) },
	0x60401013: func(a uint32) uint32 { return uint32(int8(a)) },
	0x60501013: func(a uint32) uint32 { return uint32(int16(a)) },
	0x69805013: bits.ReverseBytes32,
	0x28705013: fillNonzeroBytes,
}

const rdAndRs1 = 0x000f8f80

// compute gives the result of an opImm or opReg instruction whose registers hold a and b.
func (w word) compute(a, b uint32) (result uint32, ok bool) {
	if f := unary[w&^rdAndRs1]; f != nil {
		return f(a), true
	}
	op := operation{w.funct7(), w.funct3()}
	if w.opcode() == opImm {
		b = w.immI()
		switch op {
		case operation{0x00, 1}, operation{0x00, 5}, operation{0x20, 5}, operation{0x30, 5}: // shifts keep funct7
		default:
			if op.funct3&3 == 1 {
				return 0, false
			}
			op.funct7 = 0
		}
	}
	if f := operations[op]; f != nil {
		return f(a, b), true
	}
	return 0, false
}

// taken decides a branch whose registers hold a and b.
func (w word) taken(a, b uint32) (taken, ok bool) {
	switch w.funct3() >> 1 {
	case 0:
		taken = a == b
	case 2:
		taken = int32(a) < int32(b)
	case 3:
		taken = a < b
	default:
		return false, false
	}
	return taken != (w.funct3()&1 == 1), true
}

// divide follows RISC-V, where dividing by zero gives all ones and leaves the dividend.
func divide[T int32 | uint32](a, b T) (quotient, remainder uint32) {
	if b == 0 {
		return ^uint32(0), uint32(a)
	}
	return uint32(a / b), uint32(a % b)
}

func fillNonzeroBytes(a uint32) uint32 {
	for mask := uint32(0xff); mask != 0; mask <<= 8 {
		if a&mask != 0 {
			a |= mask
		}
	}
	return a
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
