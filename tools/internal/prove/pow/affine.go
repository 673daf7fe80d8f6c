package pow

import "math"

// This is affine arithmetic (Comba and Stolfi), and with it a model of the chips' multiply-add.
//
// A Form is a number that depends on unknowns, each between -1 and 1. Unlike intervals, forms remember
// which unknown an error came from, so that an error which is later subtracted cancels. Every operation
// rounds outward: what float64 loses is added to the form's slack.

// MaxUnknowns is how many unknowns the forms of one Space can have. Further ones become slack.
const MaxUnknowns = 12

// A Form is mid + the sum of terms[i] times unknown i, give or take slack.
type Form struct {
	mid, slack float64
	terms      [MaxUnknowns]float64
}

// A Space hands out unknowns. Only forms of the same Space may be combined.
type Space struct{ used int }

// loss bounds the relative error of up to 60 float64 roundings.
const loss = 0x1p-47

// Up returns a bound on a sum or product of nonnegative numbers that float64 gave as v.
func Up(v float64) float64 { return v*(1+loss) + 0x1p-1000 }

// Exactly returns a known number.
func Exactly(v float64) Form { return Form{mid: v} }

// Between returns a new unknown that covers lo to hi, in either order.
func (s *Space) Between(lo, hi float64) Form {
	mid := (lo + hi) / 2
	return s.Blur(Exactly(mid), max(math.Abs(hi-mid), math.Abs(lo-mid)))
}

// Blur adds a new unknown error, of at most the given size.
func (s *Space) Blur(f Form, size float64) Form {
	if s.used == MaxUnknowns {
		return f.Widen(size)
	}
	f.terms[s.used] = Up(size)
	s.used++
	return f
}

// Widen adds an error of at most the given size, which will never cancel.
func (f Form) Widen(size float64) Form {
	f.slack = Up(f.slack + size)
	return f
}

// Plus returns f + k*g.
func (f Form) Plus(k float64, g Form) Form {
	size := math.Abs(f.mid) + math.Abs(k*g.mid)
	f.mid += k * g.mid
	for i, term := range &g.terms {
		size += math.Abs(f.terms[i]) + math.Abs(k*term)
		f.terms[i] += k * term
	}
	return f.Widen(math.Abs(k)*g.slack + loss*size)
}

// Times returns f*g. The terms of second order become slack.
func (f Form) Times(g Form) Form {
	varying := g
	varying.mid = 0
	return Form{}.Plus(g.mid, f).Plus(f.mid, varying).Widen(f.radius() * g.radius())
}

func (f *Form) radius() float64 {
	sum := f.slack
	for _, term := range &f.terms {
		sum += math.Abs(term)
	}
	return Up(sum)
}

// Range returns the least and the greatest value.
func (f Form) Range() (lo, hi float64) {
	radius := Up(f.radius() + loss*math.Abs(f.mid))
	return f.mid - radius, f.mid + radius
}

// Sizes returns the least and the greatest magnitude.
func (f Form) Sizes() (least, most float64) {
	lo, hi := f.Range()
	return max(lo, -hi, 0), max(hi, -lo)
}

// Size returns the greatest magnitude.
func (f Form) Size() float64 {
	_, most := f.Sizes()
	return most
}
