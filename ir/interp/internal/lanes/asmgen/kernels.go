package main

// The fields and notable words of an fp32 value. The generator does not import
// package lanes, so that it still runs when its own output is missing or broken.
const (
	signBit       = 0x80000000
	magnitudeBits = 0x7fffffff
	exponentBits  = 0x7f800000
	mantissaBits  = 0x007fffff
	infinity      = exponentBits
	binade        = 1 << 23 // one step of the exponent field, and the least normal number
	bias          = 127
	one           = bias * binade
)

// kernels describes lanes.Kernels, whose portable versions say what each computes.
var kernels = []kernel{
	define("Fill", func(v *loop) value { return v.K }),
	define("Bits", func(v *loop) value { return v.xor(v.and(v.a(), v.K), v.L) }),
	define("Merge", func(v *loop) value { return v.merge(v.a(), v.b(), v.K) }),
	define("Select", func(v *loop) value { return v.merge(v.a(), v.b(), v.c()) }),

	define("And", func(v *loop) value { return v.and(v.a(), v.b()) }),
	define("Or", func(v *loop) value { return v.or(v.a(), v.b()) }),
	define("Xor", func(v *loop) value { return v.xor(v.a(), v.b()) }),
	define("Add", func(v *loop) value { return v.plus(v.a(), v.b()) }),
	define("Sub", func(v *loop) value { return v.minus(v.a(), v.b()) }),
	define("AddConst", func(v *loop) value { return v.plus(v.a(), v.K) }),
	define("MulLow", func(v *loop) value { return v.and(v.times(v.a(), v.b()), v.k(mantissaBits)) }),
	define("MulHigh", mulHigh),
	define("AbsInt", func(v *loop) value { return v.abs(v.a()) }),
	define("LeadingZeros", leadingZeros),
	define("FlipEncoding", flipEncoding),

	define("ShiftLeft", func(v *loop) value { return v.leftBy(v.a(), v.K) }),
	define("ShiftRight", func(v *loop) value { return v.rightBy(v.a(), v.K) }),
	define("ShiftRightSigned", func(v *loop) value { return v.rightSignedBy(v.a(), v.K) }),
	define("Shift", func(v *loop) value { return shift(v, v.rightBy) }),
	define("ShiftSigned", func(v *loop) value { return shift(v, v.rightSignedBy) }),

	define("Negative", func(v *loop) value { return v.and(v.xor(v.rightSigned(v.a(), 31), v.L), v.b()) }),
	define("Equal", func(v *loop) value { return v.and(v.xor(v.spread(v.equal(v.a(), v.K)), v.L), v.b()) }),
	define("Greater", func(v *loop) value { return v.xor(v.spread(v.greater(v.rank(v.a()), v.rank(v.b()))), v.L) }),
	define("Reaches", func(v *loop) value { return v.spread(v.greater(v.magnitude(v.a()), v.minus(v.K, v.k(1)))) }),
	define("Sort", sort),

	define("Exponent", func(v *loop) value { return v.minus(v.right(v.exponent(v.a()), 23), v.K) }),
	define("SetExponent", func(v *loop) value { return v.withExponent(v.a(), v.exponent(v.left(v.b(), 23))) }),
	define("AddExponent", addExponent),
	define("AbsFloat", absFloat),
	define("Flush", func(v *loop) value { return v.and(v.flush(v.a()), v.K) }),
	define("Reciprocal", reciprocal),
	define("ToBF16", toBF16),
	define("ToInt", toInt),
	define("ToFloat", toFloat),
	define("Widen8", widen8),
	define("Widen16", widen16),

	define("MadLeaky", leaky.hostMad, leaky.midRange, leaky.general),
	define("SumLeaky", leaky.hostSum, leaky.general),
	define("ProductLeaky", leaky.hostProduct, leaky.general),
	define("MadIEEE", ieee.hostMad, ieee.midRange, ieee.general),
	define("SumIEEE", ieee.hostSum, ieee.general),
	define("ProductIEEE", ieee.hostProduct, ieee.general),
}

func (v *builder) magnitude(x value) value { return v.and(x, v.k(magnitudeBits)) }

// exponent leaves the field in its place.
func (v *builder) exponent(x value) value { return v.and(x, v.k(exponentBits)) }

func (v *builder) withExponent(x, field value) value {
	return v.andOr(x, v.k(signBit|mantissaBits), field)
}

func (v *builder) withSignOf(x, magnitude value) value { return v.andOr(x, v.k(signBit), magnitude) }
func (v *builder) negative(x value) mask               { return v.greater(v.k(0), x) }
func (v *builder) merge(x, y, fromY value) value       { return v.andOr(y, fromY, v.andNot(x, fromY)) }
func (v *builder) rank(x value) value                  { return v.xor(x, v.right(v.rightSigned(x, 31), 1)) }
func (v *builder) flush(x value) value                 { return v.withSignOf(x, v.keep(v.has(x, exponentBits), x)) }

// mulHigh splits both factors so that no partial product passes 32 bits.
func mulHigh(v *loop) value {
	a, b := v.and(v.a(), v.k(mantissaBits)), v.and(v.b(), v.k(mantissaBits))
	aHigh, aLow := v.right(a, 12), v.and(a, v.k(1<<12-1))
	bHigh, bLow := v.right(b, 11), v.and(b, v.k(1<<11-1))
	middle := v.plus(v.left(v.times(aHigh, bLow), 1), v.times(aLow, bHigh))
	middle = v.plus(middle, v.right(v.times(aLow, bLow), 11))
	return v.plus(v.times(aHigh, bHigh), v.right(middle, 12))
}

// leadingZeros reads a float's exponent, having cleared a bit so that the conversion cannot round up to the next.
func leadingZeros(v *loop) value {
	a := v.and(v.a(), v.K)
	signAndExponent := v.right(v.toFloat(v.andNot(a, v.right(a, 8))), 23)
	return v.min(v.max(v.minus(v.k(bias+31), signAndExponent), v.k(0)), v.k(32))
}

func flipEncoding(v *loop) value {
	a := v.a()
	return v.choose(v.negative(a), v.or(v.minus(v.k(signBit), a), v.K), a)
}

func shift(v *loop, rightBy func(x, n value) value) value {
	a, b := v.a(), v.b()
	places := v.and(v.abs(b), v.k(31))
	return v.choose(v.negative(b), rightBy(a, places), v.leftBy(a, places))
}

func sort(v *loop) value {
	a, b := v.a(), v.b()
	reversed := v.greater(v.rank(a), v.rank(b))
	v.VMOVUPS(v.choose(reversed, a, b), v.at("C"))
	return v.choose(reversed, b, a)
}

func addExponent(v *loop) value {
	a := v.a()
	moved := v.withExponent(a, v.exponent(v.plus(a, v.left(v.K, 23))))
	return v.choose(v.equal(v.exponent(a), v.k(exponentBits)), a, moved)
}

func absFloat(v *loop) value {
	a := v.a()
	magnitude := v.magnitude(a)
	return v.choose(v.greater(magnitude, v.k(infinity)), a, magnitude)
}

func reciprocal(v *loop) value {
	const top7, half = 0x7f0000, 0x8000
	a := v.a()
	inverse := v.floatDiv(v.k(one), v.andOr(a, v.k(top7), v.k(one|half)))
	field := v.minus(v.k((2*bias-1)*binade), v.exponent(a))
	result := v.keep(v.greater(field, v.k(0)), v.andOr(v.plus(inverse, v.k(half)), v.k(top7), field))
	return v.withSignOf(a, v.choose(v.has(a, exponentBits), result, v.k(infinity)))
}

func toBF16(v *loop) value {
	a := v.a()
	rounded := v.and(v.plus(v.min(v.magnitude(a), v.k(infinity)), v.k(0x8000)), v.k(0xffff0000))
	return v.keep(v.has(a, exponentBits), v.withSignOf(a, rounded))
}

func toInt(v *loop) value {
	const saturating = 6 // a shift this short leaves more than any limit
	a := v.a()
	places := v.max(v.minus(v.k(bias+22), v.right(v.exponent(a), 23)), v.k(saturating))
	halves := v.rightBy(v.andOr(a, v.k(mantissaBits), v.k(binade)), places)
	magnitude := v.min(v.right(v.plus(halves, v.k(1)), 1), v.K)
	return v.keep(v.greater(magnitude, v.k(0)), v.andOr(a, v.L, magnitude))
}

func toFloat(v *loop) value {
	a := v.a()
	return v.withSignOf(a, v.toFloat(v.magnitude(a)))
}

func widen8(v *loop) value {
	a := v.and(v.a(), v.k(0xff))
	// Subtracting the three exponent bits from a bias of all ones is flipping them.
	magnitude := v.xor(v.left(v.and(a, v.k(0x7f)), 19), v.k(one))
	return v.keep(v.greater(v.k(0xff), a), v.withSignOf(v.left(a, 24), magnitude))
}

func widen16(v *loop) value {
	a := v.a()
	magnitude := v.plus(v.left(v.and(a, v.k(0x7fff)), 13), v.k((bias-15)*binade))
	isZero := v.greater(magnitude, v.k((bias+16)*binade-1))
	return v.withSignOf(v.left(a, 16), v.choose(isZero, v.and(magnitude, v.k(mantissaBits)), magnitude))
}
