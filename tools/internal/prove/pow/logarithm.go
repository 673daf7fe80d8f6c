package pow

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// A logarithm is the first stage: the instructions that give log2 |x| as hi + lo. They run on every x.
type logarithm struct {
	hi, lo *Node  // lo is the constant 0 in a logarithm of one part
	needed []bool // by cell of x

	slices  []*parts.Part[map[int]*survey]
	surveys []survey // by cell of x, once the slices have run
}

// A survey is what a logarithm gave on a cell of x.
type survey struct {
	// Measured says that some x was ordinary and had a finite logarithm. These are the
	// largest magnitudes, on those x, of the error and of lo: absolute, and relative to the true value.
	Measured                           bool
	AbsError, RelError, AbsLow, RelLow float64
	HiBits                             uint32 // those that any hi has set
	// Others has hi and lo for all other x.
	Others [2][]Piece
}

func (s *survey) add(other *survey) {
	s.Measured, s.HiBits = s.Measured || other.Measured, s.HiBits|other.HiBits
	s.AbsError, s.RelError = max(s.AbsError, other.AbsError), max(s.RelError, other.RelError)
	s.AbsLow, s.RelLow = max(s.AbsLow, other.AbsLow), max(s.RelLow, other.RelLow)
	for i, pieces := range other.Others {
		if pieces != nil {
			both := SetFrom(slices.Concat(s.Others[i], pieces)...)
			s.Others[i] = slices.Collect(both.Pieces())
		}
	}
}

// sets returns the words that hi and lo can be on a cell.
func (s *survey) sets(x cell) (hi, lo Set) {
	hi, lo = SetFrom(s.Others[0]...), SetFrom(s.Others[1]...)
	if s.Measured {
		margin := Up(s.AbsLow+s.AbsError) + x.most*referenceError
		least, most := x.sign*(x.least-margin), x.sign*(x.most+margin)
		hi.AddBetween(min(least, most), max(least, most))
		lo.AddBetween(-s.AbsLow, s.AbsLow)
		for _, set := range []*Set{&hi, &lo} {
			if set.Has(0) {
				set.Add(Piece{Hi: leastNormal})
				set.Add(Piece{Lo: Sign, Hi: Sign + leastNormal})
			}
		}
	}
	return hi, lo
}

// logarithmOf returns the logarithm with these parts, of which the larger is hi.
func (p *Proof) logarithmOf(nodes []*Node) *logarithm {
	nodes = append(nodes, p.program.Const(0))[:2]
	runner, three := NewRunner(p.program.Chip, arch.Lanes, nodes...), slices.Repeat([]uint32{0x40400000}, arch.Lanes)
	runner.Run(three, three)
	if runner.Lanes(nodes[0])[0]<<1 < runner.Lanes(nodes[1])[0]<<1 {
		slices.Reverse(nodes)
	}
	for _, known := range p.logarithms {
		if known.hi == nodes[0] && known.lo == nodes[1] {
			return known
		}
	}
	log := &logarithm{hi: nodes[0], lo: nodes[1], needed: make([]bool, len(p.xCells))}
	p.logarithms = append(p.logarithms, log)
	return log
}

// planSurvey lists the parts that run a logarithm on its cells, each on a slice of the mantissas.
func (p *Proof) planSurvey(list *parts.List, log *logarithm) {
	var cells []int
	var size uint64
	step := p.xStep()
	key := []any{"logarithm", p.program.Chip.Name, Cut(log.hi, p.x).Hash, Cut(log.lo, p.x).Hash}
	for i, x := range p.xCells {
		if log.needed[i] {
			cells, size, key = append(cells, i), size+uint64((x.Hi-x.Lo)/step)+1, append(key, i, x.Lo, x.Hi, x.Zeros)
		}
	}
	count := uint32(1)
	for size/uint64(count) > 1<<28 {
		count *= 2
	}
	for slice := range count {
		first, end := slice*(leastNormal/count), (slice+1)*(leastNormal/count)
		log.slices = append(log.slices, parts.Add(list, &parts.Part[map[int]*survey]{
			Key: store.KeyOf(key, first, end), Size: size / uint64(count),
			Run: func(ctx context.Context, done *atomic.Uint64) map[int]*survey {
				return p.survey(ctx, log, cells, first, end, done)
			},
		}))
	}
}

// gather joins the slices' surveys, and allows for the reference's error. It reports whether all have run.
func (log *logarithm) gather(cells []cell) bool {
	results, whole := parts.Results(log.slices)
	log.surveys = make([]survey, len(cells))
	for _, result := range results {
		for i, found := range result {
			log.surveys[i].add(found)
		}
	}
	for i := range log.surveys {
		s := &log.surveys[i]
		s.RelLow *= 1 + referenceError
		slack := referenceError * (1 + s.RelError + s.RelLow)
		s.RelError, s.AbsError = Up(s.RelError+slack), Up(s.AbsError+slack*cells[i].most)
	}
	return whole
}

func (p *Proof) survey(ctx context.Context, log *logarithm, cells []int, first, end uint32, done *atomic.Uint64) map[int]*survey {
	surveys := map[int]*survey{}
	for _, i := range cells {
		surveys[i] = new(survey)
	}
	p.scan(ctx, log, cells, first, end, func(s *segment) {
		done.Add(uint64(len(s.x)))
		if s.twin >= 0 {
			surveys[s.cell].add(surveys[s.twin])
		} else if !p.xCells[s.cell].ordinary || !surveys[s.cell].measure(s) {
			surveys[s.cell].list(s)
		}
	})
	return surveys
}

// measure takes in a segment of ordinary x. It returns false, and takes in nothing, if any logarithm is not finite.
func (s *survey) measure(g *segment) bool {
	absError, relError, absLow, relLow, bits := s.AbsError, s.RelError, s.AbsLow, s.RelLow, s.HiBits
	his, los := g.hi[:len(g.fraction)], g.lo[:len(g.fraction)]
	for i, fraction := range g.fraction {
		err, low, size := errorOf(his[i], los[i], g.whole, fraction)
		if bits |= his[i]; err <= absError && err <= relError*size && low <= absLow && low <= relLow*size {
			continue
		}
		if !(err < math.MaxFloat32) {
			return false
		}
		absError, relError, absLow, relLow = max(absError, err), max(relError, err/size), max(absLow, low), max(relLow, low/size)
	}
	s.add(&survey{Measured: true, AbsError: absError, RelError: relError, AbsLow: absLow, RelLow: relLow, HiBits: bits})
	return true
}

// errorOf returns the magnitudes of a logarithm's error, of its lo, and of the true value, which is whole + fraction.
func errorOf(hi, lo uint32, whole, fraction float64) (err, low, size float64) {
	low = float64(math.Float32frombits(lo))
	return math.Abs(float64(math.Float32frombits(hi)) - whole - fraction + low), math.Abs(low), math.Abs(whole + fraction)
}

func (s *survey) list(g *segment) {
	for part, lanes := range [][]uint32{g.hi, g.lo} {
		set := SetFrom(s.Others[part]...)
		for i, word := range lanes {
			if (i == 0 || word != lanes[i-1]) && !set.Has(word) {
				set.Add(Piece{Lo: word, Hi: word})
			}
		}
		s.Others[part] = slices.Collect(set.Pieces())
	}
}
