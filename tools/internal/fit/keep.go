package fit

import (
	"context"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// keepUnlessBeaten prefers a table's earlier coefficients to a rival's, if they pass the check and the rival fails it, or is
// neither cheaper nor clearly more accurate. Other bits mean headers to review, and sweeps and proofs to run again.
func (r *run) keepUnlessBeaten(ctx context.Context, earlier []float64, rival Result) (Result, error) {
	t, err := newTuner(rival.Table)
	if err != nil {
		return Result{}, err
	}
	t.users = usersAt(r.places[rival.Table])
	verdict, err := t.check(ctx, earlier)
	if err != nil || len(verdict.Failures) > 0 || verdict.Figures == nil {
		return rival, err
	}
	for _, figure := range verdict.Figures {
		t.routines = append(t.routines, figure.Routine)
	}
	worst := func(shares []float64) float64 { return slices.Max(append(shares, 0)) }
	cheaper := t.loads(rival.Record.Coefficients) < t.loads(earlier)
	if rival.Problem == nil && (cheaper || worst(worstFirst(rival.Figures)) < worst(worstFirst(verdict.Figures))-luck) {
		return rival, nil
	}
	kept, err := t.result(earlier, verdict)
	kept.Kept = true
	return kept, err
}

// loads counts the instructions that load the coefficients whose formats the fit chooses.
func (t *tuner) loads(coefficients []float64) (loads int) {
	for _, i := range t.open {
		switch format := minimax.Cheapest(coefficients[i]); {
		case format == minimax.FP32:
			loads += 2
		case format != minimax.BF16 || !t.isImmediate(coefficients, i):
			loads++
		}
	}
	return loads
}
