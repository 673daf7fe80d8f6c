package design

import (
	"math"

	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// ownPiece composes the functions that dsl/kernels has no piece for, or none as rough as is asked. For any other it is nil.
func (c *composer) ownPiece(name string, x *node) *node {
	degree := func(rough, coarse, fine int) int {
		return map[int]int{roughBits: rough, kernels.Coarse: coarse, kernels.Fine: fine}[c.bits]
	}
	switch name {
	case "sin", "cos":
		// x is (n + 1/2)*pi + r for the cosine, and n*pi + r for the sine. The first parts of pi are short, so their products are exact.
		turns := mad(x, 1/math.Pi, map[string]float64{"cos": 0.5}[name])
		field := add(turns, kernels.WholeOrigin).as("field", "its last bit says whether n is odd")
		n, r := opAdd.of(field, -kernels.WholeOrigin).as("n", ""), x
		if name == "cos" {
			n = opAdd.of(n, -0.5)
		}
		for _, piece := range []float64{0x1.92p1, 0x1.fbp-11, 0x1.51p-21, math.Pi - 0x1.92p1 - 0x1.fbp-11 - 0x1.51p-21} {
			r = opMad.of(n, -piece, r)
		}
		square := mul(r, r).as("square", "")
		rest := standard("sine", "(sin(sqrt(x))/sqrt(x) - 1)/x", 0x1p-12, 2.5, degree(1, 2, 4), true)
		return opXor.of(opMad.of(mul(rest.at(square), square), r, r), opShiftLeft.of(field, 31))
	case "atan":
		z := c.formula("min(abs(x), 1)/clamp(abs(x), 1, 2^60)", x).as("z", "|x| or its reciprocal")
		ratio := standard("arctangent", "atan(sqrt(x))/sqrt(x)", 0, 1, degree(3, 4, 8), true)
		return c.formula("copysign(where(abs(x) > 1, pi/2 - y, y), x)", x, mul(z, ratio.at(mul(z, z))))
	case "erfc":
		a := opMin.of(opAbs.of(x), 9.25).as("a", "")
		u := c.formula("1/(x + 2)", a)
		ratio := standard("erfcRatio", "erfc(1/x - 2)*exp((1/x - 2)^2)/x", 1/11.25, 0.5, degree(3, 5, 9), true)
		return c.formula("where(x < 0, 2 - y, y)", x, c.formula("exp(-x*x)*y*z", a, u, ratio.at(u)))
	case "erf":
		ratio := standard("erfRatio", "erf(sqrt(x))/sqrt(x)", 0, 1, degree(2, 3, 6), true)
		return c.formula("where(abs(x) < 1, x*y, copysign(1 - erfc(abs(x)), x))", x, ratio.at(mul(x, x)))
	case "cbrt":
		scaled, u := cubeRootGuess(opAbs.of(x))
		mend := standard("cubeRoot", "x^(-2/3)", 0.999, 1.27, degree(1, 3, 6), true)
		return opCopySign.of(mul(scaled, mend.at(u)), x)
	}
	if sign := map[string]float64{"asinh": 1, "acosh": -1}[name]; sign != 0 && c.bits != kernels.Fine && !c.careful {
		// Where the square overflows, the sum is 2|x|. Only its bits are read, so it may itself pass the largest number.
		a := map[float64]*node{1: opAbs.of(x), -1: x}[sign]
		w := opMad.of(a, a, sign).as("w", "")
		sum := opSelect.of(opAtMost.of(w, 0x1p127), add(squareRoot(w, c.bits), a), opAddExponent.of(a, 1)).as("sum", "")
		log := mul(roughLogarithm(sum, degree(3, 5, 0), false), math.Ln2)
		return map[float64]*node{1: opCopySign.of(log, x), -1: log}[sign]
	}
	if c.bits != roughBits || c.careful {
		return nil
	}
	switch name {
	case "1/":
		return opApproxRecip.of(x)
	case "exp":
		return power(x, math.Log2E, 0, -124, roughBits)
	case "sigmoid":
		e := exponential{bits: roughBits}
		p, scale := e.parts(mad(x, -math.Log2E*kernels.FieldStep, e.fixed(0)), 1)
		return opApproxRecip.of(mad(p, scale, 1))
	case "sqrt", "rsqrt":
		// This guess is about -2^(-1/3)/sqrt(x), from which Newton's step needs no factor of 1/2.
		guess := opISub.of(0xdf0b0000, opShiftRight.of(x, 1)).as("guess", "")
		scaled := mul(x, guess).as("scaled", "")
		return mul(map[string]*node{"sqrt": scaled, "rsqrt": guess}[name], opMad.of(scaled, guess, -0x1.e48p0))
	}
	return nil
}
