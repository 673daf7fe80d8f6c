package ir

import "github.com/sfpugen/sfpugen/arch"

// An Op is an operation. A lanewise one means exactly what its instruction in the table below does.
type Op uint8

// The operations.
const (
	Input     Op = iota + 1 // the row of input number Aux
	Const                   // the bits Aux in every lane
	Broadcast               // a scalar in every lane

	Mad
	Neg
	Abs
	AbsKeepNaN
	CopySign
	Min
	Max
	ApproxRecip
	Exponent
	BiasedExponent
	Significand
	Mantissa
	WithExponent
	CopyExponent
	WithMantissa
	AddExponent // adds Aux, a signed byte
	IAdd
	ISub
	IAbs
	And
	Or
	Xor
	Not
	Shift
	ShiftSigned
	LeadingZeros
	MagnitudeLeadingZeros
	Mul23Low
	Mul23High
	GreaterMask
	FlipSignMagnitude
	ToFloat
	RoundBF16
	RoundUint8
	RoundInt8
	RoundUint16
	RoundInt16

	Negative // the sign bit is set
	Zero     // all 32 bits are clear
	Greater  // in sign-magnitude order
	CondNot
	CondAnd
	Select // (condition, then, otherwise); the condition is a Cond or a Scalar

	Param
	ScalarConst
	ScalarAdd
	ScalarSub
	ScalarMul
	ScalarAnd
	ScalarOr
	ScalarXor
	ScalarShl
	ScalarShr
	ScalarEq
	ScalarLess
	ScalarSelect

	// Loop(start) is the loop's scalar. The values up to its EndLoop repeat while that is nonzero.
	Loop
	Phi     // (loop, initial): a vector that the loop carries
	Carry   // (phi, next): what the Phi holds on the next trip
	EndLoop // (loop, next scalar)
	Exit    // (phi, end of loop): what the Phi holds after the loop
)

// OpInfo is one row of the operation table.
type OpInfo struct {
	Name   string
	Args   []Type // Float stands for any vector
	Result Type

	// Instr is the instruction that defines a lanewise operation or a test, and
	// Fields says where it takes each argument.
	Instr    arch.Instr
	Fields   []arch.Field
	Commutes bool

	// Infix is the operator, in Go and C++ alike, of an operation that has one.
	Infix string
	// Eval computes a scalar operation of two arguments.
	Eval func(a, b uint32) uint32
}

func lanewise(name string, result Type, op arch.Opcode, mod uint8, fields ...arch.Field) OpInfo {
	args := []Type{Float, Float, Float}[:len(fields)]
	return OpInfo{Name: name, Args: args, Result: result, Instr: arch.Instr{Op: op, Mod: mod}, Fields: fields}
}

func (info OpInfo) commutes() OpInfo { info.Commutes = true; return info }

func (info OpInfo) infix(operator string) OpInfo { info.Infix = operator; return info }

func (info OpInfo) addingZero() OpInfo { info.Instr.C = arch.RegZero; return info }

func scalar(name, operator string, eval func(a, b uint32) uint32) OpInfo {
	return OpInfo{Name: name, Args: []Type{Scalar, Scalar}, Result: Scalar, Infix: operator, Eval: eval}
}

func truth(holds bool) uint32 {
	if holds {
		return 1
	}
	return 0
}

const va, vb, vc, vd = arch.VA, arch.VB, arch.VC, arch.VD

var ops = [...]OpInfo{
	Input:     {Name: "input", Result: Float},
	Const:     {Name: "const", Result: Float},
	Broadcast: {Name: "broadcast", Args: []Type{Scalar}, Result: Float},

	Mad:                   lanewise("mad", Float, arch.SFPMAD, 0, va, vb, vc),
	Neg:                   lanewise("neg", Float, arch.SFPMOV, 1, vc),
	Abs:                   lanewise("abs", Float, arch.SFPSETSGN, 1, vc),
	AbsKeepNaN:            lanewise("absKeepNaN", Float, arch.SFPABS, 1, vc),
	CopySign:              lanewise("copySign", Float, arch.SFPSETSGN, 0, vc, vd),
	Min:                   lanewise("min", Float, arch.SFPSWAP, 1, vd, vc).commutes(),
	Max:                   lanewise("max", Float, arch.SFPSWAP, 9, vd, vc).commutes(),
	ApproxRecip:           lanewise("approxRecip", Float, arch.SFPARECIP, 0, vc),
	Exponent:              lanewise("exponent", Int, arch.SFPEXEXP, 0, vc),
	BiasedExponent:        lanewise("biasedExponent", Int, arch.SFPEXEXP, 1, vc),
	Significand:           lanewise("significand", Int, arch.SFPEXMAN, 0, vc),
	Mantissa:              lanewise("mantissa", Int, arch.SFPEXMAN, 1, vc),
	WithExponent:          lanewise("withExponent", Float, arch.SFPSETEXP, 0, vc, vd),
	CopyExponent:          lanewise("copyExponent", Float, arch.SFPSETEXP, 2, vc, vd),
	WithMantissa:          lanewise("withMantissa", Float, arch.SFPSETMAN, 0, vc, vd),
	AddExponent:           lanewise("addExponent", Float, arch.SFPDIVP2, 1, vc),
	IAdd:                  lanewise("iadd", Int, arch.SFPIADD, 4, vd, vc).commutes(),
	ISub:                  lanewise("isub", Int, arch.SFPIADD, 6, vc, vd),
	IAbs:                  lanewise("iabs", Int, arch.SFPABS, 0, vc),
	And:                   lanewise("and", Int, arch.SFPAND, 0, vd, vc).commutes().infix("&"),
	Or:                    lanewise("or", Int, arch.SFPOR, 0, vd, vc).commutes().infix("|"),
	Xor:                   lanewise("xor", Int, arch.SFPXOR, 0, vd, vc).commutes().infix("^"),
	Not:                   lanewise("not", Int, arch.SFPNOT, 0, vc),
	Shift:                 lanewise("shift", Int, arch.SFPSHFT2, 5, vb, vc),
	ShiftSigned:           lanewise("shiftSigned", Int, arch.SFPSHFT, 2, vd, vc),
	LeadingZeros:          lanewise("leadingZeros", Int, arch.SFPLZ, 0, vc),
	MagnitudeLeadingZeros: lanewise("magnitudeLeadingZeros", Int, arch.SFPLZ, 4, vc),
	Mul23Low:              lanewise("mul23Low", Int, arch.SFPMUL24, 0, va, vb).addingZero(),
	Mul23High:             lanewise("mul23High", Int, arch.SFPMUL24, 1, va, vb).addingZero(),
	GreaterMask:           lanewise("greaterMask", Int, arch.SFPGT, 8, vd, vc),
	FlipSignMagnitude:     lanewise("flipSignMagnitude", Int, arch.SFPCAST, 3, vc),
	ToFloat:               lanewise("toFloat", Float, arch.SFPCAST, 0, vc),
	RoundBF16:             lanewise("roundBF16", Float, arch.SFPSTOCHRND, 1, vc),
	RoundUint8:            lanewise("roundUint8", Int, arch.SFPSTOCHRND, 2, vc),
	RoundInt8:             lanewise("roundInt8", Int, arch.SFPSTOCHRND, 3, vc),
	RoundUint16:           lanewise("roundUint16", Int, arch.SFPSTOCHRND, 6, vc),
	RoundInt16:            lanewise("roundInt16", Int, arch.SFPSTOCHRND, 7, vc),

	Negative: lanewise("negative", Cond, arch.SFPSETCC, 0, vc),
	Zero:     lanewise("zero", Cond, arch.SFPSETCC, 6, vc),
	Greater:  lanewise("greater", Cond, arch.SFPGT, 1, vd, vc).infix(">"),
	CondNot:  {Name: "not", Args: []Type{Cond}, Result: Cond},
	CondAnd:  {Name: "all", Args: []Type{Cond, Cond}, Result: Cond, Infix: "&&"},
	Select:   {Name: "select", Args: []Type{Cond, Float, Float}, Result: Float},

	Param:        {Name: "param", Result: Scalar},
	ScalarConst:  {Name: "const", Result: Scalar},
	ScalarAdd:    scalar("add", "+", func(a, b uint32) uint32 { return a + b }),
	ScalarSub:    scalar("sub", "-", func(a, b uint32) uint32 { return a - b }),
	ScalarMul:    scalar("mul", "*", func(a, b uint32) uint32 { return a * b }),
	ScalarAnd:    scalar("and", "&", func(a, b uint32) uint32 { return a & b }),
	ScalarOr:     scalar("or", "|", func(a, b uint32) uint32 { return a | b }),
	ScalarXor:    scalar("xor", "^", func(a, b uint32) uint32 { return a ^ b }),
	ScalarShl:    scalar("shl", "<<", func(a, b uint32) uint32 { return a << (b & 31) }),
	ScalarShr:    scalar("shr", ">>", func(a, b uint32) uint32 { return a >> (b & 31) }),
	ScalarEq:     scalar("eq", "==", func(a, b uint32) uint32 { return truth(a == b) }),
	ScalarLess:   scalar("less", "<", func(a, b uint32) uint32 { return truth(a < b) }),
	ScalarSelect: {Name: "select", Args: []Type{Scalar, Scalar, Scalar}, Result: Scalar},

	Loop:    {Name: "loop", Args: []Type{Scalar}, Result: Scalar},
	Phi:     {Name: "phi", Args: []Type{Scalar, Float}, Result: Float},
	Carry:   {Name: "carry", Args: []Type{Float, Float}},
	EndLoop: {Name: "endLoop", Args: []Type{Scalar, Scalar}},
	Exit:    {Name: "exit", Args: []Type{Float, None}, Result: Float},
}

// Info returns the operation's row.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string { return ops[op].Name }

// On reports whether the chip can do the operation.
func (op Op) On(chip *arch.Chip) bool {
	info := op.Info()
	return info.Fields == nil || chip.Has(info.Instr.Op, info.Instr.Mod)
}

// Instr returns the instruction that defines a lanewise value, before any register is chosen.
func (v *Value) Instr() arch.Instr {
	in := v.Op.Info().Instr
	if v.Op == AddExponent {
		in.Imm = uint16(v.Aux) & 0xfff
	}
	return in
}
