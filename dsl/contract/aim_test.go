package contract_test

import (
	"math"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Each fault here hides on so few inputs that only samples aimed from the kernel, or from its reference, can find it.

// spoiled is the identity in x, except where wrong holds.
func spoiled(x Float, wrong Cond) Float { return Select(wrong, 42, x) }

func identity(inputs int, b Bound) Contract {
	b.Dst = FP32
	return Contract{Reference: ulp.FuncN(inputs, func(in []float64) float64 { return in[0] }), Accuracy: []Bound{b}}
}

var oneToTwo = Range{Lo: 1, Hi: 2}

func TestFindsWhereAComparisonFlips(t *testing.T) {
	neither := func(v Float, threshold float64) Cond { return Not(Any(Less(v, threshold), Greater(v, threshold))) }
	for want, wrong := range map[string]func(x Float) Cond{
		"on 1 of .* x = 5.4321 gives 42":      func(x Float) Cond { return neither(x, 5.4321) },
		"on [1-4] of .* x = 412.0.* gives 42": func(x Float) Cond { return neither(Mad(x, 0.125, 9.5), 61.003) },
		"on 16 of .* x = 7.77.* gives 42":     func(x Float) Cond { return Equal(ShiftRight(x.Bits(), 4), math.Float32bits(7.777)>>4) },
		// Signs serve as comparisons.
		"x = 2.9(0|1).* gives 42": func(x Float) Cond {
			return Zero(IAdd(ShiftRight(Mad(x, 4, -11.64).Bits(), 31), ShiftRight(Mad(x, -4, 11.64).Bits(), 31)))
		},
		// The two sides only touch, so no sign changes between any two points of a grid.
		`x = 3.141\d* gives 42`: func(x Float) Cond { return Less(Abs(Mad(x, 3, -9.4247)), 3e-6) },
	} {
		body := func(x Float) Float { return spoiled(x, wrong(x)) }
		expect(t, check(t, Kernel{Body: body, Contract: identity(1, Bound{X: Range{Lo: 1e-30, Hi: 1e30}})}), want)
	}
}

func TestFindsAFlipInALaterOperand(t *testing.T) {
	body := func(x, y, z Float) Float { return spoiled(x, Equal(IAdd(z.Bits(), 77), math.Float32bits(6.5e-4))) }
	expect(t, check(t, Kernel{Body: body, Contract: identity(3, Bound{X: oneToTwo})}), `z = 0.000649995\d* gives 42`)
}

func TestFindsAFaultThatNeedsSeveralInputsAtOnce(t *testing.T) {
	body := func(x, y Float, z Scalar) Float {
		x2, wrong := Mul(x, 2), Select(z.Eq(math.Float32bits(55.5)), 42, x)
		return Select(All(Equal(x2.Bits(), math.Float32bits(3.4)), Equal(y.Bits(), math.Float32bits(-0.123))), wrong, x)
	}
	expect(t, check(t, Kernel{Body: body, Contract: identity(3, Bound{X: oneToTwo})}), `on 1 of .* x = 1.7, y = -0.123, z = 55.5 gives 42`)
}

func TestFindsEveryBranchOfTheScalars(t *testing.T) {
	derived := func(x Float, y Scalar) Float {
		if Branch("derived", y.Add(0x01234567).ShiftLeft(1).Eq(0x81234566)) {
			return x.Const(42)
		}
		return x
	}
	expect(t, check(t, Kernel{Body: derived, Contract: identity(2, Bound{X: oneToTwo})}), `y = -?0.9311111 gives 42`)

	both := func(x Float, y Scalar, n Count) Float {
		if Branch("y = 1.7", y.Eq(math.Float32bits(1.7))) && Branch("n = 1000", n.Sub(1).Eq(999)) {
			return x.Const(42)
		}
		return x
	}
	expect(t, check(t, Kernel{Body: both, Contract: identity(3, Bound{X: oneToTwo})}), `y = 1.7, z = 1000 gives 42`)
}

func TestTriesCountsUpToTheirLimit(t *testing.T) {
	expect(t, check(t, Kernel{
		Body: func(x Float, n Count) Float { return Add(x, ToFloat(n.And(1<<20-1).Int())) },
		Contract: Contract{
			Reference: ulp.Func2(func(x, n float64) float64 { return x + n }),
			Accuracy:  []Bound{{Dst: FP32, X: oneToTwo, MaxULP: 1}},
		},
	}), `more than 1 ULP off .* y = \d{7,8} gives`)
}

// The kernel has no comparison, and no constant near the few inputs at which its reference has changed class a little sooner.
func TestFindsWhereTheReferenceOverflowsOrFlushes(t *testing.T) {
	expect(t, check(t, Kernel{
		Body: func(x Float) Float { return Mul(Mul(x, 1.375), x) },
		Contract: Contract{
			Reference: ulp.Func1(func(x float64) float64 {
				switch y := 1.375 * x * x; {
				case y > math.MaxFloat32*(1-2e-6):
					return math.Inf(1)
				case y < 0x1p-126*(1+2e-6):
					return 0
				default:
					return y
				}
			}),
			Accuracy: []Bound{{Dst: FP32, X: Range{Lo: 1e-30, Hi: 1e30}, MaxULP: 2}},
		},
	}), `wrong infinity on 1\d of .* x = 1.573\d*e\+19 gives 3.4`, `wrong zero on 1\d of .* x = 9.246\d*e-20 gives 1.17`)
}

// The table's pieces all rise, and only one pair of inputs shows that two of them do not meet.
func TestFindsTheSeamsOfALookupTable(t *testing.T) {
	line := LinePiece{Slope: 1}
	body := func(x Float) Float {
		return LUT6(Mul(x, 0.0137), [6]LinePiece{line, line, line, {Slope: 1, Intercept: -0x1p-15}, line, line})
	}
	expect(t, check(t, Kernel{Body: body, Contract: identity(1, Bound{X: Range{Lo: 1e-30, Hi: 1e30}, Monotonic: ulp.Rising})}), `x = 109.489\d* gives`)
}
