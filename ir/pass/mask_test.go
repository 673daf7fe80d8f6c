package pass_test

import (
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

func TestAMaskIsDroppedOnlyWhereTheStoreCanStandInForIt(t *testing.T) {
	cut := func(x Float) Float { return Head(Mul(x, x), 8) }
	for name, c := range map[string]struct {
		body    func(Float) Float
		dropped bool
	}{
		"the default rounding":      {func(x Float) Float { return Mul(x, x) }, true},
		"behind a select and sign":  {func(x Float) Float { return CopySign(Select(Negative(x), 2, cut(x)), x) }, true},
		"a test reads the low half": {func(x Float) Float { y := cut(x); return Select(Zero(y.Bits()), 2, y) }, false},
		"an fp16 operand may pass":  {func(x Float) Float { return Select(Negative(x), x, cut(x)) }, false},
		"a shorter head":            {func(x Float) Float { return Head(Mul(x, x), 7) }, false},
	} {
		r, err := compile.Entry(Define(Kernel{Name: "k", Body: c.body}), Target{Chip: Blackhole, Dst: BF16}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Bodies[0].Unmasked; got != c.dropped {
			t.Errorf("%s: the mask is dropped: %t", name, got)
		}
	}
}
