package ulp

// A Shape says what a kernel takes. ir.Signature replaces it.
type Shape uint8

// The shapes.
const (
	Unary Shape = iota
	Binary
	WithScalar
	WithCount
)

// Word returns the run-time scalar that stands for y.
func (s Shape) Word(y float64) uint32 {
	if s == WithCount {
		return uint32(y)
	}
	return uint32(BitsOf(y))
}
