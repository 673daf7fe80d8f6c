package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

type mode struct {
	op  arch.Opcode
	mod uint8
}

// spellings gives each instruction's C++, with its fields and signed immediate in braces.
var spellings = map[mode]string{
	{arch.SFPMOV, 0}:      "op::move({C})",
	{arch.SFPMOV, 1}:      "op::negate({C})",
	{arch.SFPMAD, 0}:      "op::mad({A}, {B}, {C})",
	{arch.SFPMAD, 1}:      "op::mad<1>({A}, {B}, {C})",
	{arch.SFPMAD, 2}:      "op::mad<2>({A}, {B}, {C})",
	{arch.SFPMAD, 3}:      "op::mad<3>({A}, {B}, {C})",
	{arch.SFPADDI, 0}:     "{D} + {bf16}",
	{arch.SFPMUL24, 0}:    "op::mul23_low({A}, {B})",
	{arch.SFPMUL24, 1}:    "op::mul23_high({A}, {B})",
	{arch.SFPARECIP, 0}:   "op::approx_recip({C})",
	{arch.SFPDIVP2, 1}:    "sfpi::addexp({C}, {imm})",
	{arch.SFPEXEXP, 0}:    "op::exponent({C})",
	{arch.SFPEXEXP, 1}:    "op::biased_exponent({C})",
	{arch.SFPEXMAN, 0}:    "op::significand({C})",
	{arch.SFPEXMAN, 1}:    "op::mantissa({C})",
	{arch.SFPSETEXP, 0}:   "op::with_exponent({C}, {D})",
	{arch.SFPSETEXP, 1}:   "op::with_exponent({C}, {imm})",
	{arch.SFPSETMAN, 0}:   "op::with_mantissa({C}, {D})",
	{arch.SFPSETMAN, 1}:   "op::with_mantissa({C}, {imm})",
	{arch.SFPSETSGN, 0}:   "op::with_sign({C}, {D})",
	{arch.SFPSETSGN, 1}:   "op::with_sign({C}, {imm})",
	{arch.SFPABS, 0}:      "op::iabs({C})",
	{arch.SFPABS, 1}:      "sfpi::abs({C})",
	{arch.SFPIADD, 4}:     "op::iadd({C}, {D})",
	{arch.SFPIADD, 5}:     "op::iadd({C}, {imm})",
	{arch.SFPIADD, 6}:     "op::isub({C}, {D})",
	{arch.SFPAND, 0}:      "op::bit_and({D}, {C})",
	{arch.SFPOR, 0}:       "op::bit_or({D}, {C})",
	{arch.SFPXOR, 0}:      "op::bit_xor({D}, {C})",
	{arch.SFPNOT, 0}:      "op::bit_not({C})",
	{arch.SFPLZ, 0}:       "op::leading_zeros({C})",
	{arch.SFPLZ, 4}:       "op::magnitude_leading_zeros({C})",
	{arch.SFPSHFT, 0}:     "op::shift({D}, {C})",
	{arch.SFPSHFT, 1}:     "op::shift({D}, {imm})",
	{arch.SFPSHFT, 3}:     "op::shift_signed({D}, {imm})",
	{arch.SFPSTOCHRND, 1}: "op::round_bf16({C})",
	{arch.SFPSTOCHRND, 2}: "op::round_uint8({C})",
	{arch.SFPSTOCHRND, 3}: "op::round_int8({C})",
	{arch.SFPSTOCHRND, 6}: "op::round_uint16({C})",
	{arch.SFPSTOCHRND, 7}: "op::round_int16({C})",
	{arch.SFPCAST, 0}:     "op::to_float({C})",
	{arch.SFPCAST, 3}:     "op::flip_sign_magnitude({C})",
	{arch.SFPSWAP, 1}:     "op::min({D}, {C})",
	{arch.SFPSWAP, 9}:     "op::max({D}, {C})",
	{arch.SFPSETCC, 0}:    "op::ints({C}) < 0",
	{arch.SFPSETCC, 2}:    "op::ints({C}) != 0",
	{arch.SFPSETCC, 4}:    "op::ints({C}) >= 0",
	{arch.SFPSETCC, 6}:    "op::ints({C}) == 0",
}

// spell writes an instruction as an expression of its operands.
func spell(in arch.Instr, operands [4]string) string {
	return strings.NewReplacer(
		"{A}", operands[asm.A], "{B}", operands[asm.B], "{C}", operands[asm.C], "{D}", operands[asm.D],
		"{imm}", fmt.Sprint(int16(in.Imm<<4)>>4), "{bf16}", literal(uint32(in.Imm)<<16),
	).Replace(spellings[mode{in.Op, in.Mod}])
}

// withoutFlag splits an instruction that also tests its result into the plain one and the test.
func withoutFlag(in arch.Instr) (plain, test arch.Instr) {
	plain, test = in, arch.Instr{Op: arch.SFPSETCC, Mod: in.Mod & 8 >> 1}
	if plain.Mod = 0; in.Op == arch.SFPIADD {
		plain.Mod = in.Mod&3 | 4
	}
	return plain, test
}

// literal spells a constant so that the compiler loads it in as few instructions as it can be.
func literal(bits uint32) string {
	loads, exponent := asm.LoadConstant(bits), bits>>23&0xff
	switch {
	case exponent != 0 && exponent != 0xff && loads[0].Mod != asm.LoadSigned:
		text := strconv.FormatFloat(float64(math.Float32frombits(bits)), 'g', -1, 32)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return "vFloat(" + text + "f)"
	case len(loads) == 2:
		return fmt.Sprintf("op::bits(%#x)", bits)
	case loads[0].Mod == asm.LoadBF16:
		return fmt.Sprintf("op::bf16(%#x)", bits>>16)
	case loads[0].Mod == asm.LoadSigned:
		return fmt.Sprintf("op::int16(%d)", int32(bits))
	}
	return fmt.Sprintf("op::uint16(%d)", bits)
}

func constantRegister(reg arch.Reg) string {
	if reg >= arch.FirstProgrammable {
		return fmt.Sprintf("vFloat(sfpi::vConstFloatPrgm%d)", reg-arch.FirstProgrammable)
	}
	return map[arch.Reg]string{arch.RegZero: "op::zero()", arch.RegOne: "op::one()", arch.RegMinusOne: "op::minus_one()"}[reg]
}
