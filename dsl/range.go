package dsl

// Clamp returns x, but at least lo and at most hi; where lo > hi, hi. A NaN stays as it is, as in PyTorch.
// Where x cannot be NaN, Min(Max(x, lo), hi) is four cycles cheaper.
func Clamp[L, H FloatOperand](x Float, lo L, hi H) Float {
	return Select(Not(IsNaN(x)), Min(Max(x, lo), hi), x)
}

// Ldexp returns x * 2^n exactly, for any x and |n| up to 2^30. Beyond the normal numbers
// it gives zero or infinity with x's sign. LdexpInRange is much cheaper.
func Ldexp(x Float, n Int) Float {
	const infinityField = 255
	field := BiasedExponent(x)
	sum := IAdd(field, n)
	y := x
	If(ILess(field, infinityField), func() {
		Assign(&y, WithExponent(x, sum))
		If(Not(ILess(sum, infinityField)), func() { Assign(&y, WithMantissa(WithExponent(x, infinityField), 0)) })
		If(Any(Zero(field), ILess(sum, 1)), func() { Assign(&y, CopySign(0, x)) })
	})
	return y
}

// LdexpInRange returns x * 2^n in two operations, where both x and that are normal numbers.
func LdexpInRange(x Float, n Int) Float { return IAdd(x.Bits(), ShiftLeft(n, 23)).AsFloat() }
