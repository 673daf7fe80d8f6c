package fit

import "math"

// The last bits of an author's functions differ between processors, and a search can turn
// on them. So a fit keeps only these bits of what they return, which are all that it needs.
const (
	valueBits      = 38
	weightBits     = 16
	exactGuardBits = 12 // of a reference's result, beyond those of Dst
)

// portable rounds a number to so many significant bits.
func portable(v float64, bits int) float64 {
	fraction, exponent := math.Frexp(v)
	return math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
}
