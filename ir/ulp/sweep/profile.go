package sweep

import (
	"errors"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// The size of a Profile's grid.
const (
	profileColumns = 384
	profileRows    = 96
	// namedValues is the longest list whose values each get a band of their own.
	namedValues = 16
)

// A Profile holds the largest error in each cell of a grid over x and y, for plots.
type Profile struct {
	X Scale `json:"x"`
	Y Scale `json:"y"`
	// Errors has a cell for each x within each y. It is negative where nothing was measured.
	Errors []float32 `json:"errors"`
	// Wrong marks the cells that hold a fault.
	Wrong []bool `json:"wrong"`
}

// A Scale spreads an operand's values over cells: a band for each of Values if there
// are any, else evenly from Lo to Hi if Linear, else by bit pattern, which is nearly logarithmic.
type Scale struct {
	Cells  int        `json:"cells"`
	Lo     ulp.Bits   `json:"lo"`
	Hi     ulp.Bits   `json:"hi"`
	Linear bool       `json:"linear,omitempty"`
	Values []ulp.Bits `json:"values,omitempty"`
}

// newProfile returns an empty profile of a domain.
func newProfile(axes []axis) *Profile {
	axes = append(slices.Clip(axes), axis{size: 1}) // the y of a kernel that has none
	x, y := newScale(axes[0], profileColumns), newScale(axes[1], profileRows)
	return &Profile{X: x, Y: y, Errors: slices.Repeat([]float32{unmeasured}, x.Cells*y.Cells), Wrong: make([]bool, x.Cells*y.Cells)}
}

// plotted returns a word as a float, which is what a Scale holds.
func plotted(number ir.Number, word uint32) ulp.Bits {
	if number == ir.Real {
		return ulp.Bits(word)
	}
	return ulp.BitsOf(ulp.Value(number, word))
}

func newScale(a axis, cells int) Scale {
	s := Scale{Cells: int(min(uint64(cells), a.size)), Lo: plotted(a.number, a.at(0)), Hi: plotted(a.number, a.at(a.size-1))}
	if a.size <= namedValues {
		for i := range a.size {
			s.Values = append(s.Values, plotted(a.number, a.at(i)))
		}
		return s
	}
	if math.IsNaN(s.Lo.Float()) {
		s.Lo = float.SignBit | float.ExponentField
	}
	if math.IsNaN(s.Hi.Float()) {
		s.Hi = float.ExponentField
	}
	lo, hi := s.Lo.Float(), s.Hi.Float()
	near, far := min(math.Abs(lo), math.Abs(hi)), max(math.Abs(lo), math.Abs(hi))
	if lo <= 0 && hi >= 0 {
		s.Linear = far <= 1<<16
	} else {
		s.Linear = far <= 16*near
	}
	return s
}

// Position returns where a value lies on the scale, from 0 to 1 if it is within it.
func (s *Scale) Position(value ulp.Bits) float64 {
	switch {
	case s.Values != nil:
		return (float64(slices.Index(s.Values, value)) + 0.5) / float64(s.Cells)
	case s.Linear:
		return (value.Float() - s.Lo.Float()) / (s.Hi.Float() - s.Lo.Float())
	}
	first := float64(arch.Rank(uint32(s.Lo)))
	return (float64(arch.Rank(uint32(value))) - first) / (float64(arch.Rank(uint32(s.Hi))) - first)
}

func (s *Scale) cell(value ulp.Bits) int {
	if position := s.Position(value); position > 0 {
		return min(int(min(position, 1)*float64(s.Cells)), s.Cells-1)
	}
	return 0
}

func (p *Profile) record(w *worker, n int) {
	y, row := ulp.Bits(0), p.Y.cell(0)
	for lane, err := range w.errors[:n] {
		if err < 0 {
			continue
		}
		if len(w.batch) > 1 {
			if next := plotted(w.numbers[1], float.WordOf(w.batch[1], lane)); next != y {
				y, row = next, p.Y.cell(next)
			}
		}
		cell := row*p.X.Cells + p.X.cell(plotted(w.numbers[0], w.batch[0][lane]))
		if math.IsInf(err, 0) {
			p.Wrong[cell] = true
		} else if size := float32(min(err, math.MaxFloat32)); size > p.Errors[cell] {
			p.Errors[cell] = size
		}
	}
}

// Check refuses a profile, read from a file, whose parts do not fit each other.
func (p *Profile) Check() error {
	cells := p.X.Cells * p.Y.Cells
	if p.X.Cells < 1 || p.X.Cells > profileColumns || p.Y.Cells < 1 || p.Y.Cells > profileRows ||
		len(p.Errors) != cells || len(p.Wrong) != cells {
		return errors.New("the profile's cells do not match its scales")
	}
	return nil
}

// Add merges a profile of the same domain into p.
func (p *Profile) Add(other *Profile) {
	for cell := range min(len(p.Errors), len(other.Errors)) {
		p.Errors[cell] = max(p.Errors[cell], other.Errors[cell])
		p.Wrong[cell] = p.Wrong[cell] || other.Wrong[cell]
	}
}
