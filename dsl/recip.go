package dsl

// RecipInRange returns 1/x for 2^-125 <= |x| < 2^100, with a relative error below 2^-bits, for bits up to 23.
// It refines ApproxRecip by a series that costs 2 operations for up to 14 bits, 3 for 21 and 4 for 23.
func RecipInRange(x Float, bits int) Float {
	inRange("the number of bits", bits, 1, 23)
	const approxBits = 7
	guess := ApproxRecip(x)
	if bits <= approxBits {
		return guess
	}
	// 1/x = guess / (1 - miss) = guess * (1 + miss + miss^2 + ...)
	negated := Neg(guess)
	miss := Mad(x, negated, 1)
	series := miss
	for terms := 2; terms*approxBits < bits; terms++ {
		series = Mad(miss, series, miss)
	}
	if x.Target().HasApproxRecip() {
		return Mad(guess, series, guess)
	}
	return Neg(Mad(negated, series, negated)) // this guess was found negated
}

// Recip is RecipInRange for any x: zero gives infinity and infinity zero, with x's sign, and NaN stays NaN.
// It takes about eight operations more.
func Recip(x Float, bits int) Float {
	// With x = 2^e * m and m in [2, 4), inverting the exponent field gives 2^-e: infinity for 0, and 0 for infinity.
	m := WithExponent(x, 128)
	scale := WithMantissa(Invert(x.Bits()).AsFloat(), 0)
	// Lowering the bits of a square by one makes it finite, unless it is NaN.
	zeroOrNaN := Mul(IAdd(Mad(x, x, 1).Bits(), -1).AsFloat(), 0)
	return CopySign(Mad(RecipInRange(m, bits), scale, zeroOrNaN), x)
}
