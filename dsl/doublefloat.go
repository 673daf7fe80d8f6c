package dsl

// TwoSum returns a + b rounded, and the exact error of that rounding (Knuth).
func TwoSum(a, b Float) (sum, err Float) {
	sum = Add(a, b)
	bPart := Sub(sum, a)
	aPart := Sub(sum, bPart)
	err = Add(Sub(a, aPart), Sub(b, bPart))
	return sum, err
}

// FastTwoSum is TwoSum in half the operations, for |a| >= |b| or a = 0 (Dekker).
func FastTwoSum(a, b Float) (sum, err Float) {
	sum = Add(a, b)
	err = Sub(b, Sub(sum, a))
	return sum, err
}

// Head keeps the leading bits, 1 to 24, of x's significand. The product of two
// values with 24 significant bits between them is exact.
func Head(x Float, bits int) Float {
	inRange("the number of bits", bits, 1, 24)
	return And(x.Bits(), -1<<(24-bits)).AsFloat()
}

// Split returns x as hi + lo exactly, each of at most 12 significant bits. It
// masks, so it cannot overflow.
func Split(x Float) (hi, lo Float) {
	hi = Head(x, 12)
	lo = Sub(x, hi)
	return hi, lo
}

// VeltkampSplit is Split by arithmetic, with hi rounded to nearest. It overflows for |x| above 2^115.
func VeltkampSplit(x Float) (hi, lo Float) {
	scaled := Mul(x, 4097)
	hi = Sub(scaled, Sub(scaled, x))
	lo = Sub(x, hi)
	return hi, lo
}

// TwoProduct returns a*b rounded, and the error of that rounding (Dekker). The
// SFPU's multiply-add is not fused enough for the usual one-step way.
func TwoProduct(a, b Float) (product, err Float) {
	product = Mul(a, b)
	aHi, aLo := VeltkampSplit(a)
	bHi, bLo := VeltkampSplit(b)
	err = Mad(aHi, bHi, Neg(product))
	err = Mad(aHi, bLo, err)
	err = Mad(aLo, bHi, err)
	err = Mad(aLo, bLo, err)
	return product, err
}
