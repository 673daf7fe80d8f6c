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

// separated returns g and h if e is g(x)*h(y), each as a formula in x.
func separated(e *ulp.Expr) []*ulp.Expr {
	parts, separable := make([]*ulp.Expr, 2), true
	var visit func(e *ulp.Expr, op string)
	visit = func(e *ulp.Expr, op string) {
		operand := e.Inputs() - 1
		switch mixed := e.Uses(0) && e.Uses(1); {
		case mixed && (e.Op == "*" || e.Op == "/"):
			visit(e.Args[0], op)
			visit(e.Args[1], map[bool]string{true: "*", false: "/"}[e.Op == op])
		case mixed && e.Op == ulp.OpNegate:
			visit(e.Args[0], op)
			visit(parsed("-1"), "*")
		case mixed:
			separable = false
		case parts[operand] == nil && op == "*":
			parts[operand] = e
		case parts[operand] == nil:
			parts[operand] = parsed("1/%v", e)
		default:
			parts[operand] = &ulp.Expr{Op: op, Args: []*ulp.Expr{parts[operand], e}}
		}
	}
	if visit(e, "*"); !separable {
		return nil
	}
	parts[1] = parsed("%s", letterY.ReplaceAllLiteralString(parts[1].String(), "x"))
	return parts
}

// fitProduct deals with factors that leave fp32's range, where their product need not. If the other factor is bounded,
// one that underflows is scaled up. Otherwise it counts as zero or infinite there, as it would as an op of its own.
func (p *problem) fitProduct(references []*ulp.Expr) {
	var largest [2]float64
	var under, over [2]bool
	for i, f := range p.factors {
		for input, exact := range f.exact {
			if size := math.Abs(exact); f.cared[input] && size > 0 {
				largest[i], under[i], over[i] = max(largest[i], size), under[i] || size < minNormal, over[i] || size > math.MaxFloat32 && finite(size)
			}
		}
	}
	references[1] = substitutedY(references[1])
	for i, f := range p.factors {
		g, other := references[i], largest[1-i]
		if scale := math.Exp2(math.Ceil(math.Log2(max(1.01*other, 1)))); under[i] && !under[1-i] && scale*largest[0]*largest[1] < 0x1p127 && scale < 0x1p64 {
			p.headroom = scale
			p.factors[i], _ = tabulate(parsed("%v*%v", f.Expr, scale), []ulp.Range{p.X, p.Y}[i], p.Finite)
		} else if under[i] {
			references[i] = parsed("%v*(abs(%[1]v) >= 2^-126)", g)
			p.caveats = append(p.caveats, fmt.Sprintf("Where %s is below 2^-126 it counts as zero, as it would as an op of its own.", g.Text()))
		}
		if over[i] {
			references[i] = parsed("where(abs(%v) < 2^128, %v, %[1]v*inf)", g, references[i])
			p.caveats = append(p.caveats, fmt.Sprintf("Where %s is beyond 2^128 it counts as infinite, as it would as an op of its own.", g.Text()))
		}
	}
	p.reference = parsed("%v*%v", references[0], references[1])
}

// products designs g(x) and h(y) apart, in fp32, and multiplies them. They share the error that rounding leaves.
func (p *problem) products(ctx context.Context, bound float64, e effort, say func(string, ...any)) (drafts []*draft) {
	share := math.Ldexp(bound-0.5, -p.Dst.Precision())
	if p.Dst == dsl.FP32 { // only the edges follow from it there, and the judge measures the rest
		share *= 4
	}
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
			found[i] = []*draft{p.unpatched("x itself", func(int) *node { return inputX })}
			continue
		}
		found[i] = newSearch(ctx, newShareGoal(f, p.Dst, share*shares[i]/(shares[0]+shares[1])), p.Chips, e, say).run()
	}
	if found[0] == nil || found[1] == nil {
		return nil
	}
	h := found[1][0].shortened()
	for _, g := range found[0][:min(len(found[0]), e.finalists)] {
		g, words := g.shortened(), fmt.Sprintf("a gate in x times one in y. The first is %s, and the second %s", g.words, letterX.ReplaceAllLiteralString(h.words, "y"))
		drafts = append(drafts, p.unpatched(words, func(chip int) *node {
			gate := g.endings[chip][0].result
			gate, other := asVector(gate).as("gate", gate.note), h.endings[chip][0].result.fill(inputX, inputY)
			other = other.as("other", other.note)
			product := mul(mul(gate, other), 1/p.headroom)
			switch {
			case p.Finite && p.Dst == dsl.BF16:
				return opRoundBF16.of(product)
			case p.Finite:
				return product
			}
			minusZero := math.Copysign(0, -1)
			signed := opMad.of(gate, other, minusZero).as("product", "adding -0 keeps the sign of a zero")
			if p.headroom != 1 {
				signed = opMad.of(signed, 1/p.headroom, minusZero)
			}
			return byChip(signed, opCopySign.of(product, opXor.of(gate, other)).as("signed", "a product that is zero loses its sign")).on(p.Chips[chip])
		}))
	}
	return drafts
}

func substitutedY(e *ulp.Expr) *ulp.Expr { return parsed("%s", substituted(e.String(), "y")) }
