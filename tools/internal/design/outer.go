package design

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// An outer is the function that a form applies to its curve. The zero outer applies none.
type outer struct {
	kind outerKind
	// level is a logistic's constant: it is 1/(level + 2^P).
	level float64
	// These follow from the range of values, which settle is told.
	exponential exponential
	sign        float64
	shrink      int // a logistic's denominator is 8^shrink too small, lest it overflow
}

type outerKind uint8

const (
	direct outerKind = iota
	powerOfTwo
	logistic
)

// outers lists those that may suit the curve, once it is divided by a factor.
func (t *traits) outers(factor *node, exponentials []int) []outer {
	outers := []outer{{}}
	if estimate(factor) > rowOverhead+4 {
		return outers
	}
	rest := parsed("%v/%s", t.g, factor.ideal)
	for _, bits := range exponentials {
		e := exponential{bits: bits}
		outers = append(outers, outer{kind: powerOfTwo, exponential: e})
		for _, end := range []float64{t.lo, t.hi} {
			if level := levelBeyond(rest, end); level > 0 && math.Abs(end) > 0x1p-8 {
				outers = append(outers, outer{kind: logistic, level: level, exponential: e})
			}
		}
	}
	return outers
}

// levelBeyond returns what 1/|z| settles on beyond an end of the range, or zero.
func levelBeyond(z *ulp.Expr, end float64) float64 {
	at := func(share float64) float64 { return 1 / math.Abs(z.At(end*share)) }
	if math.Abs(at(0x1p11)/at(0x1p10)-1) < 1e-9 {
		return at(0x1p10)
	}
	// The formula may be clamped there. Three points then show where an exponential was heading (Aitken).
	a, b, c := at(0.7), at(0.8), at(0.9)
	if level := shortened(c - (c-b)*(c-b)/(c-2*b+a)); math.Abs(level/c-1) < 0.1 {
		return level
	}
	return 0
}

// exponent returns the power of two that gives a value.
func (o *outer) exponent(z float64) float64 {
	if z *= o.sign; o.kind == logistic {
		return math.Log2(1/z-o.level) - 3*float64(o.shrink)
	}
	return math.Log2(z)
}

// settle suits the outer to the values that it must give.
func (o *outer) settle(values []float64) {
	o.sign = math.Copysign(1, values[0])
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, z := range values {
		if t := o.exponent(z); finite(t) {
			lo, hi = min(lo, t), max(hi, t)
		}
	}
	if o.kind == logistic && o.exponential.bits == kernels.Fine { // the reciprocal's corrections must not underflow either
		o.shrink = max(0, int(math.Ceil((hi-100)/3)))
	} else if o.kind == logistic && hi > 125.9 {
		o.shrink = int(math.Ceil((hi - 118) / 3))
	}
	o.exponential = exponentialFrom(max(lo-3*float64(o.shrink), -170), o.exponential.bits)
}

// curveFor returns the curve's value that gives z.
func (o *outer) curveFor(z float64) float64 {
	if o.kind == direct {
		return z
	}
	return o.exponential.fixed(o.exponent(z))
}

// formula is curveFor, of a formula.
func (o *outer) formula(z string) string {
	if o.sign < 0 {
		z = "-(" + z + ")"
	}
	switch o.kind {
	case direct:
		return z
	case logistic:
		z = fmt.Sprintf("1/(%s) - %s", z, decimal(o.level))
	}
	return fmt.Sprintf("log2(%s)/%v + %s", z, 1/kernels.FieldStep, decimal(o.exponential.fixed(-3*float64(o.shrink))))
}

// words says what apply computes, of a factor.
func (o *outer) words(factor string) string {
	if o.sign < 0 {
		factor = "-" + factor
	}
	switch {
	case o.kind == logistic:
		return fmt.Sprintf("%s/(%.6g + 2^P(u))", factor, o.level)
	case factor == "1":
		return []string{"P(u)", "2^P(u)"}[o.kind]
	}
	return factor + []string{" * P(u)", " * 2^P(u)"}[o.kind]
}

// apply returns factor times the outer function of a curve's value. The order of the products keeps each a normal number.
func (o *outer) apply(factor, curve *node) *node {
	switch o.kind {
	case direct:
		return mul(factor, curve.as("curved", ""))
	case powerOfTwo:
		p, scale := o.exponential.parts(curve, o.sign)
		return mul(mul(factor, scale), p)
	}
	p, scale := o.exponential.parts(curve, -o.sign)
	minusD := opMad.of(p, scale, -o.sign*math.Ldexp(o.level, -3*o.shrink)).as("minusD", "the denominator, negated")
	if o.exponential.bits == kernels.Fine {
		return opMul.of(mul(factor, reciprocal(minusD, kernels.Fine)), -math.Ldexp(1, -3*o.shrink))
	}
	recip := opCoarseRecip.of(minusD, o.shrink).parts("guess", "correction")
	return mul(mul(factor, recip[0]), recip[1])
}
