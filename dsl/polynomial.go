package dsl

// Horner returns c[0] + c[1]*x + c[2]*x^2 + ..., with one Mad for each degree.
// A coefficient that fits bf16 or fp16 takes one load, and any other two.
func Horner(x Float, c ...float64) Float {
	if len(c) == 0 {
		fail("Horner needs at least one coefficient")
	}
	sum := x.Const(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = Mad(sum, x, c[i])
	}
	return sum
}

// EvenOdd returns the polynomial that Horner does, as even(x^2) + x*odd(x^2). It
// rounds differently and takes one more multiply, but its two chains fill each
// other's latency slots.
func EvenOdd(x Float, c ...float64) Float {
	if len(c) < 3 {
		return Horner(x, c...)
	}
	var halves [2][]float64
	for i, coefficient := range c {
		halves[i%2] = append(halves[i%2], coefficient)
	}
	square := Mul(x, x)
	even := Horner(square, halves[0]...)
	odd := Horner(square, halves[1]...)
	return Mad(odd, x, even)
}
