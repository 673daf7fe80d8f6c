package toolchain

import (
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

// repeated loops n times, so most counts take too long to try. One branch hides behind a constant, and one cannot be reached.
var repeated = dsl.Define(dsl.Kernel{
	Name:      "repeated",
	Functions: []dsl.Function{{Name: "repeated_of", Room: 1}},
	Body: func(x dsl.Float, n dsl.Count) dsl.Float {
		switch {
		case dsl.Branch("rare", n.Eq(0x123456)):
			return dsl.Mul(x, 3.0)
		case dsl.Branch("never", n.Mul(n.Scalar).Eq(2)):
			return dsl.Mul(x, 5.0)
		}
		sum := x
		dsl.Loop(n.Scalar, func(left dsl.Scalar) dsl.Scalar {
			sum = dsl.Add(sum, x)
			return left.Sub(1)
		}, &sum)
		return sum
	},
})

func TestScalarsReachEveryBranch(t *testing.T) {
	tools := metaltest.Toolchain(t)
	compiled, err := compile.All([]*dsl.Kernel{repeated}, arch.Chips, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	headers, err := verify.Generate(compiled)
	if err != nil {
		t.Fatal(err)
	}
	run := func() string {
		report, err := verify.Run(t.Context(), compiled, verify.Options{
			Toolchains: []*metal.Toolchain{tools}, Headers: []verify.Headers{headers}, Formats: []arch.Format{arch.FP32}, Samples: 64, WithoutAPI: true,
		})
		if err != nil {
			t.Fatal(err)
		}
		return report.String()
	}
	out := run()
	if requireAll(t, out, `FAIL calculate_repeated.*flow: .*branch "never" was never run`); strings.Count(out, "\nFAIL") != 4 {
		t.Errorf("each build must fail for that branch alone:\n%s", out)
	}

	const path = "blackhole/ckernel_sfpu_repeated.h"
	headers.Texts[path] = strings.ReplaceAll(headers.Texts[path], "0x4040", "0x4041")
	requireAll(t, run(), `FAIL calculate_repeated, blackhole.*bits: .*y = 1193046`, `FAIL repeated_of, blackhole.*bits: .*y = 1193046`)
}

func TestLoopThatNeverEndsFails(t *testing.T) {
	compiled, headers := built(t, dsl.Define(dsl.Kernel{Name: "evens", Body: func(x dsl.Float, n dsl.Count) dsl.Float {
		dsl.Loop(n.And(15), func(left dsl.Scalar) dsl.Scalar {
			x = dsl.Add(x, 1.0)
			return left.Sub(2)
		}, &x)
		return x
	}}))
	requireAll(t, verdict(t, compiled, headers, arch.FP32), `FAIL calculate_evens.*flow: .*does not end for y = \d*[13579]:`)
}
