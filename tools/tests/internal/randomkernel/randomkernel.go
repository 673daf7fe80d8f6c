// Package randomkernel makes seeded random kernels that use every part of the
// DSL, with about as many live values as there are registers.
package randomkernel

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
)

// New returns the kernel for a seed. It is named random_SEED, and one of floats has a vFloat function.
func New(seed uint64) *dsl.Kernel {
	r := rand.New(rand.NewPCG(seed, 0))
	name := fmt.Sprint("random_", seed)
	k := dsl.Kernel{
		Name:           name,
		NoProgrammable: r.IntN(4) == 0,
		NoInit:         r.IntN(8) == 0,
		Functions:      []dsl.Function{{Name: name + "_vector", NoInit: r.IntN(2) == 0, Room: r.IntN(2)}},
	}
	if hasLookUps(seed) && r.IntN(2) == 0 {
		k.Contract.Registers = arch.Registers - 2 // the most with which the SFPI dialect leaves a lookup to the compiler
	}
	switch r.IntN(10) {
	case 0, 1:
		k.Body = func(x dsl.Float) dsl.Float { return generate(seed, nil, x) }
	case 2, 3:
		k.Body = func(x, y dsl.Float) dsl.Float { return generate(seed, nil, x, y) }
	case 4:
		k.Body = func(x, y, z dsl.Float) dsl.Float { return generate(seed, nil, x, y, z) }
	case 5:
		k.Functions = nil
		k.Body = func(a, b dsl.Int, n dsl.Count) dsl.Int {
			return generate(seed, &n.Scalar, a.AsFloat(), b.AsFloat()).Bits()
		}
	case 6:
		k.Functions = nil
		k.Body = func(a, b dsl.Uint16) dsl.Uint16 {
			return generate(seed, nil, a.AsFloat(), b.AsFloat()).Bits().AsUint16()
		}
	default:
		k.Body = func(x dsl.Float, y dsl.Scalar) dsl.Float { return generate(seed, &y, x) }
	}
	return dsl.Define(k)
}

func hasLookUps(seed uint64) bool { return seed%5 == 0 }

// Operands returns seeded lanes that mix ordinary numbers, edge values and raw bits.
func Operands(seed uint64, count int) []uint32 {
	r := rand.New(rand.NewPCG(seed, 2))
	edges := []uint32{0, 1 << 31, 1, 0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001, 0x7f7fffff, 0x00800000}
	lanes := make([]uint32, count)
	for i := range lanes {
		switch r.IntN(8) {
		case 0:
			lanes[i] = edges[r.IntN(len(edges))]
		case 1:
			lanes[i] = r.Uint32()
		default:
			lanes[i] = math.Float32bits(float32(r.NormFloat64() * 4))
		}
	}
	return lanes
}

type generator struct {
	*rand.Rand
	scalar *dsl.Scalar
	inputs []dsl.Float
	slots  []dsl.Float
	// lookUps says that the kernel has tables, which leave room for fewer slots.
	lookUps bool
}

func generate(seed uint64, scalar *dsl.Scalar, inputs ...dsl.Float) dsl.Float {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), scalar: scalar, inputs: inputs}
	if scalar != nil && dsl.Branch("odd", scalar.And(1).Eq(1)) {
		g.Uint64()
	}
	g.slots = []dsl.Float{inputs[0]}
	slots := 1 + g.IntN(arch.Registers)
	if g.lookUps = hasLookUps(seed); g.lookUps {
		slots /= 2
	}
	for range slots {
		g.slots = append(g.slots, g.operation())
	}
	g.statements(2+g.IntN(30), 0)
	// Two passes over the slots, in opposite orders, keep them all live at once.
	result := g.slots[0]
	for _, slot := range g.slots[1:] {
		result = dsl.Xor(dsl.IAdd(result.Bits(), 1), slot.Bits()).AsFloat()
	}
	for i := len(g.slots) - 1; i >= 0 && seed%2 == 0; i-- {
		result = dsl.ISub(dsl.Invert(result.Bits()), g.slots[i].Bits()).AsFloat()
	}
	// The manual and the simulator disagree about storing a subnormal.
	return dsl.WithExponent(result, dsl.Or(dsl.BiasedExponent(result), 1))
}

func (g *generator) statements(count, depth int) {
	for range count {
		switch choice := g.IntN(16); {
		case choice == 0 && depth < 3:
			dsl.If(g.cond(0), func() { g.statements(1+g.IntN(3), depth+1) })
		case choice == 1 && depth < 2:
			dsl.If(g.cond(0), func() { g.statements(1+g.IntN(2), depth+1) }).Else(func() { g.statements(1, depth+1) })
		case choice == 2 && depth < 2 && g.scalar != nil:
			dsl.If(g.scalar.And(1<<g.IntN(4)).Ne(0), func() { g.statements(1+g.IntN(2), depth+1) })
		case choice == 3 && depth < 2 && g.scalar != nil:
			g.loop(depth)
		default:
			dsl.Assign(&g.slots[g.IntN(len(g.slots))], g.value())
		}
	}
}

// loop carries copies of some slots, and then assigns them back.
func (g *generator) loop(depth int) {
	outer, scalar := g.slots, g.scalar
	g.inputs = append(g.inputs, outer[len(outer)-1])
	g.slots = append([]dsl.Float(nil), outer[:1+g.IntN(min(3, len(outer)))]...)
	carried := make([]dsl.Variable, len(g.slots))
	for i := range g.slots {
		carried[i] = &g.slots[i]
	}
	dsl.Loop(scalar.ShiftRight(g.IntN(3)).And(7), func(n dsl.Scalar) dsl.Scalar {
		g.scalar = &n
		g.statements(1+g.IntN(3), depth+1)
		if last := len(g.slots) - 1; g.IntN(3) == 0 {
			g.slots[0], g.slots[last] = g.slots[last], g.slots[0]
		}
		return n.ShiftRight(1)
	}, carried...)
	for i, result := range g.slots {
		dsl.Assign(&outer[i], result)
	}
	g.slots, g.scalar, g.inputs = outer, scalar, g.inputs[:len(g.inputs)-1]
}

func (g *generator) slot() dsl.Float { return g.slots[g.IntN(len(g.slots))] }

func (g *generator) constant() dsl.Float {
	constants := []uint32{
		0, 1 << 31, 0x3f800000, 0xbf800000, 0x3f000000, 0x40490fdb, 0xc0490fdb, 0x3fb8a000,
		0x3eaaaaab, 0xfffff000, 5, 0xfffffffd, 0x1234, 0x4b400000,
	}
	return g.inputs[0].Bits().Const(int(constants[g.IntN(len(constants))])).AsFloat()
}

func (g *generator) operand() dsl.Float {
	switch choice := g.IntN(12); {
	case choice < 3:
		return g.constant()
	case choice == 3:
		return g.inputs[g.IntN(len(g.inputs))]
	case choice == 4:
		return dsl.Neg(g.slot())
	case choice == 5 && g.scalar != nil:
		masks := []uint32{0xffff0000, 0xffff, 0xffffffff}
		return g.scalar.Mul(0x9e3779b1).And(masks[g.IntN(len(masks))]).Float()
	case choice == 6 && g.scalar != nil:
		return dsl.Mad(g.scalar.Float(), g.constant(), 1)
	}
	return g.slot()
}

func (g *generator) value() dsl.Float {
	if g.IntN(6) == 0 {
		return g.operand()
	}
	return g.operation()
}

func (g *generator) operation() dsl.Float {
	a, b := g.slot(), g.operand()
	if g.IntN(2) == 0 {
		a, b = b, a
	}
	if g.lookUps && g.IntN(5) == 0 {
		return g.lookUp(a)
	}
	i, j := a.Bits(), b.Bits()
	floats := []func() dsl.Float{
		func() dsl.Float { return dsl.Mad(a, b, g.operand()) },
		func() dsl.Float { return dsl.Add(a, b) },
		func() dsl.Float { return dsl.Mul(a, b) },
		func() dsl.Float { return dsl.Sub(a, b) },
		func() dsl.Float { return dsl.Select(g.cond(0), b, a) },
		func() dsl.Float {
			return oneOf(g, dsl.Min[dsl.Float, dsl.Float], dsl.Max, dsl.CopySign, dsl.CopyExponent)(a, b)
		},
		func() dsl.Float { return oneOf(g, dsl.Abs, dsl.AbsKeepNaN, dsl.RoundBF16, dsl.ApproxRecip)(a) },
		func() dsl.Float { return dsl.WithExponent(a, dsl.Invert(j)) },
		func() dsl.Float {
			return oneOf(g, dsl.WithExponent(a, 127), dsl.WithMantissa(a, j), dsl.AddExponent(a, -3), dsl.ToFloat(i))
		},
	}
	ints := []func() dsl.Int{
		func() dsl.Int {
			return oneOf(g, dsl.IAdd[dsl.Int, dsl.Int], dsl.ISub, dsl.And, dsl.Or, dsl.Xor, dsl.Shift)(i, j)
		},
		func() dsl.Int { return oneOf(g, dsl.ShiftLeft, dsl.ShiftRight, dsl.ShiftRightSigned)(i, g.IntN(32)) },
		func() dsl.Int {
			return oneOf(g, dsl.IAbs, dsl.Invert, dsl.LeadingZeros, dsl.MagnitudeLeadingZeros, dsl.FlipSignMagnitude)(i)
		},
		func() dsl.Int {
			return oneOf(g, dsl.Exponent, dsl.BiasedExponent, dsl.Mantissa, dsl.Significand,
				dsl.RoundInt8, dsl.RoundInt16, dsl.RoundUint8, dsl.RoundUint16)(a)
		},
		func() dsl.Int {
			if a.Target().Chip.Has(arch.SFPMUL24, arch.Plain) {
				return oneOf(g, dsl.Mul23Low(i, j), dsl.Mul23High(i, j), dsl.GreaterMask(a, b))
			}
			return oneOf(g, dsl.GreaterMask(a, b), dsl.IAdd(i, j), dsl.IAdd(i, -7))
		},
	}
	switch choice := g.IntN(len(floats) + len(ints) + 4); {
	case choice < len(floats):
		return floats[choice]()
	case choice < len(floats)+len(ints):
		return ints[choice-len(floats)]().AsFloat()
	}
	return floats[0]()
}

// lookUp draws from few tables, so that a kernel both repeats one and changes to another.
func (g *generator) lookUp(x dsl.Float) dsl.Float {
	pieces := [6]dsl.LinePiece{{Slope: 0.25}, {Slope: -1.5, Intercept: 1}, {Slope: 0.25}, {Intercept: -0.3}, {Slope: 1}, {Slope: 0.1}}
	pieces[1].Intercept = oneOf(g, 1, 1, 0.5)
	if len(g.slots) <= 2 && g.IntN(2) == 0 {
		return dsl.LUT6(x, pieces)
	}
	return dsl.LUT3(x, [3]dsl.LinePiece(pieces[:3]))
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) cond(depth int) dsl.Cond {
	switch choice := g.IntN(12); {
	case choice == 0:
		return dsl.Zero(dsl.And(g.slot().Bits(), 0x300))
	case choice == 1:
		return dsl.Greater(g.slot(), g.operand())
	case choice == 2:
		return dsl.ILess(g.slot().Bits(), g.operand().Bits())
	case choice == 3:
		return dsl.Negative(dsl.Exponent(g.slot()))
	case choice == 4:
		return dsl.Less(dsl.Abs(g.slot()), 2.5)
	case choice == 5 && depth < 2:
		return dsl.All(g.cond(depth+1), g.cond(depth+1))
	case choice == 6 && depth < 2:
		return dsl.Any(g.cond(depth+1), g.cond(depth+1))
	case choice == 7:
		return dsl.Not(g.cond(depth))
	}
	return dsl.Negative(g.slot())
}
