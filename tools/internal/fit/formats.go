package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// savingsChecked is how many savings are given back one at a time, before all of them are.
const savingsChecked = 2

// These are shares of a bound.
const (
	// harmless is a loss that a saving may cause even where the error is already as large as was aimed at.
	harmless = 0.002
	// hopeless is so far past the aim that neither rounding's luck nor the aim's margin can make up for it.
	hopeless = 0.03
	// luck is how much better than others some coefficients may look on a sample, without being so.
	luck = 0.05
)

// search returns the candidates to check, the cheapest first and the most accurate last.
func (t *tuner) search(ctx context.Context) ([]candidate, error) {
	widest, err := t.untuned(ctx, t.problem.Terms)
	if err != nil {
		return nil, err
	}
	if widest, err = t.perfect(ctx, widest); err != nil || !widest.within(1+hopeless) {
		return []candidate{widest}, err
	}
	savings, err := t.cheapen(ctx, widest)
	slices.Reverse(savings)
	if len(savings) == 0 {
		return []candidate{widest}, err
	}
	cheapest, err := t.perfect(ctx, savings[0])
	steps := slices.Concat([]candidate{cheapest}, savings[:min(len(savings), savingsChecked)], []candidate{widest})
	return slices.CompactFunc(steps, func(a, b candidate) bool { return slices.Equal(a.coefficients, b.coefficients) }), err
}

// cheapen returns ever cheaper candidates. It first saves loads, starting with the coefficient whose
// rounding matters least, and then tries bf16, which beats fp16 only as an immediate operand.
func (t *tuner) cheapen(ctx context.Context, best candidate) (savings []candidate, err error) {
	limit := max(math.Nextafter(1, 2), best.worst+harmless)
	reach, _ := t.reach(best.coefficients)
	effect := func(i int) float64 { return reach[i] * minimax.OneLoad.Spacing(best.coefficients[i]) }
	order := slices.SortedStableFunc(slices.Values(t.open), func(a, b int) int { return cmp.Compare(effect(a), effect(b)) })
	for _, format := range []minimax.Format{minimax.OneLoad, minimax.BF16} {
		for _, i := range order {
			if format == minimax.BF16 && (best.terms[i].Format != minimax.OneLoad || !t.isImmediate(best.coefficients, i)) {
				continue
			}
			terms := slices.Clone(best.terms)
			terms[i].Format = format
			cheaper, err := t.reformat(ctx, terms, best.coefficients, limit)
			if err != nil {
				return nil, err
			}
			if cheaper.within(limit) {
				best, savings = cheaper, append(savings, cheaper)
			}
		}
	}
	return savings, nil
}

// reformat looks for coefficients in other formats that are within a goal. Rounding makes every answer
// partly luck, so it tries three ways: from the kernels' conditions, from the declaration, and by nudging.
func (t *tuner) reformat(ctx context.Context, terms []minimax.Term, near []float64, goal float64) (candidate, error) {
	best, err := t.tune(ctx, terms, near, goal)
	if err != nil || best.within(goal) {
		return best, err
	}
	plain, err := t.untuned(ctx, terms)
	if plain.better(best.score) {
		best = plain
	}
	if err != nil || best.worst > goal+hopeless {
		return best, err
	}
	return t.polish(ctx, best, goal)
}

// untuned returns the answer to the declared problem in some formats.
func (t *tuner) untuned(ctx context.Context, terms []minimax.Term) (plain candidate, err error) {
	plain = candidate{terms: terms, coefficients: t.declared}
	if !slices.Equal(terms, t.problem.Terms) {
		problem := t.problem
		problem.Terms, problem.Start, problem.MaxBranches = terms, t.declared, tuningBranches
		fit, unfit := problem.Solve()
		if unfit != nil {
			return candidate{score: unusable}, nil
		}
		plain.coefficients = fit.Coefficients
	}
	plain.score, err = t.measure(ctx, plain.coefficients)
	return plain, err
}
