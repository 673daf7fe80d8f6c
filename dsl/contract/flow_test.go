package contract_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func TestABranchThatWasNeverRunFails(t *testing.T) {
	body := func(x Float, n Count) Float {
		if Branch("many", n.Const(500).Less(n.Scalar)) {
			return x.Const(42)
		}
		return x
	}
	expect(t, check(t, Kernel{Body: body, Contract: identity(2, Bound{Y: Range{Hi: 500}})}), `fp32: branch "many" was never run: add a Bound .* y = 501$`)

	impossible := func(x Float, n Count) Float {
		if Branch("odd and even", n.ShiftLeft(1).Eq(7)) {
			return x.Const(42)
		}
		return x
	}
	expect(t, check(t, Kernel{Body: impossible, Contract: identity(2, Bound{})}), `"odd and even" was never run: no scalar was found`)
}

func TestBranchesThatExcludeEachOtherPass(t *testing.T) {
	body := func(x Float, n Count) Float {
		for i, label := range []string{"n = 0", "n = 1"} {
			if Branch(label, n.Eq(uint32(i))) {
				x = Abs(x)
			}
		}
		return x
	}
	expect(t, check(t, Kernel{Body: body, Contract: identity(2, Bound{X: oneToTwo})}))
}

func looping(next func(n Scalar) Scalar) func(Float, Count) Float {
	return func(x Float, n Count) Float {
		Loop(n.Scalar, func(n Scalar) Scalar {
			x = Abs(x)
			return next(n)
		}, &x)
		return x
	}
}

func TestALoopThatDoesNotEndFails(t *testing.T) {
	for want, next := range map[string]func(n Scalar) Scalar{
		"does not end for y = 1:":     func(n Scalar) Scalar { return n.Sub(3) },
		"does not end for y = 65536:": func(n Scalar) Scalar { return n.ShiftRight(1).And(0x7fff).Or(n.And(1 << 16)) },
	} {
		expect(t, check(t, Kernel{Body: looping(next)}), "fp32: .*"+want, "bf16: .*"+want)
	}
}

func TestNamesAllThatWasNotChecked(t *testing.T) {
	byMode := func(x Float) Float {
		if x.Template(Approximation) {
			return x.Const(42)
		}
		return x
	}
	for _, c := range []struct {
		Kernel
		want []string
	}{
		{Kernel{Body: twice, Contract: doubling}, nil},
		{Kernel{Body: twice, Contract: Contract{Cycles: []CycleBudget{{WormholeB0: 9}}}},
			[]string{"k: cycles on blackhole, for which it has no budget", "k: accuracy, as it has no Reference"}},
		{Kernel{Body: Abs, Contract: identity(1, Bound{X: oneToTwo})},
			[]string{"k in fp32: accuracy outside x in [1, 2]", "k in bf16: accuracy, as no Bound is for it"}},
		{Kernel{Body: byMode, Contract: Contract{Reference: identity(1, Bound{}).Reference, Accuracy: []Bound{{When: "APPROXIMATION_MODE=false"}}}},
			[]string{"k in fp32, APPROXIMATION_MODE=true: accuracy, as no Bound is for it", "k in bf16, APPROXIMATION_MODE=true: accuracy, as no Bound is for it"}},
		{Kernel{
			Body:     looping(func(n Scalar) Scalar { return n.Sub(1) }),
			Contract: Contract{Reference: ulp.Func2(func(x, n float64) float64 { return map[bool]float64{true: x, false: max(x, -x)}[n == 0] }), Accuracy: []Bound{{}}},
		}, []string{"k: scalars for which its loops make more than 4,096 trips"}},
	} {
		verdict := checkWith(t, c.Kernel, 1<<14)
		if expect(t, verdict); !cmp.Equal(c.want, verdict.Unchecked) {
			t.Error(cmp.Diff(c.want, verdict.Unchecked))
		}
	}
}

func TestOverlappingBoundsCountNoInputTwice(t *testing.T) {
	promises := identity(1, Bound{X: Range{Lo: 1, Hi: 1.01}})
	promises.Accuracy = append(promises.Accuracy, Bound{Dst: FP32, X: Range{Lo: 1, Hi: 1.005}, Monotonic: ulp.Rising})
	if verdict := check(t, Kernel{Body: Abs, Contract: promises}); verdict.Inputs != 83887 {
		t.Errorf("%d inputs", verdict.Inputs)
	}
}
