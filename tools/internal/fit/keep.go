package fit

import (
	"context"

	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// keepUnlessBeaten prefers a table's fresh record to a rival, if it passes the check and the rival fails it, or is
// neither cheaper nor clearly more accurate. Other bits mean headers to review, and sweeps and proofs to run again.
func (t *tuner) keepUnlessBeaten(ctx context.Context, earlier fitting.Record, rival Result) (Result, error) {
	rival.Record.Checksums = earlier.Checksums // their last digits depend on the processor
	rival.Discarded = rival.Record.Provisional && !earlier.Provisional
	if earlier.Provisional || earlier.Digest == rival.Record.Digest {
		return rival, nil
	}
	kept, _, err := t.judge(ctx, earlier.Coefficients)
	if err != nil || kept.Record.Provisional {
		return rival, err
	}
	kept.Record, kept.Kept = earlier, true
	if rival.Problem == nil && (t.loads(rival.Record.Coefficients) < t.loads(earlier.Coefficients) || rival.Share() < kept.Share()-luck) {
		return rival, nil
	}
	return kept, nil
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
