package verify

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const signBit = 1 << 31

// spacing is the step between the bit patterns of two neighbouring numbers.
func spacing(format arch.Format) uint32 {
	if format == arch.BF16 {
		return 1 << 16
	}
	return 1
}

// operands draws the inputs of one format.
type operands struct {
	format     arch.Format
	random     *rand.Rand
	edges      []uint32
	boundaries []uint32
}

// newOperands takes as boundaries the numbers on either side of the program's own
// constants, of each power of two and its root, and of each integer and half up to 130.
func newOperands(program *ir.Program, format arch.Format, seed uint64) *operands {
	centres := constants(program, ir.Const)
	for exponent := range uint32(256) {
		centres = append(centres, exponent<<23, exponent<<23|math.Float32bits(math.Sqrt2)&(1<<23-1))
	}
	for halves := range 261 {
		centres = append(centres, math.Float32bits(float32(halves)/2))
	}
	o := &operands{format: format, random: rand.New(rand.NewPCG(seed, uint64(format))), edges: ulp.EdgeOperands(format)}
	step := spacing(format)
	for _, centre := range centres {
		centre &= -step
		for _, near := range []uint32{centre - step, centre, centre + step} {
			o.boundaries = append(o.boundaries, near, near^signBit)
		}
	}
	return o
}

func constants(program *ir.Program, op ir.Op) []uint32 {
	var found []uint32
	for _, body := range program.Bodies {
		for _, v := range body.Values {
			if v.Op == op {
				found = append(found, v.Aux)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// ordinary draws n numbers between 1/16 and 16 in size, on which most kernels do their real work.
func (o *operands) ordinary(n int, signs uint32) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		bits := o.random.Uint32()
		values[i] = (123<<23 + bits&(8<<23-1) | bits&signs) & -spacing(o.format)
	}
	return values
}

// mixed draws n values: ordinary ones, edges, boundaries and random bits.
func (o *operands) mixed(n int) []uint32 {
	values := o.ordinary(n, signBit)
	for i := range values {
		switch o.random.IntN(8) {
		case 0:
			values[i] = o.edges[o.random.IntN(len(o.edges))]
		case 1, 2:
			values[i] = o.boundaries[o.random.IntN(len(o.boundaries))]
		case 3, 4:
			values[i] = o.random.Uint32() & -spacing(o.format)
		}
	}
	return values
}

// leading is how many positive ordinary inputs open a set, so that a mismatch is first seen on a telling one.
const leading = 32

// singles returns inputs for one operand. With samples it adds every boundary, or in bf16 every value.
func (o *operands) singles(samples int) []uint32 {
	x := slices.Concat(o.ordinary(leading, 0), o.edges, o.mixed(3*leading))
	switch {
	case samples == 0:
		return x
	case o.format == arch.FP32:
		return slices.Concat(x, o.boundaries, o.mixed(samples))
	}
	for bits := range uint32(1 << 16) {
		x = append(x, bits<<16)
	}
	return x
}

// pairs returns inputs for two operands. With samples it adds every pair of edges, and each boundary on each side.
func (o *operands) pairs(samples int) (x, y []uint32) {
	const few = 1024
	x = slices.Concat(o.ordinary(leading, 0), o.mixed(few-leading+samples))
	y = slices.Concat(o.ordinary(leading, 0), o.mixed(few-leading+samples))
	if samples == 0 {
		return x, y
	}
	for _, edge := range o.edges {
		x, y = append(x, o.edges...), append(y, slices.Repeat([]uint32{edge}, len(o.edges))...)
	}
	others := o.mixed(len(o.boundaries))
	return slices.Concat(x, o.boundaries, others), slices.Concat(y, others, o.boundaries)
}
