package fit

import (
	"cmp"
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

// candidates returns those to check, the cheapest first and the most accurate last.
func (s *search) candidates() []candidate {
	widest := s.perfect(s.untuned(s.problem.Terms))
	if !widest.within(1 + hopeless) {
		return []candidate{widest}
	}
	savings := s.cheapen(widest)
	if len(savings) == 0 {
		return []candidate{widest}
	}
	slices.Reverse(savings)
	steps := slices.Concat([]candidate{s.perfect(savings[0])}, savings[:min(len(savings), savingsChecked)], []candidate{widest})
	return slices.CompactFunc(steps, candidate.same)
}

// cheapen returns ever cheaper candidates. It first saves loads, starting with the coefficient whose
// rounding matters least, and then tries bf16, which beats fp16 only as an immediate operand.
func (s *search) cheapen(best candidate) (savings []candidate) {
	limit := max(math.Nextafter(1, 2), best.worst+harmless)
	reach, _ := s.reach(best.coefficients)
	effect := func(i int) float64 { return reach[i] * minimax.OneLoad.Spacing(best.coefficients[i]) }
	order := slices.SortedStableFunc(slices.Values(s.open), func(a, b int) int { return cmp.Compare(effect(a), effect(b)) })
	for _, format := range []minimax.Format{minimax.OneLoad, minimax.BF16} {
		for _, i := range order {
			if format == minimax.BF16 && (best.terms[i].Format != minimax.OneLoad || !s.isImmediate(best.coefficients, i)) {
				continue
			}
			terms := slices.Clone(best.terms)
			terms[i].Format = format
			if cheaper := s.reformat(terms, best.coefficients, limit); cheaper.within(limit) {
				best, savings = cheaper, append(savings, cheaper)
			}
		}
	}
	return savings
}

// reformat looks for coefficients in other formats that are within a goal. Rounding makes every answer
// partly luck, so it tries three ways: from the kernels' conditions, from the declaration, and by nudging.
func (s *search) reformat(terms []minimax.Term, near []float64, goal float64) candidate {
	best := s.tune(terms, near, goal)
	if best.within(goal) || s.stopped() {
		return best
	}
	if best = best.or(s.untuned(terms)); best.worst > goal+hopeless {
		return best
	}
	return s.polish(best, goal)
}

// untuned returns the answer to the declared problem in some formats.
func (s *search) untuned(terms []minimax.Term) candidate {
	if slices.Equal(terms, s.problem.Terms) {
		return s.try(terms, s.declared)
	}
	fit, err := s.problemIn(terms, s.declared).Solve()
	if err != nil {
		return candidate{score: unusable}
	}
	return s.try(terms, fit.Coefficients)
}

// problemIn returns the declared problem in some formats.
func (d *declaration) problemIn(terms []minimax.Term, start []float64) minimax.Problem {
	problem := d.problem
	problem.Terms, problem.Start, problem.MaxBranches = terms, start, tuningBranches
	return problem
}
