package ir

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// An Op is an operation. A lanewise one means exactly what its instruction in the table below does.
type Op uint8

// The operations.
const (
	Input        Op = iota + 1 // the row of input number Aux
	Const                      // the bits Aux in every lane
	Broadcast                  // a scalar in every lane
	InitArgument               // scalar number Aux in every lane, from the register where the init put it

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
	LUT3 // (x, three constants that each hold a piece)
	LUT6 // (x, three constants that each hold two slopes, and three with the intercepts)

	Negative // the sign bit is set
	Zero     // all 32 bits are clear
	Greater  // in sign-magnitude order
	CondNot
	CondAnd
	Select // (condition, then, otherwise); the condition is a Cond or a Scalar

	Param // scalar number Aux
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
	// Pinned takes the place of Fields for an instruction that names no operand. It gives each argument's register.
	Pinned []arch.Reg

	// Infix is the operator, in Go and C++ alike, of an operation that has one.
	Infix string
	// Eval computes a scalar operation of two arguments.
	Eval func(a, b uint32) uint32
}

func lanewise(name string, result Type, op arch.Opcode, mod uint8, fields ...arch.Field) OpInfo {
	args := []Type{Float, Float, Float}[:len(fields)]
	return OpInfo{Name: name, Args: args, Result: result, Instr: arch.Instr{Op: op, Mod: mod}, Fields: fields}
}

func lookUp(name string, op arch.Opcode, mod uint8, pinned ...arch.Reg) OpInfo {
	return OpInfo{Name: name, Args: slices.Repeat([]Type{Float}, len(pinned)), Result: Float, Instr: arch.Instr{Op: op, Mod: mod}, Pinned: pinned}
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
	Input:        {Name: "input", Result: Float},
	Const:        {Name: "const", Result: Float},
	InitArgument: {Name: "initArgument", Result: Float},
	Broadcast:    {Name: "broadcast", Args: []Type{Scalar}, Result: Float},

	Mad:                   lanewise("mad", Float, arch.SFPMAD, arch.Plain, va, vb, vc),
	Neg:                   lanewise("neg", Float, arch.SFPMOV, arch.MoveNegated, vc),
	Abs:                   lanewise("abs", Float, arch.SFPSETSGN, arch.Immediate, vc),
	AbsKeepNaN:            lanewise("absKeepNaN", Float, arch.SFPABS, arch.AbsFloat, vc),
	CopySign:              lanewise("copySign", Float, arch.SFPSETSGN, arch.Plain, vc, vd),
	Min:                   lanewise("min", Float, arch.SFPSWAP, arch.MinToVD, vd, vc).commutes(),
	Max:                   lanewise("max", Float, arch.SFPSWAP, arch.MaxToVD, vd, vc).commutes(),
	ApproxRecip:           lanewise("approxRecip", Float, arch.SFPARECIP, arch.Plain, vc),
	Exponent:              lanewise("exponent", Int, arch.SFPEXEXP, arch.Plain, vc),
	BiasedExponent:        lanewise("biasedExponent", Int, arch.SFPEXEXP, arch.KeepBias, vc),
	Significand:           lanewise("significand", Int, arch.SFPEXMAN, arch.Plain, vc),
	Mantissa:              lanewise("mantissa", Int, arch.SFPEXMAN, arch.NoHiddenBit, vc),
	WithExponent:          lanewise("withExponent", Float, arch.SFPSETEXP, arch.Plain, vc, vd),
	CopyExponent:          lanewise("copyExponent", Float, arch.SFPSETEXP, arch.ExponentFromVD, vc, vd),
	WithMantissa:          lanewise("withMantissa", Float, arch.SFPSETMAN, arch.Plain, vc, vd),
	AddExponent:           lanewise("addExponent", Float, arch.SFPDIVP2, arch.AddToExponent, vc),
	IAdd:                  lanewise("iadd", Int, arch.SFPIADD, arch.KeepFlags, vd, vc).commutes(),
	ISub:                  lanewise("isub", Int, arch.SFPIADD, arch.Subtract|arch.KeepFlags, vc, vd),
	IAbs:                  lanewise("iabs", Int, arch.SFPABS, arch.Plain, vc),
	And:                   lanewise("and", Int, arch.SFPAND, arch.Plain, vd, vc).commutes().infix("&"),
	Or:                    lanewise("or", Int, arch.SFPOR, arch.Plain, vd, vc).commutes().infix("|"),
	Xor:                   lanewise("xor", Int, arch.SFPXOR, arch.Plain, vd, vc).commutes().infix("^"),
	Not:                   lanewise("not", Int, arch.SFPNOT, arch.Plain, vc),
	Shift:                 lanewise("shift", Int, arch.SFPSHFT2, arch.ShiftBits, vb, vc),
	ShiftSigned:           lanewise("shiftSigned", Int, arch.SFPSHFT, arch.ShiftArithmetic, vd, vc),
	LeadingZeros:          lanewise("leadingZeros", Int, arch.SFPLZ, arch.Plain, vc),
	MagnitudeLeadingZeros: lanewise("magnitudeLeadingZeros", Int, arch.SFPLZ, arch.IgnoreSign, vc),
	Mul23Low:              lanewise("mul23Low", Int, arch.SFPMUL24, arch.Plain, va, vb).addingZero(),
	Mul23High:             lanewise("mul23High", Int, arch.SFPMUL24, arch.HighProduct, va, vb).addingZero(),
	GreaterMask:           lanewise("greaterMask", Int, arch.SFPGT, arch.CompareToMask, vd, vc),
	FlipSignMagnitude:     lanewise("flipSignMagnitude", Int, arch.SFPCAST, arch.FlipSignMagnitude, vc),
	ToFloat:               lanewise("toFloat", Float, arch.SFPCAST, arch.Plain, vc),
	RoundBF16:             lanewise("roundBF16", Float, arch.SFPSTOCHRND, arch.ToBF16, vc),
	RoundUint8:            lanewise("roundUint8", Int, arch.SFPSTOCHRND, arch.ToUint8, vc),
	RoundInt8:             lanewise("roundInt8", Int, arch.SFPSTOCHRND, arch.ToInt8, vc),
	RoundUint16:           lanewise("roundUint16", Int, arch.SFPSTOCHRND, arch.ToUint16, vc),
	RoundInt16:            lanewise("roundInt16", Int, arch.SFPSTOCHRND, arch.ToInt16, vc),
	LUT3:                  lookUp("lut3", arch.SFPLUT, arch.LUTKeepSign, 3, 0, 1, 2),
	LUT6:                  lookUp("lut6", arch.SFPLUTFP32, arch.LUTSixFP16, 3, 0, 1, 2, 4, 5, 6),

	Negative: lanewise("negative", Cond, arch.SFPSETCC, arch.IfNegative, vc),
	Zero:     lanewise("zero", Cond, arch.SFPSETCC, arch.IfZero, vc),
	Greater:  lanewise("greater", Cond, arch.SFPGT, arch.CompareToFlags, vd, vc).infix(">"),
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
	return info.Instr.Op == 0 || chip.Has(info.Instr.Op, info.Instr.Mod)
}

// Instr returns the instruction that defines a lanewise value, before any register is chosen.
func (v *Value) Instr() arch.Instr {
	in := v.Op.Info().Instr
	if v.Op == AddExponent {
		in.Imm = uint16(v.Aux) & 0xfff
	}
	return in
}
