package main

// The multiply-add has up to three tiers. The first uses the host's arithmetic where that provably
// agrees with the chip's, the second models the chip's grid in the middle of the range, and the third adds
// infinities, NaNs and underflow. lanes/mad.go describes the grid; g below is its last place.

type flavour struct{ ieee bool }

var (
	leaky = flavour{}
	ieee  = flavour{ieee: true}
)

// a and c load the operands that an instruction can negate.
func (f flavour) a(v *loop) value { return f.negated(v, v.a(), v.K) }
func (f flavour) c(v *loop) value { return f.negated(v, v.c(), v.L) }

func (f flavour) negated(v *loop, x, sign value) value {
	if f.ieee {
		return v.xor(x, sign)
	}
	return x
}

func (f flavour) flush(v *loop, x value) value {
	if f.ieee {
		return v.flush(x)
	}
	return v.keep(v.has(x, exponentBits), x)
}

// outside tests whether x lies outside the range from low up to high, which may wrap around.
func (v *builder) outside(x value, low, high uint32) mask {
	return v.greater(v.plus(x, v.k(signBit-low)), v.k(signBit+high-low))
}

// smallest is a magnitude from which on no subnormal term can change a sum.
const smallest = 32 * binade

// hostMad serves results within a factor of two of the addend, as in Horner's rule. Then the addend
// lies on the grid, so the grid's sum is the exact one rounded to odd, and two or more bits lie
// below the result's last place, so rounding it again is rounding once. The addend's range
// keeps out the products that the chip drops or calls infinite.
func (f flavour) hostMad(v *loop) value {
	const far = binade
	a, b, c := f.a(v), v.b(), f.c(v)
	fused := v.fusedAdd(a, b, c)
	v.giveUpIfEither(v.outside(v.minus(fused, c), 1<<32-far, far), v.outside(v.exponent(c), smallest, 250*binade))
	return v.choose(v.both(v.has(a, exponentBits), v.has(b, exponentBits)), fused, c)
}

// hostSum relies on three guard bits being enough for an IEEE addition.
func (f flavour) hostSum(v *loop) value {
	sum := v.floatAdd(f.a(v), f.c(v))
	if !f.ieee {
		sum = v.floatAdd(sum, v.k(0)) // no negative zero
	}
	return ordinary(v, sum, smallest)
}

// hostProduct adds the zero separately, since the chip drops a vanishing product before it adds.
func (f flavour) hostProduct(v *loop) value {
	return ordinary(v, v.floatAdd(v.floatMul(f.flush(v, f.a(v)), f.flush(v, v.b())), f.c(v)), binade)
}

// ordinary gives up on a NaN, and on a result that is neither zero nor above tiny.
func ordinary(v *loop, result value, tiny uint32) value {
	magnitude := v.magnitude(result)
	v.giveUpIfEither(v.outside(magnitude, tiny+1, 0), v.greater(magnitude, v.k(infinity)))
	return result
}

// The exponent fields of a term with the grid's own exponent, and of one far below g, in units of 2g.
const (
	unitsField      = (bias + 25) * binade
	negligibleField = (bias - 8) * binade
)

// gridSum returns a*b + c as a signed multiple of g. In units of 2g, in which floor plus ceiling
// cuts a term to odd, c comes scaled and the product's exponent is productField.
// The chip drops a product below g; keeping it as one odd bit rounds the same way.
func gridSum(v *loop, a, b, productField, c value) value {
	a, b = v.withExponent(a, v.max(productField, v.k(negligibleField))), v.withExponent(b, v.k(one))
	whole := v.toInt(v.floatMul(a, b))
	rest := v.floorPlusCeil(v.fusedSub(a, b, v.toFloat(whole)))
	return v.plus(v.plus(v.floorPlusCeil(c), v.plus(whole, whole)), rest)
}

// size is the magnitude of a sum on the grid, as the rounding sees it.
func (f flavour) size(v *loop, sum value) value {
	size := v.abs(sum)
	if f.ieee {
		return size
	}
	return v.andNot(size, v.and(v.right(size, 27), v.k(2)))
}

// midRange serves finite terms of which the larger is not tiny, so that the host can scale them.
// If both are zero then so is the scale, which wipes out a meaningless sum that has the product's sign.
func (f flavour) midRange(v *loop) value {
	a, b, c := f.a(v), v.b(), f.c(v)
	productScale, cScale := v.floatMul(v.exponent(a), v.exponent(b)), v.exponent(c)
	scale := v.maxUnsigned(productScale, cScale)
	v.giveUpIf(v.both(v.outside(scale, smallest, infinity-1), v.has(scale, magnitudeBits)))

	reachesGrid := v.greater(cScale, v.minus(scale, v.k(27*binade)))
	scaled := v.keep(reachesGrid, v.floatMul(c, v.minus(v.k(unitsField+one), scale)))
	sum := gridSum(v, a, b, v.minus(v.plus(productScale, v.k(unitsField)), scale), scaled)
	g := v.floatMul(scale, v.k(one-26*binade))
	if f.ieee {
		return v.fusedAdd(v.toFloat(sum), g, v.and(c, v.k(signBit)))
	}
	return v.fusedAdd(v.toFloat(f.size(v, sum)), v.withSignOf(sum, g), v.inRegister(v.k(0)))
}

// terms are a multiply-add's operands, with their exponent fields in place.
type terms struct {
	a, b, c     value
	least, most value // of the exponents of a and b
	productExp  value // negative on underflow, and at most 255
}

// general serves any operands, by doing its sums of exponents as integers.
func (f flavour) general(v *loop) value {
	a, b, c := f.a(v), v.b(), f.c(v)
	aExp, bExp, cExp := v.exponent(a), v.exponent(b), v.exponent(c)
	t := terms{a: a, b: b, c: c, least: v.min(aExp, bExp), most: v.max(aExp, bExp)}
	t.productExp = v.minus(v.minUnsigned(v.plus(aExp, bExp), v.k(infinity+one)), v.k(one))

	hasProduct := v.greater(v.min(v.minus(t.least, v.k(1)), t.productExp), v.k(1<<32-1))
	scale := v.max(v.keep(hasProduct, t.productExp), cExp)
	shift := v.minus(v.k(unitsField), scale)
	cField := v.plus(cExp, shift)
	reachesGrid := v.both(v.greater(cField, v.k(one-2*binade)), v.greater(cExp, v.k(0)))
	sum := gridSum(v, a, b, v.keep(hasProduct, v.plus(t.productExp, shift)), v.keep(reachesGrid, v.withExponent(c, cField)))
	return f.specials(v, t, f.round(v, t, v.keep(v.either(hasProduct, reachesGrid), sum), scale))
}

// round turns a sum on the grid into fp32, which may overflow or underflow.
func (f flavour) round(v *loop, t terms, sum, scale value) value {
	const gridField = (bias + 26) * binade
	size := f.size(v, sum)
	magnitude := v.minus(v.minUnsigned(v.plus(v.toFloat(size), scale), v.k(infinity+gridField)), v.k(gridField))
	normal, nonzero := v.greater(magnitude, v.k(binade-1)), v.greater(size, v.k(0))
	if !f.ieee {
		return v.keep(v.both(normal, nonzero), v.withSignOf(sum, magnitude))
	}
	// An underflow rounds up to the least normal number if its top 24 bits are ones.
	filled := v.or(size, v.right(size, 24))
	roundsUp := v.both(v.equal(v.and(filled, v.plus(filled, v.k(1))), v.k(0)), v.greater(size, v.k(binade)))
	result := v.withSignOf(sum, v.choose(normal, magnitude, v.keep(roundsUp, v.k(binade))))
	return v.choose(nonzero, result, v.and(v.and(v.xor(t.a, t.b), t.c), v.k(signBit)))
}

// specials replaces the grid's result wherever an infinity or a NaN is involved.
func (f flavour) specials(v *loop, t terms, grid value) value {
	const canonicalNaN, leakyNaN = 0x7fc00000, 0x7f800001
	productSign := v.xor(t.a, t.b)
	specialFactor := v.equal(t.most, v.k(infinity))
	infiniteProduct := v.either(specialFactor, v.equal(t.productExp, v.k(infinity)))
	result := v.choose(infiniteProduct, v.withSignOf(productSign, v.k(infinity)), grid)
	cSize := v.magnitude(t.c)
	cInfinite := v.equal(cSize, v.k(infinity))
	result = v.choose(cInfinite, t.c, result)

	if f.ieee {
		infiniteProduct = specialFactor
	}
	invalid := v.both(v.both(infiniteProduct, cInfinite), v.negative(v.xor(productSign, t.c)))
	invalid = v.either(invalid, v.both(specialFactor, v.equal(t.least, v.k(0))))
	invalid = v.either(invalid, v.greater(v.max(v.magnitude(t.a), v.magnitude(t.b)), v.k(infinity)))
	isNaN := v.either(invalid, v.greater(cSize, v.k(infinity)))
	if f.ieee {
		return v.choose(isNaN, v.k(canonicalNaN), result)
	}
	nan := v.withSignOf(v.choose(invalid, productSign, t.c), v.andOr(grid, v.k(mantissaBits), v.k(leakyNaN)))
	return v.choose(isNaN, nan, result)
}
