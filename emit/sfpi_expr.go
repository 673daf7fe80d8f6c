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

// spellings gives each instruction's C++, with its register fields, or pinned registers, in braces. Its immediate
// is {int} as a signed number, {float} as a bf16, and {half} as 16 bits that may come from a scalar.
// The compiler overwrites the first operand of a two-address instruction, so that one is {D}.
var spellings = map[mode]string{
	{arch.SFPLOADI, arch.LoadBF16}:                                           "op::bf16({half})",
	{arch.SFPLOADI, arch.LoadFP16}:                                           "op::fp16({half})",
	{arch.SFPLOADI, arch.LoadUnsigned}:                                       "op::uint16({half})",
	{arch.SFPLOADI, arch.LoadSigned}:                                         "op::int16({half})",
	{arch.SFPLOADI, arch.LoadLowHalf}:                                        "op::with_low_half({D}, {half})",
	{arch.SFPMOV, arch.Plain}:                                                "op::same({C})",
	{arch.SFPMOV, arch.MoveNegated}:                                          "op::negate({C})",
	{arch.SFPMAD, arch.Plain}:                                                "op::mad({A}, {B}, {C})",
	{arch.SFPMAD, arch.NegateProduct}:                                        "op::mad<1>({A}, {B}, {C})",
	{arch.SFPMAD, arch.NegateAddend}:                                         "op::mad<2>({A}, {B}, {C})",
	{arch.SFPMAD, arch.NegateProduct | arch.NegateAddend}:                    "op::mad<3>({A}, {B}, {C})",
	{arch.SFPADDI, arch.Plain}:                                               "op::add({D}, {float})",
	{arch.SFPMULI, arch.Plain}:                                               "op::mul({D}, {float})",
	{arch.SFPMUL24, arch.Plain}:                                              "op::mul23_low({A}, {B})",
	{arch.SFPMUL24, arch.HighProduct}:                                        "op::mul23_high({A}, {B})",
	{arch.SFPLUT, arch.LUTKeepSign}:                                          "op::lut3({L3}, {L0}, {L1}, {L2})",
	{arch.SFPARECIP, arch.Plain}:                                             "op::approx_recip({C})",
	{arch.SFPDIVP2, arch.AddToExponent}:                                      "op::add_exponent({C}, {int})",
	{arch.SFPEXEXP, arch.Plain}:                                              "op::exponent({C})",
	{arch.SFPEXEXP, arch.KeepBias}:                                           "op::biased_exponent({C})",
	{arch.SFPEXMAN, arch.Plain}:                                              "op::significand({C})",
	{arch.SFPEXMAN, arch.NoHiddenBit}:                                        "op::mantissa({C})",
	{arch.SFPSETEXP, arch.Plain}:                                             "op::with_exponent({C}, {D})",
	{arch.SFPSETEXP, arch.Immediate}:                                         "op::with_exponent({C}, {int})",
	{arch.SFPSETEXP, arch.ExponentFromVD}:                                    "op::copy_exponent({C}, {D})",
	{arch.SFPSETMAN, arch.Plain}:                                             "op::with_mantissa({C}, {D})",
	{arch.SFPSETMAN, arch.Immediate}:                                         "op::with_mantissa({C}, {int})",
	{arch.SFPSETSGN, arch.Plain}:                                             "op::with_sign({C}, {D})",
	{arch.SFPSETSGN, arch.Immediate}:                                         "op::with_sign({C}, {int})",
	{arch.SFPABS, arch.Plain}:                                                "op::iabs({C})",
	{arch.SFPABS, arch.AbsFloat}:                                             "op::abs({C})",
	{arch.SFPIADD, arch.KeepFlags}:                                           "op::iadd({D}, {C})",
	{arch.SFPIADD, arch.KeepFlags | arch.Immediate}:                          "op::iadd({C}, {int})",
	{arch.SFPIADD, arch.KeepFlags | arch.Subtract}:                           "op::isub({C}, {D})",
	{arch.SFPAND, arch.Plain}:                                                "op::bit_and({D}, {C})",
	{arch.SFPAND, arch.FromVB}:                                               "op::bit_and({C}, {B})",
	{arch.SFPOR, arch.Plain}:                                                 "op::bit_or({D}, {C})",
	{arch.SFPOR, arch.FromVB}:                                                "op::bit_or({C}, {B})",
	{arch.SFPXOR, arch.Plain}:                                                "op::bit_xor({D}, {C})",
	{arch.SFPNOT, arch.Plain}:                                                "op::bit_not({C})",
	{arch.SFPLZ, arch.Plain}:                                                 "op::leading_zeros({C})",
	{arch.SFPLZ, arch.IgnoreSign}:                                            "op::magnitude_leading_zeros({C})",
	{arch.SFPSHFT, arch.Plain}:                                               "op::shift({D}, {C})",
	{arch.SFPSHFT, arch.Immediate}:                                           "op::shift({D}, {int})",
	{arch.SFPSHFT, arch.ShiftArithmetic}:                                     "op::shift_signed({D}, {C})",
	{arch.SFPSHFT, arch.Immediate | arch.ShiftFromVC}:                        "op::shift({C}, {int})",
	{arch.SFPSHFT, arch.Immediate | arch.ShiftFromVC | arch.ShiftArithmetic}: "op::shift_signed({C}, {int})",
	{arch.SFPSTOCHRND, arch.ToBF16}:                                          "op::round_to<sfpi::vFloat16b>({C})",
	{arch.SFPSTOCHRND, arch.ToUint8}:                                         "op::round_to<sfpi::vUInt8>({C})",
	{arch.SFPSTOCHRND, arch.ToInt8}:                                          "op::round_to<sfpi::vSMag8>({C})",
	{arch.SFPSTOCHRND, arch.ToUint16}:                                        "op::round_to<sfpi::vUInt16>({C})",
	{arch.SFPSTOCHRND, arch.ToInt16}:                                         "op::round_to<sfpi::vSMag16>({C})",
	{arch.SFPCAST, arch.Plain}:                                               "op::to_float({C})",
	{arch.SFPCAST, arch.FlipSignMagnitude}:                                   "op::flip_sign_magnitude({C})",
	{arch.SFPSWAP, arch.MinToVD}:                                             "op::min({D}, {C})",
	{arch.SFPSWAP, arch.MaxToVD}:                                             "op::max({D}, {C})",
	{arch.SFPGT, arch.CompareToMask}:                                         "op::greater_mask({D}, {C})",
	{arch.SFPGT, arch.CompareToFlags}:                                        "{D} > {C}",
	{arch.SFPLE, arch.CompareToFlags}:                                        "{D} <= {C}",
	{arch.SFPSETCC, arch.IfNegative}:                                         "op::ints({C}) < 0",
	{arch.SFPSETCC, arch.IfNonzero}:                                          "op::ints({C}) != 0",
	{arch.SFPSETCC, arch.IfNotNegative}:                                      "op::ints({C}) >= 0",
	{arch.SFPSETCC, arch.IfZero}:                                             "op::ints({C}) == 0",
}

// spell writes an instruction as an expression of its operands. half is C++ for an immediate that comes from a scalar.
func spell(in arch.Instr, operands [4]string, half string) (string, error) {
	if in.Op == arch.SFPADD || in.Op == arch.SFPMUL {
		in.Op = arch.SFPMAD // the same instruction, which the compiler would fuse with its neighbours under these names
	}
	spelling, known := spellings[mode{in.Op, in.Mod}]
	if !known {
		return "", fmt.Errorf("the SFPI dialect has no spelling for %s in mode %d", in.Op, in.Mod)
	}
	if half == "" {
		half = fmt.Sprintf("%#04x", in.Imm)
	}
	return strings.NewReplacer(
		"{A}", operands[asm.A], "{B}", operands[asm.B], "{C}", operands[asm.C], "{D}", operands[asm.D],
		"{int}", fmt.Sprint(int16(in.Imm<<4)>>4), "{float}", floatLiteral(uint32(in.Imm)<<16), "{half}", half,
	).Replace(spelling), nil
}

// withoutTest splits an instruction that also tests its result into the plain one, and the adapter's name for the test.
func withoutTest(in arch.Instr) (plain arch.Instr, test string) {
	if plain, test = in, "<op::negative>"; in.Mod&arch.InvertFlag != 0 {
		test = "<op::not_negative>"
	}
	if plain.Mod = arch.Plain; in.Op == arch.SFPIADD {
		plain.Mod = in.Mod&^arch.InvertFlag | arch.KeepFlags
	}
	return plain, test
}

// isDecimal reports whether bits are a float that a decimal literal gives exactly: zero or a normal number.
func isDecimal(bits uint32) bool { return bits<<1 == 0 || bits>>23&0xff != 0 && bits>>23&0xff != 0xff }

func floatLiteral(bits uint32) string {
	if !isDecimal(bits) {
		return fmt.Sprintf("__builtin_bit_cast(float, %#xu)", bits)
	}
	text := strconv.FormatFloat(float64(math.Float32frombits(bits)), 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

// literal spells a whole constant, and leaves it to the compiler to load.
func literal(bits uint32) string {
	if isDecimal(bits) {
		return "vFloat(" + floatLiteral(bits) + ")"
	}
	return fmt.Sprintf("op::bits(%#x)", bits)
}

// constantRegister spells one of L8 to L14. The compiler knows the first four by their values.
func constantRegister(reg arch.Reg) string {
	if reg >= arch.FirstProgrammable {
		return fmt.Sprintf("vFloat(sfpi::vConstFloatPrgm%d)", reg-arch.FirstProgrammable)
	}
	return literal(arch.FixedConstants[reg])
}
