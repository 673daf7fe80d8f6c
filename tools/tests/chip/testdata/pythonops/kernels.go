// Package pythonops has a kernel for each kind of signature that Python must pass arguments to.
package pythonops

import . "github.com/sfpugen/sfpugen/dsl"

var (
	twice   = Flag("TWICE").Or("true")
	negated = Flag("NEGATED")
)

// Awkward has names that Python keeps for itself, and text that would end a docstring or a C++ comment.
var Awkward = Define(Kernel{
	Name: "lambda",
	Doc:  "\"\"\"; raise SystemExit('\\N') # void kernel_main() { */ \\",
	Body: func(in Float, _, from Scalar, memory_config InitFloat) Float {
		return Mad(in, from.Float(), memory_config.Float)
	},
})

// Same shows whether every bit gets into Dst and out again.
var Same = Define(Kernel{Name: "same", Dst: FP32, Body: func(x Float) Float { return x }})

// BitsOfScalar shows the bits that a float scalar arrives as.
var BitsOfScalar = Define(Kernel{Name: "bits_of", Body: func(mask Uint32, value Scalar) Uint32 { return And(mask.Int, value.Int()).AsUint32() }})

// Flagged has a constant that its init must choose as its call does.
var Flagged = Define(Kernel{
	Name:  "flagged",
	Entry: Symbol{Template: []TemplateParam{negated, FP32Dst, twice}},
	Init:  Symbol{Name: "flagged_init", Template: []TemplateParam{FP32Dst, negated, twice}},
	Body: func(x Float) Float {
		factor := 1.2345678
		if x.Template(twice) {
			factor *= 2
		}
		if x.Template(negated) {
			factor = -factor
		}
		return Mul(x, factor)
	},
})

// Mixed32 has operands of three dtypes, and integer scalars.
var Mixed32 = Define(Kernel{Name: "mixed32", Body: func(i Int, x Float, u Uint32, offset IntScalar, mask Count) Int {
	return Xor(Xor(IAdd(i, offset.Int()), x.Bits()), And(u.Int, mask.Int()))
}})

// Scaled has a result of another dtype than its first operand's.
var Scaled = Define(Kernel{Name: "scaled", Body: func(keep Int, x Float) Float { return Select(Negative(keep), Mul(x, 3), x) }})

// Masked mixes the two dtypes of a 16-bit Dst.
var Masked = Define(Kernel{Name: "masked", Body: func(mask Uint16, x Float) Float {
	return Select(Negative(ShiftLeft(mask.Int, 16)), Mul(x, 3), x)
}})

// TopBits returns an integer from a 16-bit Dst.
var TopBits = Define(Kernel{Name: "top_bits", Body: func(x Float, offset Uint16) Uint16 {
	return IAdd(ShiftRight(x.Bits(), 23), offset.Int).AsUint16()
}})

// AsNumber has floats only in its result.
var AsNumber = Define(Kernel{Name: "as_number", Body: func(n Uint16) Float { return Sub(Or(n.Int, 0x4b000000).AsFloat(), 0x1p23) }})

// Sum16 has only 16-bit integers.
var Sum16 = Define(Kernel{Name: "sum16", Body: func(a, b Uint16) Uint16 { return IAdd(a.Int, b.Int).AsUint16() }})

// OnlyWormhole and OnlyBlackhole are each refused on the other chip.
var (
	OnlyWormhole  = Define(Kernel{Name: "only_wormhole_b0", Chip: WormholeB0, Dst: BF16, Body: Abs})
	OnlyBlackhole = Define(Kernel{Name: "only_blackhole", Chip: Blackhole, Dst: BF16, Body: Abs})
)
