package sweep

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// A Guide knows a kernel's code. It serves one goroutine.
type Guide interface {
	// Constants lists the words that the code holds.
	Constants() []uint32
	// Branches is how many bodies the scalars choose among.
	Branches() int
	// Route returns the branch that a point's scalars choose, and the trips of its loops, up to [MostTrips] + 1.
	Route(p ulp.Point) (branch, trips int)
	// Gaps has a row for each comparison of a branch that depends on one input, with an entry for each point:
	// how far the two sides are apart, and by its sign which is larger. If that input is an operand, the points have the same scalars.
	Gaps(branch, input int, points []ulp.Point) [][]float64
}

// Samples leave out the scalars that send a kernel's loops round more than MostTrips times. Beyond
// cheapTrips they try each on a few operands only.
const (
	MostTrips  = 1 << 12
	cheapTrips = 64
)

// blind is the Guide of a subject that has none.
type blind struct{}

func (blind) Constants() []uint32                    { return nil }
func (blind) Branches() int                          { return 1 }
func (blind) Route(ulp.Point) (int, int)             { return 0, 0 }
func (blind) Gaps(int, int, []ulp.Point) [][]float64 { return nil }

// A finder looks for a subject's turning points, along lines: sets of inputs in which only one input varies.
type finder struct {
	Subject
	Guide
	random
	axes  []axis
	cheap []axis    // without the scalars that are slow to run
	plain ulp.Point // an ordinary input
	lines int       // how many lines the sweep can afford for each operand
}

func newFinder(s Subject, axes []axis, n, seed uint64) *finder {
	f := &finder{Subject: s, Guide: blind{}, random: newRandom(seed, MaxInputs+1), axes: axes, cheap: slices.Clone(axes), lines: int(min(max(n>>19, 4), 32))}
	if s.NewGuide != nil {
		f.Guide = s.NewGuide()
	}
	for input := range axes {
		f.plain[input] = axes[input].at(f.confine(&axes[input], ulp.Word(axes[input].number, 3.3)))
	}
	for input := s.operands(); input < len(axes) && s.NewGuide != nil; input++ {
		a, p := &axes[input], f.plain
		var words []uint32
		for _, i := range f.grid(a, 64) {
			words = append(words, a.at(i))
		}
		for i := range min(a.size, cheapTrips+1) {
			words = append(words, a.at(i))
		}
		tried := len(words)
		words = slices.DeleteFunc(words, func(word uint32) bool {
			p[input] = word
			return f.slow(p)
		})
		if len(words) < tried && len(words) > 0 {
			f.cheap[input] = a.listing(words)
			f.plain[input] = f.cheap[input].at(f.confine(&f.cheap[input], f.plain[input]))
		}
	}
	return f
}

func (f *finder) slow(p ulp.Point) bool {
	_, trips := f.Route(p)
	return trips > cheapTrips
}

// Settings returns scalars, as points of a domain, that take a subject through each of its branches and to either
// side of each comparison of them. A kernel with no scalar has one setting.
func Settings(s Subject, d ulp.Domain) (settings []ulp.Point, err error) {
	defer s.catch(&err)
	axes, err := axesOf(d, s)
	if err != nil {
		return nil, err
	}
	return newFinder(s, axes, 0, DefaultSeed).settings(), nil
}

func (f *finder) settings() []ulp.Point {
	const mostCombined = 1 << 12
	scalars := len(f.axes) - f.operands()
	all, bases := []ulp.Point{f.plain}, []ulp.Point{f.plain}
	for range min(scalars, 2) {
		turns := make([][]ulp.Point, len(f.axes))
		for input := f.operands(); input < len(f.axes); input++ {
			for branch := range f.Branches() {
				turns[input] = append(turns[input], f.scan(f.gauge(branch, input), bases, input, 8, 2)...)
			}
			turns[input] = distinct(turns[input])
			all = slices.Concat(all, turns[input], f.scan(f.classes, bases[:1], input, 8, 2))
		}
		// A branch may ask for particular values of several scalars at once.
		combined := slices.Clone(all)
		for range mostCombined * min(scalars-1, 1) {
			p := f.plain
			for input, points := range turns {
				if len(points) > 0 {
					p[input] = pick(&f.random, points)[input]
				}
			}
			combined = append(combined, p)
		}
		bases = f.onePerBranch(combined)
		all = slices.Concat(bases, all)
	}
	for input := f.operands(); input < len(f.axes); input++ {
		all = append(all, f.across(f.plain, input, f.grid(&f.axes[input], 0))...)
	}
	return distinct(all)
}

func (f *finder) onePerBranch(points []ulp.Point) (chosen []ulp.Point) {
	seen := make([]bool, f.Branches())
	for _, p := range points {
		if branch, trips := f.Route(p); !seen[branch] && trips <= MostTrips {
			seen[branch], chosen = true, append(chosen, p)
		}
	}
	if chosen == nil {
		return points[:1]
	}
	return chosen
}

// turningPoints returns the points at and beside which the kernel or its reference changes course, the most telling first.
func (f *finder) turningPoints(settings []ulp.Point) (found []ulp.Point) {
	const few = 8 // operands for each setting
	settings = slices.DeleteFunc(slices.Clone(settings), func(p ulp.Point) bool {
		_, trips := f.Route(p)
		return trips > MostTrips
	})
	if len(settings) == 0 {
		return nil
	}
	for _, p := range settings {
		found = append(found, p)
		for range few * min(len(settings)-1, 1) {
			found = append(found, f.scatter(p))
		}
	}
	scanned := f.onePerBranch(settings)
	var crossings, constants []ulp.Point
	for _, setting := range scanned {
		crossings = append(crossings, f.crossings(setting, f.lines<<9/len(scanned))...)
	}
	for range min(len(settings)-1, f.lines/4) {
		scanned = append(scanned, pick(&f.random, settings))
	}
	flips, reach := 16, uint64(4)
	if len(f.axes) == 1 {
		flips, reach = 1024, 16
	}
	for _, setting := range distinct(scanned) {
		bases := []ulp.Point{setting}
		for range f.lines * min(f.operands()-1, 1) / len(scanned) {
			bases = append(bases, f.scatter(setting))
		}
		branch, trips := f.Route(setting)
		for operand := 0; operand < f.operands() && trips <= cheapTrips; operand++ {
			found = append(found, f.scan(f.classes, bases, operand, flips, reach)...)
			found = append(found, f.scan(f.gauge(branch, operand), bases, operand, flips, reach)...)
			for _, base := range bases[:min(len(bases), 4)] {
				constants = append(constants, f.across(base, operand, f.grid(&f.axes[operand], 0))...)
			}
		}
	}
	return slices.Concat(found, crossings, constants)
}

// crossings returns up to so many points at which comparisons of several inputs flip at once. No single line would meet them.
func (f *finder) crossings(setting ulp.Point, most int) []ulp.Point {
	if len(f.axes) == 1 || f.slow(setting) {
		return nil
	}
	branch, _ := f.Route(setting)
	points := []ulp.Point{setting}
	for input := len(f.axes) - 1; input >= 0; input-- {
		turns := distinct(append(f.scan(f.gauge(branch, input), []ulp.Point{setting}, input, 4, 1), setting))
		kept, crossed := float64(most)/float64(len(points)*len(turns)), []ulp.Point(nil)
		for _, p := range points {
			for _, turn := range turns {
				if p[input] = turn[input]; f.between(0, 1) < kept && (input < f.operands() || !f.slow(p)) {
					crossed = append(crossed, p)
				}
			}
		}
		points = crossed
	}
	return points
}

// scatter gives a point ordinary operands.
func (f *finder) scatter(p ulp.Point) ulp.Point {
	s := sampler{space: space{axes: f.axes}, random: random(f.next())}
	at := generalSpot(&s)
	for operand := range f.operands() {
		p[operand] = f.axes[operand].at(s.inside(operand, at.at[operand], at.width[operand]))
	}
	return p
}

// grid returns, in order, the numbers of an axis's edges, of the code's constants
// in both signs with their neighbours, and of three values from each of some equal parts.
func (f *finder) grid(a *axis, parts uint64) (grid []uint64) {
	edges := a.edges()
	for i := range edges.size {
		at, _ := a.find(edges.at(i))
		grid = append(grid, at)
	}
	for _, constant := range f.Constants() {
		for _, word := range []uint32{constant, ulp.Word(a.number, -ulp.Value(a.number, constant))} {
			if i, ok := a.find(word); ok {
				grid = append(grid, i-min(i, 1), i, min(i+1, a.size-1))
			}
		}
	}
	for part := range parts {
		first := a.size * part / parts
		grid = append(grid, first, first+f.below(a.size/parts+1)%(a.size-first), f.confine(a, ulp.Word(a.number, f.between(a.ends()))))
	}
	slices.Sort(grid)
	return slices.Compact(grid)
}

// across returns copies of a point, with some values of one input.
func (f *finder) across(p ulp.Point, input int, values []uint64) []ulp.Point {
	points := make([]ulp.Point, len(values))
	for i, value := range values {
		p[input] = f.axes[input].at(value)
		points[i] = p
	}
	return points
}

// A gauge measures gaps at some points, as Guide.Gaps does.
type gauge func(points []ulp.Point) [][]float64

func (f *finder) gauge(branch, input int) gauge {
	return func(points []ulp.Point) [][]float64 { return f.Gaps(branch, input, points) }
}

// classes is the gauge of the reference. Its gaps only have signs: for overflow, flush, sign and NaN.
func (f *finder) classes(points []ulp.Point) [][]float64 {
	if f.Reference == nil {
		return nil
	}
	in, want := make([][]uint32, len(f.axes)), make([]float64, len(points))
	for first, end := 0, 0; first < len(points); first = end {
		for end < len(points) && slices.Equal(points[end][f.operands():], points[first][f.operands():]) {
			end++
		}
		for input := range in {
			in[input] = in[input][:0]
			for i := first; i < end && (i == first || input < f.operands()); i++ {
				in[input] = append(in[input], points[i][input])
			}
		}
		f.Exact(in, want[first:end])
	}
	gaps, overflow := make([][]float64, 4), float.PrecisionOf(f.Dst).Overflow()
	for _, v := range want {
		for class, is := range [...]bool{math.Abs(v) >= overflow, math.Abs(v) < float.MinNormal, v < 0, math.IsNaN(v)} {
			if gaps[class] = append(gaps[class], -1); is {
				gaps[class][len(gaps[class])-1] = 1
			}
		}
	}
	return gaps
}

// distinct drops the points that came before.
func distinct(points []ulp.Point) []ulp.Point {
	seen := map[ulp.Point]bool{}
	return slices.DeleteFunc(points, func(p ulp.Point) bool {
		before := seen[p]
		seen[p] = true
		return before
	})
}
