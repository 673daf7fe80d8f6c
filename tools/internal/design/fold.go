package design

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A fold uses a symmetry of the function, so that a method need only compute a curve g of v, which is x or |x|.
type fold struct {
	words string // how the result follows from g
	g     *ulp.Expr
	// folded says that v is |x|. Then g comes from the function's values on the base side.
	folded bool
	base   int
	odd    bool // the result still needs its sign
	ramp   bool // it is a sum, on one side
	// lift makes the result of g's value, and line says how in numbers: the result is slope*g + offset.
	lift func(g *node) *node
	line func(x float64) (slope, offset float64)
}

func (f *fold) v() *node {
	if f.folded {
		return sizeOfX
	}
	return inputX
}

var letterX, letterY = regexp.MustCompile(`\bx\b`), regexp.MustCompile(`\by\b`)

// substituted puts a formula in the place of another's x.
func substituted(formula, x string) string {
	return letterX.ReplaceAllLiteralString(formula, "("+x+")")
}

// parsed reads a formula that the designer has put together. One that has grown too long has no value.
func parsed(format string, args ...any) *ulp.Expr {
	e, err := ulp.ParseFormula(fmt.Sprintf(format, args...), nil)
	if err != nil {
		return &ulp.Expr{Op: ulp.OpNumber, Value: math.NaN()}
	}
	return e
}

// folds lists the symmetries that a function has within a span, after the fold that uses none.
func (f *function) folds(s span) []*fold {
	same := func(g *node) *node { return g }
	unit := func(float64) (float64, float64) { return 1, 0 }
	folds := []*fold{{words: "g(x)", g: f.Expr, lift: same, line: unit}}

	type pair struct{ a, plus, minus float64 }
	var pairs []pair
	for size := max(s[0].lo, s[1].lo); size < min(s[0].hi, s[1].hi); size += 3 {
		if f.ordinary(size) || f.ordinary(sizes+size) {
			if p := (pair{valueOf(size), f.exact[size], f.exact[sizes+size]}); f.cared[size] && f.cared[sizes+size] {
				pairs = append(pairs, p)
			}
		}
	}
	if len(pairs) < 16 {
		return folds
	}
	typical := pairs[0]
	for _, p := range pairs {
		if math.Abs(math.Log2(p.a)+1) < math.Abs(math.Log2(typical.a)+1) {
			typical = p
		}
	}
	// holds finds the c for which f(a) + sign*f(-a) = c*a^power throughout.
	holds := func(sign, power float64) (c float64, ok bool) {
		if c = (typical.plus + sign*typical.minus) / math.Pow(typical.a, power); math.Abs(c) < 1e-9*math.Abs(typical.plus) {
			c = 0
		}
		for _, p := range pairs {
			if !(math.Abs(p.plus+sign*p.minus-c*math.Pow(p.a, power)) <= 1e-8*(math.Abs(p.plus)+math.Abs(p.minus))) {
				return 0, false
			}
		}
		return float64(float32(c)), true
	}
	// The side with the smaller values is the one to compute, since the other then follows without cancelling.
	base, last := 0, pairs[len(pairs)-1]
	if math.Abs(last.minus) < math.Abs(last.plus) {
		base = 1
	}
	offer := func(words string, lift func(*node) *node, line func(x float64) (float64, float64)) *fold {
		g := parsed("%s", substituted(f.String(), []string{"x", "-x"}[base]))
		folds = append(folds, &fold{words: words, g: g, folded: true, base: base, lift: lift, line: line})
		return folds[len(folds)-1]
	}
	onBase := func(x float64) bool { return math.Signbit(x) == (base == 1) }
	mirrored := func(g *node, c float64) *node {
		other := opNegative.of(inputX)
		if base == 1 {
			other = opNot.of(other)
		}
		g = g.as("g", "")
		return opSelect.of(other, opMad.of(g, -1, c), g).as("mirrored", "")
	}
	otherSide := []string{"negative", "positive"}[base]

	if c, ok := holds(1, 0); ok && c == 0 {
		if typical.plus < 0 {
			base = 1
		}
		offer("g(|x|) with the sign of an odd function", same, unit).odd = true
	} else if ok {
		offer(fmt.Sprintf("g(|x|), or %.6g - g(|x|) for a %s x", c, otherSide), func(g *node) *node { return mirrored(g, c) }, func(x float64) (float64, float64) {
			if onBase(x) {
				return 1, 0
			}
			return -1, c
		})
	} else if c, ok := holds(-1, 1); ok && c == 0 {
		offer("g(|x|)", same, unit)
	} else if ok {
		ramp := []*operation{opMin, opMax}[base]
		offer(strings.TrimPrefix(fmt.Sprintf("%.6g*%s(x, 0) + g(|x|)", c, []string{"min", "max"}[base]), "1*"), func(g *node) *node {
			return add(g, mul(ramp.of(inputX, 0).as("ramp", ""), c))
		}, func(x float64) (float64, float64) {
			if onBase(x) {
				return 1, 0
			}
			return 1, c * x
		}).ramp = true
		// Such a function is also x times a gate that has a mirror image.
		if f.exact[0] == 0 {
			gate := offer(fmt.Sprintf("x*g(|x|), or x*(%.6g - g(|x|)) for a %s x", c, otherSide), func(g *node) *node {
				return mul(inputX, mirrored(g, c))
			}, func(x float64) (float64, float64) {
				if onBase(x) {
					return x, 0
				}
				return -x, c * x
			})
			gate.g = parsed("%v/%s", gate.g, []string{"x", "-x"}[base])
		}
	}
	return folds
}
