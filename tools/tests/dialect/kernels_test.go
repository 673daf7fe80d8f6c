package dialect

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/examples/powchange"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
)

func TestSFPIPowIsWithin15PercentOfTTI(t *testing.T) {
	toolchaintest.Toolchain(t)
	for _, k := range []*dsl.Kernel{kernels.BinaryPow, kernels.UnaryPower} {
		for _, chip := range arch.Chips {
			exact, _ := fit(t, k, chip, compile.TTI)
			readable, _ := fit(t, k, chip, compile.SFPI)
			entry := exact[0].Routines[0]
			for i, branch := range verified(t, readable).Rows[0].Results[0].Branches {
				tti := entry.Cost(entry.Bodies[i]).Cycles
				t.Logf("%s on %s %q: %.4g cycles against %.4g", k.Name, chip, branch.Label, branch.CyclesPerRow, tti)
				if branch.Label != entry.Bodies[i].IR.Label || branch.CyclesPerRow > 1.15*tti {
					t.Errorf("%s on %s %q is over 15%% slower in the SFPI dialect", k.Name, chip, branch.Label)
				}
			}
		}
	}
}

// The kernel that crashed the compiler did so once inlined many times over.
func TestDekkerInlined16Times(t *testing.T) {
	toolchaintest.Toolchain(t)
	dekker := powchange.Dekker.Body.(func(x, y dsl.Float) dsl.Float)
	chained := dsl.Define(dsl.Kernel{Name: "dekker_16", Body: func(x, y dsl.Float) dsl.Float {
		for range 16 {
			x = dekker(x, y)
		}
		return x
	}})
	for _, k := range []*dsl.Kernel{powchange.Dekker, chained} {
		for _, chip := range arch.Chips {
			for _, dialect := range dialects {
				compiled, refusal := fit(t, k, chip, dialect)
				t.Logf("%s on %s, %s: refused = %v", k.Name, chip, dialect, refusal != nil)
				if refusal == nil {
					verified(t, compiled)
				} else if len(refusal.Live) != refusal.Needed {
					t.Errorf("the refusal does not name every live value: %v", refusal)
				}
			}
		}
	}
}

func TestExamplesAndRoundingPointsSurviveBothDialects(t *testing.T) {
	toolchaintest.Toolchain(t)
	all := []*dsl.Kernel{examples.Cbrt, examples.Tanh, examples.Expm1}
	for _, format := range []dsl.NarrowFormat{dsl.BFloat16, dsl.Float16, dsl.Float8E4M3FN, dsl.Float8E5M2} {
		all = append(all, dsl.Define(dsl.Kernel{Name: "narrow", Body: func(x dsl.Float) dsl.Float {
			even := dsl.Narrow(dsl.Mul(x, 1.5), format, dsl.NearestEven)
			away := dsl.Narrow(dsl.Mul(even, 0.3), format, dsl.TiesAway)
			return dsl.Narrow(dsl.Mad(away, 1.7, 0.01), format, dsl.Truncate)
		}}))
	}
	for _, k := range all {
		for _, chip := range arch.Chips {
			for _, dialect := range dialects {
				compiled, refusal := fit(t, k, chip, dialect)
				if refusal != nil {
					t.Fatal(refusal)
				}
				verified(t, compiled)
			}
		}
	}
}
