package fit

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// Share returns the most that any figure uses of its bound. Above 1, it is how near a failed fit came.
func (r Result) Share() float64 { return slices.Max(append([]float64{0}, r.Shares...)) }

// shareOf returns how much of its bound a figure uses. Of several limits each input need keep
// only one, so the largest error in any one unit says nothing, and a sample is weighed input by input.
func shareOf(f contract.Figure) (share float64, err error) {
	limits := slices.DeleteFunc([]float64{f.Bound.MaxULP, f.Bound.MaxAbs, f.Bound.MaxRel}, func(limit float64) bool { return limit == 0 })
	if len(limits) < 2 || f.Routine.Program.Result != ir.Real {
		return f.Share(), nil
	}
	g := &gauge{Claim: f.Claim, subject: f.Subject(), threaded: true}
	calls, err := sweep.Sampled(f.Bound.Domain(), uint64(contract.Quick), sweep.DefaultSeed).Batches(g.subject)
	if err != nil {
		return 0, err
	}
	s := g.sampleOf(calls)
	results, err := s.run(f.Routine.Program, false)
	for i, got := range results {
		share = max(share, math.Abs(s.lanes[i].error(got)))
	}
	return share, err
}
