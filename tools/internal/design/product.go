package design

import (
	"context"
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// drafts returns whole kernels that may hold a bound, the most promising first.
func (p *problem) drafts(ctx context.Context, bound float64, e effort, say func(string, ...any)) []*draft {
	switch len(p.factors) {
	case 1:
		return newSearch(ctx, newGoal(p.factors[0], p.Dst, bound), p.Chips, e, say).run()
	case 2:
		return p.products(ctx, bound, e, say)
	}
	var drafts []*draft
	for _, c := range composers(math.Ldexp(bound-0.5, 8-p.Dst.Precision()), p.Dst) {
		if result := c.value(p.formula, inputX, inputY); c.missing == "" && len(ordered(result)) <= mostNodes {
			numbers := opAll.of(opNot.of(opIsNaN.of(inputX)), opNot.of(opIsNaN.of(inputY)))
			for _, result := range []*node{result, opSelect.of(numbers, opRoundToDst.of(result), literal(math.NaN()))} {
				drafts = append(drafts, p.unpatched(c.words(), func(int) *node { return result }))
			}
		}
	}
	sortDrafts(drafts)
	return drafts
}

// unpatched is the draft of a result on each chip, which only the judge can vouch for.
func (p *problem) unpatched(words string, result func(chip int) *node) *draft {
	d := &draft{words: words}
	for chip := range p.Chips {
		n := result(chip)
		d.endings = append(d.endings, []ending{{result: n, cycles: estimate(n)}})
	}
	return d
}

// products designs g(x) and h(y) apart, in fp32, and multiplies them. They share the error that rounding leaves.
func (p *problem) products(ctx context.Context, bound float64, e effort, say func(string, ...any)) (drafts []*draft) {
	share := math.Ldexp(bound-0.5, -p.Dst.Precision())
	// A factor that plain arithmetic gives needs next to none of it.
	var shares [2]float64
	for i, f := range p.factors {
		c := composer{bits: roughBits}
		if shares[i] = 1; estimate(c.value(f.Expr, inputX)) == estimate((&composer{bits: 23}).value(f.Expr, inputX)) && c.missing == "" {
			shares[i] = 0.01
		}
	}
	var found [2][]*draft
	for i, f := range p.factors {
		if f.Op == ulp.OpInput {
			found[i] = []*draft{p.unpatched("", func(int) *node { return inputX })}
			continue
		}
		found[i] = newSearch(ctx, newShareGoal(f, p.Dst, share*shares[i]/(shares[0]+shares[1])), p.Chips, e, say).run()
	}
	if found[0] == nil || found[1] == nil {
		return nil
	}
	h := found[1][0].shortened()
	for _, g := range found[0][:min(len(found[0]), e.finalists)] {
		g, words := g.shortened(), fmt.Sprintf("a gate times %s. The gate is %s", substitutedY(p.factors[1].Expr).Text(), g.words)
		drafts = append(drafts, p.unpatched(words, func(chip int) *node {
			gate := g.endings[chip][0].result
			gate, other := gate.as("gate", gate.note), h.endings[chip][0].result.fill(inputX, inputY)
			other = other.as("other", other.note)
			switch {
			case p.Finite && p.Dst == dsl.BF16:
				return opRoundBF16.of(opMul.of(gate, other))
			case p.Finite:
				return opMul.of(gate, other)
			}
			// A product that is zero loses its sign.
			return opCopySign.of(opMul.of(gate, other), opXor.of(gate, other))
		}))
	}
	return drafts
}

func substitutedY(e *ulp.Expr) *ulp.Expr { return parsed("%s", substituted(e.String(), "y")) }
