package design

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// These forms suit a curve that repeats itself, scaled or shifted, with each power of two. So one period is all there is to fit.

// exponentialForms suit a curve that is nothing but its tail. They split the exponent into a whole part and a remainder.
func (t *traits) exponentialForms(tail tail) (forms []form) {
	if tail.level == 0 {
		shift, sign := math.Log2(math.Abs(tail.scale))+kernels.ExponentBias, math.Copysign(1, tail.scale)
		const words = "2^n * P(u), where n and u are the whole part and the fraction of its exponent"
		m, scale := mantissaAndScale(mad(inner, tail.rate*kernels.FieldStep, 1+shift*kernels.FieldStep).as("fixed", "the exponent, in fixed point"), kernels.ExponentBias)
		forms = append(forms, form{argument: m, factor: mul(scale, sign), offset: number(0), of: "exp2(x - 1)", words: words})
		biased := mad(inner, tail.rate, shift-0.5).as("biased", "rounds to the result's exponent field")
		for _, biased := range []*node{biased, opMax.of(biased, 0).as("limited", "")} {
			field := opRoundUint8.of(biased).as("field", "it saturates at infinity's")
			u, scale := opSub.of(biased, opToFloat.of(field)).as("u", ""), opShiftLeft.of(field, 23).as("scale", "")
			forms = append(forms, form{argument: u, factor: mul(scale, sign), offset: number(0), of: "exp2(x + 0.5)", words: words})
		}
		return forms
	}
	// A rate that is a little low keeps 2^n finite wherever the result is.
	_, highest := t.exponents(tail.rate)
	split := opSplitExponent.of(inner, tail.rate*min(1, 127.49/max(highest, 1)), kernels.WholeOrigin+kernels.ExponentBias).parts("n", "field")
	saturated := opToFloat.of(opRoundInt8.of(mul(inner, tail.rate))).as("n", "at most 127")
	for _, way := range [][2]*node{{split[0], opPowerOfField.of(split[1])}, {saturated, opPowerOfTwo.of(saturated)}} {
		u, scale := opMad.of(way[0], -1/tail.rate, inner).as("u", "the remainder"), way[1].as("scale", "2^n")
		forms = append(forms, form{
			argument: u, factor: mul(scale, u), offset: mad(scale, tail.scale, tail.level),
			of:    fmt.Sprintf("%s*expm1(%s*x)/x", decimal(tail.scale), decimal(tail.rate*math.Ln2)),
			words: fmt.Sprintf("2^n * (%.6g + u*P(u)) + %.6g, where n is the nearest whole exponent and u what that leaves", tail.scale, tail.level),
		})
	}
	return forms
}

// hyperbolicForms suit a sum of two exponentials with opposite rates. With v = n/rate + u and r = rate*ln(2)*u,
// it is (up + down)*cosh(r) + (up - down)*sinh(r), where up and down are its two terms at n/rate.
func (t *traits) hyperbolicForms(tail tail) (forms []form) {
	rate := tail.rate * math.Ln2
	other := t.g.At(0) - tail.scale
	at := func(v float64) float64 { return tail.scale*math.Exp(rate*v) + other*math.Exp(-rate*v) }
	if tail.level != 0 || other == 0 || tail.scale <= 0 || t.lo < 0 || rate < 0 || !(math.Abs(t.g.At(1/rate)/at(1/rate)-1) < 1e-9) {
		return nil
	}
	bias := kernels.ExponentBias + math.Log2(tail.scale)
	if bias != math.Round(bias) {
		return nil
	}
	field := opRoundUint8.of(mad(inner, tail.rate, bias)).as("field", "it saturates at infinity's")
	u := opMad.of(opSub.of(opToFloat.of(field), bias), -1/tail.rate, inner).as("u", "the remainder")
	up := opPowerOfField.of(field).as("up", "")
	minusInverse := opPowerOfField.of(opInvert.of(field)).as("minusInverse", "-2/up")
	down := opMul.of(minusInverse, -other*tail.scale/2).as("down", "")
	square := mul(u, u).as("square", "")
	parts := []struct {
		name, of string
		factor   *node
	}{
		{"even", fmt.Sprintf("cosh(%s*sqrt(x))", decimal(rate)), opAdd.of(up, down)},
		{"odd", fmt.Sprintf("sinh(%s*sqrt(x + 2^-60))/sqrt(x + 2^-60)", decimal(rate)), mul(opSub.of(up, down), u)},
	}
	for i, open := range parts {
		for degree, known := 1, parts[1-i]; degree <= 2; degree++ {
			series := standard(known.name, known.of, 0, 0.125/(rate*rate), degree, true)
			forms = append(forms, form{
				argument: square, factor: open.factor, offset: mul(known.factor, series.at(square)).as(known.name+"Part", ""), of: open.of,
				words: "the addition formula for a whole exponent and a remainder, with P(u) for its " + open.name + " part, where u is the remainder's square",
			})
		}
	}
	return forms
}

// logarithmicForms suit a curve that is a line in the logarithm of a distance.
func (t *traits) logarithmicForms(w distance, specials bool) (forms []form) {
	g := parsed("%s", substituted(t.g.String(), w.inverse))
	factor, shift := (g.At(4)-g.At(0.25))/4, g.At(1)
	if !(math.Abs(g.At(0x1p-10)-shift+10*factor) < 1e-6*math.Abs(factor)) {
		return nil
	} else if math.Abs(shift) < 1e-9*math.Abs(factor) {
		shift = 0
	}
	fall, zeroAtEnds := gapParts(w.node)
	for _, specials := range upTo(specials) {
		forms = append(forms, form{
			argument: fall, factor: zeroAtEnds, offset: chord(w.node, factor, shift, specials), of: decimal(factor) + "*" + gapFormula,
			words: "a logarithm: the chord between powers of two that a float's bits are, plus (u^2 + u)*P(u), where u is 1 less the mantissa",
		})
	}
	if specials {
		const lift = 0.5 // keeps the curve positive, and with it a NaN on Wormhole
		factor := withFewBits(factor)
		forms = append(forms, form{
			argument: opWithExponent.of(w.node, kernels.ExponentBias).as("m", ""), factor: number(1 / topStep), offset: fromTop(w.node),
			gain: -topStep * factor, origin: shift + (topOrigin+lift)*factor, of: fmt.Sprintf("x - log2(x) - %v", 1-lift),
			words: "a logarithm: the chord between powers of two that a float's bits are, less P(u), where u is the mantissa",
		})
	}
	return forms
}

// powerForms suit a multiple of a distance's square root, cube root or reciprocal square root.
// A constant less a share of a float's bits is a guess at such a power, and u is nearly constant.
func (t *traits) powerForms(w distance) (forms []form) {
	g := parsed("%s", substituted(t.g.String(), w.inverse))
	offer := func(exponent float64, factor, u *node, of string) {
		if math.Abs(g.At(64)/g.At(1)/math.Pow(64, exponent)-1)+math.Abs(g.At(0.1)/g.At(1)/math.Pow(0.1, exponent)-1) < 1e-9 {
			forms = append(forms, form{
				argument: u, factor: factor, offset: number(0), of: decimal(g.At(1)) + "*" + of,
				words: "a guess that a float's bits give, times P(u), where u shows how far off the guess is",
			})
		}
	}
	// Each origin leaves other errors, and some fall on the right side of every tie.
	for _, origin := range []int{0x5f100000, 0x5f120000, 0x5f370000} {
		guess := opISub.of(origin, opShiftRight.of(w.node, 1)).as("guess", "")
		scaled := opMul.of(w.node, guess).as("scaled", "")
		offer(0.5, scaled, opMul.of(scaled, guess), "rsqrt(x)")
		offer(-0.5, guess, opMul.of(scaled, guess), "rsqrt(x)")
	}
	scaled, u := cubeRootGuess(w.node)
	offer(1.0/3, scaled, u, "x^(-2/3)")
	return forms
}
