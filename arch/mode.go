package arch

// An instruction's Mod field chooses among its variants. Where the field is a set of bits, so are these names.

// Plain is the mode of an instruction that has no other, or that takes all its operands from registers.
const Plain = 0

// Immediate makes SFPSETEXP, SFPSETMAN, SFPSETSGN, SFPIADD and SFPSHFT take the immediate in place of a register.
const Immediate = 1

// SFPLOAD and SFPSTORE: what Dst holds.
const (
	DstFloat         = 0 // whichever float format Dst is in
	DstBF16          = 2
	DstFP32          = 3
	DstInt32         = 4
	DstUint16        = 6
	DstRaw32         = 7
	DstRawHalves     = 9  // the two halves exchanged
	DstSignMagnitude = 12 // converts to and from two's complement, if Chip.SignMagnitudeDst
	DstLowHalf       = 14
	DstHighHalf      = 15
)

// SFPLOADI: how the 16-bit immediate is widened.
const (
	LoadBF16     = 0
	LoadFP16     = 1
	LoadUnsigned = 2
	LoadSigned   = 4
	LoadHighHalf = 8  // keeps the low half
	LoadLowHalf  = 10 // keeps the high half
)

// SFPMAD, SFPADD and SFPMUL.
const (
	NegateProduct = 1
	NegateAddend  = 2
)

// SFPIADD, beside Immediate. Without KeepFlags it also keeps just the lanes whose result is negative.
const (
	Subtract  = 2
	KeepFlags = 4
	// InvertFlag keeps the other lanes. SFPEXEXP has it too.
	InvertFlag = 8
)

// SFPEXEXP.
const (
	KeepBias     = 1
	TestExponent = 2
)

// SFPSHFT, beside Immediate.
const (
	ShiftArithmetic = 2
	ShiftFromVC     = 4 // with an immediate distance: shift VC, and not VD
)

// SFPLZ.
const (
	TestNonzero = 2
	IgnoreSign  = 4
)

// SFPSETCC: which lanes stay enabled.
const (
	IfNegative    = 0
	IfNonzero     = 2
	IfNotNegative = IfNegative ^ OppositeTest
	IfZero        = IfNonzero ^ OppositeTest
	OppositeTest  = 4
)

// SFP_STOCH_RND: what an fp32 is rounded to.
const (
	ToBF16   = 1
	ToUint8  = 2
	ToInt8   = 3
	ToUint16 = 6
	ToInt16  = 7
)

// SFPSWAP. Plain exchanges the registers.
const (
	MinToVD            = 1
	MinToVDInHalf      = 2 // in lanes 0 to 15, and the maximum in the others
	MinToVDInAlternate = 3 // in lanes 0 to 7 and 16 to 23
	MaxToVD            = 9
)

// SFPSHFT2.
const (
	RotateLanes = 3
	ShiftLanes  = 4
	ShiftBits   = 5
)

// Instructions with one or two other modes.
const (
	MoveNegated       = 1  // SFPMOV
	MoveAllLanes      = 2  // SFPMOV, whatever the flags say
	AbsFloat          = 1  // SFPABS; Plain is for integers
	NoHiddenBit       = 1  // SFPEXMAN
	AddToExponent     = 1  // SFPDIVP2; Plain sets the exponent
	ExponentFromVD    = 2  // SFPSETEXP takes VD's exponent field; Plain takes its low bits
	FromVB            = 1  // SFPAND and SFPOR read VB, and not VD
	HighProduct       = 1  // SFPMUL24
	FlipSignMagnitude = 3  // SFPCAST; Plain converts to fp32
	CompareToFlags    = 1  // SFPGT and SFPLE
	CompareToMask     = 8  // SFPGT and SFPLE
	ConfigImmediate   = 1  // SFPCONFIG; Plain takes L0
	EnableFromImm     = 10 // SFPENCC; Plain enables all lanes
	LUTKeepSign       = 4  // SFPLUT
	LUTSixFP16        = 2  // SFPLUTFP32: six pieces with fp16 coefficients
	FromSavedCounter  = 4  // INCRWC
)

// modeNames is what headers call the modes that sfpugen emits. SFPI renames its own names from time to time.
var modeNames = map[Opcode]map[uint8]string{
	SFPLOAD:  dstModeNames,
	SFPSTORE: dstModeNames,
	SFPLOADI: {LoadBF16: "BF16", LoadFP16: "FP16", LoadUnsigned: "UINT16", LoadSigned: "INT16", LoadLowHalf: "LOW_HALF"},
	SFPMAD:   negationNames,
	SFPADD:   negationNames,
	SFPMUL:   {NegateProduct: negationNames[NegateProduct]},
	SFPIADD: {
		KeepFlags: "ADD", Plain: "ADD_LT0", InvertFlag: "ADD_GE0",
		Subtract | KeepFlags: "SUB", Subtract: "SUB_LT0", Subtract | InvertFlag: "SUB_GE0",
		Immediate | KeepFlags: "ADDI", Immediate: "ADDI_LT0", Immediate | InvertFlag: "ADDI_GE0",
	},
	SFPEXEXP: {KeepBias: "BIASED", TestExponent: "EXP_LT0", TestExponent | InvertFlag: "EXP_GE0"},
	SFPSHFT: {
		Immediate: "IMM", ShiftArithmetic: "SIGNED", Immediate | ShiftArithmetic: "IMM_SIGNED",
		Immediate | ShiftFromVC: "IMM_VC", Immediate | ShiftArithmetic | ShiftFromVC: "IMM_VC_SIGNED",
	},
	SFPSETCC:    {IfNegative: "LT0", IfNonzero: "NE0", IfNotNegative: "GE0", IfZero: "EQ0"},
	SFPSTOCHRND: {ToBF16: "TO_BF16", ToUint8: "TO_UINT8", ToInt8: "TO_INT8", ToUint16: "TO_UINT16", ToInt16: "TO_INT16"},
	SFPSWAP:     {MinToVD: "MIN", MaxToVD: "MAX"},
	SFPSHFT2:    {ShiftBits: "BITS"},
	SFPMOV:      {MoveNegated: "NEGATE", MoveAllLanes: "ALL_LANES"},
	SFPABS:      {Plain: "INTEGER", AbsFloat: "FLOAT"},
	SFPLZ:       {IgnoreSign: "NO_SIGN"},
	SFPEXMAN:    {NoHiddenBit: "NO_HIDDEN_BIT"},
	SFPDIVP2:    {AddToExponent: "ADD_EXP"},
	SFPSETEXP:   {Immediate: "IMM", ExponentFromVD: "COPY_EXP"},
	SFPSETMAN:   {Immediate: "IMM"},
	SFPSETSGN:   {Immediate: "IMM"},
	SFPAND:      {FromVB: "USE_VB"},
	SFPOR:       {FromVB: "USE_VB"},
	SFPMUL24:    {HighProduct: "HIGH"},
	SFPCAST:     {Plain: "TO_FP32", FlipSignMagnitude: "FLIP_SIGN_MAG"},
	SFPGT:       compareNames,
	SFPLE:       compareNames,
	SFPLUT:      {LUTKeepSign: "KEEP_SIGN"},
	SFPLUTFP32:  {LUTSixFP16: "SIX_FP16"},
}

var (
	dstModeNames  = map[uint8]string{DstFloat: "DST_FLOAT", DstInt32: "DST_INT32", DstUint16: "DST_UINT16"}
	negationNames = map[uint8]string{NegateProduct: "NEG_AB", NegateAddend: "NEG_C", NegateProduct | NegateAddend: "NEG_AB_C"}
	compareNames  = map[uint8]string{CompareToFlags: "TO_FLAGS", CompareToMask: "TO_MASK"}
)

// ModeName returns the name that headers give the instruction's mode, or "" if it has none.
func (in Instr) ModeName() string { return modeNames[in.Op][in.Mod] }
