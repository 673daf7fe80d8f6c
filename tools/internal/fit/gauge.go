package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

const (
	sampledLanes = 3 << 20 // shared by all of a table's gauges
	maxThreaded  = 1 << 16
	crowdings    = 3
)

// A gauge watches one claim, on the inputs whose results the table moves.
//
// If those are all the bound's inputs, as for one bf16 operand, the gauge is threaded: each input
// has a window of polynomial values that round well, and the polynomial must pass through every window.
// Otherwise the inputs are a sample, and their largest errors trace the envelope of the kernel's rounding noise.
type gauge struct {
	contract.Claim
	subject  sweep.Subject
	threaded bool
	byInput  []int // the lanes in order of x, once a monotonic bound has needed it
	sample
}

func (g *gauge) operands() int { return len(g.Routine.Program.Operands) }

func (s *search) sampled() bool {
	return slices.ContainsFunc(s.gauges, func(g *gauge) bool { return !g.threaded })
}

// makeGauges finds the inputs at which the table matters to some routines.
func (s *search) makeGauges(routines []*compile.Routine) error {
	var movable bool
	if s.lever, movable = s.chooseLever(); !movable {
		return nil
	}
	for _, r := range routines {
		for _, claim := range contract.Claims(r) {
			// An integer result or a direction has no error to lower, so only the final check judges it.
			// On narrow arguments a function repeats its entry point.
			if claim.Bound.LimitsError() && r.Program.Result == ir.Real && claim.Wide == r.Function {
				s.gauges = append(s.gauges, &gauge{Claim: claim, subject: claim.Subject()})
			}
		}
	}
	for _, g := range s.gauges {
		if s.aim(g, max(sampledLanes/len(s.gauges), maxThreaded)); s.stopped() {
			return ir.Errorf(g.Routine.Kernel.Pos, "%v: %v", g.Routine.ID(), context.Cause(s.ctx))
		}
	}
	s.gauges = slices.DeleteFunc(s.gauges, func(g *gauge) bool { return len(g.lanes) == 0 })
	return nil
}

// aim gives a gauge n inputs that a check would choose and, unless those are all, more near the worst of them.
func (s *search) aim(g *gauge, n int) {
	size, tooMany := sweep.Exhaustive(g.Bound.Domain()).Size(g.subject)
	g.threaded = tooMany == nil && size <= maxThreaded
	calls, err := sweep.Sampled(g.Bound.Domain(), uint64(n), sweep.DefaultSeed).Batches(g.subject)
	s.stopOn(err)
	s.study(g, calls)
	random := rand.New(rand.NewPCG(1, 1))
	for generation := 0; generation < crowdings && !g.threaded; generation++ {
		results := s.results(g.Routine, &g.sample, s.declared)
		s.study(g, g.around(g.worst(results, n/4/neighbours, s.on), random))
	}
}

// learn adds the surroundings of inputs at which a check failed, and reports whether there were any.
func (s *search) learn(failures []contract.Failure) (learnt bool) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, g := range s.gauges {
		for _, f := range failures {
			if f.Input == nil || f.Input.Fault != sweep.NoFault || g.threaded || f.Routine.ID() != g.Routine.ID() || !g.covers(f.Input.Input()) {
				continue
			}
			s.study(g, g.around(slices.Repeat([]ulp.Point{f.Input.Input()}, neighbours), random))
			learnt = true
		}
	}
	return learnt
}

func (g *gauge) covers(point ulp.Point) bool {
	domain := g.Bound.Domain()
	for input, number := range g.subject.Numbers() {
		if !domain.Of(input).Range.Contains(ulp.Value(number, point[input])) {
			return false
		}
	}
	return true
}

// study adds to a gauge those of some inputs that have something to say about the polynomial.
func (s *search) study(g *gauge, calls []call) {
	fresh := g.sampleOf(calls)
	s.stopOn(s.findArguments(g.Routine, &fresh))
	// Far from the declared interval the polynomial is no more than large or small.
	margin := (s.on.Hi - s.on.Lo) / 8
	near := ulp.Range{Lo: s.on.Lo - margin, Hi: s.on.Hi + margin}
	fresh = filtered(g.operands(), func(l *lane) bool { return near.Contains(float64(l.argument)) && (g.threaded || l.perUnit != 0) }, fresh)
	s.findSlopes(g, &fresh)
	g.sample = filtered(g.operands(), func(l *lane) bool { return l.slope != 0 || g.threaded && l.moves }, g.sample, fresh)
}

func (g *gauge) sampleOf(calls []call) sample {
	s, precision := sample{calls: calls}, g.subject.Dst.Precision()
	// Within a few ULPs of overflow and underflow either side may pass, which a plain difference cannot tell.
	ordinary := ulp.Range{Lo: 0x1p-126 * (1 + math.Ldexp(8, -precision)), Hi: 0x1p128 * (1 - math.Ldexp(4, -precision))}
	size := 0
	for _, in := range calls {
		size += len(in[0])
	}
	s.lanes = make([]lane, 0, size)
	for index, in := range calls {
		exact := make([]float64, len(in[0]))
		g.subject.Exact(in, exact)
		for at, v := range exact {
			v = portable(v, precision+exactGuardBits)
			l := lane{call: int32(index), at: int32(at), exact: v, mayNeedExact: g.Bound.Exact && portable(v, precision) == v}
			if ordinary.Contains(math.Abs(v)) {
				l.perUnit = math.Ldexp(1, precision-1-math.Ilogb(v)) / g.aimedAt(v)
			}
			s.lanes = append(s.lanes, l)
		}
	}
	return s
}

// tolerance returns the error that the bound allows at an exact result, in ULPs.
func (g *gauge) tolerance(exact float64) float64 {
	return max(g.Bound.Tolerance(exact, g.subject.Dst), 0.5)
}

// aimedAt returns the error to stay within, in ULPs. A sample lacks the very worst inputs,
// so it keeps clear of the bound by a little of what is not the last rounding's.
func (g *gauge) aimedAt(exact float64) float64 {
	bound := g.tolerance(exact)
	if g.threaded {
		return bound
	}
	return bound - 0.002 - float64(0.015*(bound-0.5))
}

// findArguments runs the routine with the polynomial's argument as its result. In a branch without the table, that is NaN.
func (t *tuner) findArguments(r *compile.Routine, s *sample) error {
	program, arguments, err := t.build(placeOf(r), t.declared)
	if err != nil {
		return err
	}
	for _, body := range program.Bodies {
		if i := slices.IndexFunc(arguments, func(v *ir.Value) bool { return slices.Contains(body.Values, v) }); i >= 0 {
			body.Result = arguments[i]
		} else {
			body.Result = body.Append(&ir.Value{Op: ir.Const, Type: ir.Float, Aux: math.Float32bits(float32(math.NaN()))})
		}
	}
	found, err := s.run(program, true)
	for i, bits := range found {
		s.lanes[i].argument = math.Float32frombits(bits)
	}
	return err
}

// findSlopes pulls the lever ever harder, until each result has moved by enough ULPs for its own rounding not to matter.
func (s *search) findSlopes(g *gauge, fresh *sample) {
	c, precision := s.declared, g.subject.Dst.Precision()
	base := s.results(g.Routine, fresh, c)
	enough, done := math.Ldexp(2, precision/3), make([]bool, len(fresh.lanes))
	for share := math.Ldexp(enough, 1-precision); share <= 1 && slices.Contains(done, false); share *= 8 {
		pulled := replaced(c, s.lever.index, s.lever.pulled(c, share))
		for i, moved := range s.results(g.Routine, fresh, pulled) {
			if l := &fresh.lanes[i]; !done[i] && moved != base[i] {
				change, x := l.error(moved)-l.error(base[i]), float64(l.argument)
				ulps, slope := math.Abs(change)*g.tolerance(l.exact), change/(s.problem.Value(x, pulled)-s.problem.Value(x, c))
				l.moves, done[i] = true, !(ulps < enough)
				if flushed := moved<<1 == 0; ulps >= 2 && !flushed && math.Abs(slope) < math.Inf(1) {
					l.slope = slope
				}
			}
		}
	}
}

// results runs a routine on some inputs. It returns nil once the search has stopped.
func (s *search) results(r *compile.Routine, inputs *sample, coefficients []float64) []uint32 {
	program, _, err := s.build(placeOf(r), coefficients)
	if s.stopOn(err); s.stopped() {
		return nil
	}
	results, err := inputs.run(program, false)
	s.stopOn(err)
	return results
}

// breaks reports whether a result breaks the bound.
func (g *gauge) breaks(l *lane, got uint32) bool {
	// Only near the bound, or where there is more to it than the error's size, is the scorer needed.
	if size := math.Abs(l.error(got)); size > 1.1 {
		return true
	} else if 0 < size && size < 0.9 && !l.mayNeedExact {
		return false
	}
	if !l.judged || l.lastResult != got {
		outcome, err := g.subject.Judge(ulp.PointOf(g.calls[l.call], int(l.at)), got)
		l.judged, l.lastResult, l.lastBroke = true, got, err != nil || outcome.Broken
	}
	return l.lastBroke
}
