package compare

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// ControlBand describes the inputs of [Control].
const ControlBand = "x = 1 + i/65536 for i = 0..65535"

// Control returns pairs whose answers are known. Each asks what rounding to
// bf16 on the way to fp8 changes, with and without a multiplication in between,
// for each way of rounding to bf16.
func Control(chip *arch.Chip) []Pair {
	const size, point = 1 << 16, "bf16"
	band := make([]float64, size)
	for i := range band {
		band[i] = 1 + float64(i)/size
	}
	var all []Pair
	for _, mode := range []dsl.Rounding{dsl.NearestEven, dsl.TiesAway, dsl.Truncate} {
		bf16 := func(x dsl.Float) dsl.Float { return dsl.NarrowAt(point, x, dsl.BFloat16, mode) }
		fp8 := func(x dsl.Float) dsl.Float { return dsl.Narrow(x, dsl.Float8E4M3FN, dsl.NearestEven) }
		cast := dsl.Define(dsl.Kernel{Name: "cast", Body: func(x dsl.Float) dsl.Float {
			return fp8(bf16(x))
		}})
		scale := dsl.Define(dsl.Kernel{Name: "scale", Body: func(x dsl.Float) dsl.Float {
			return fp8(bf16(dsl.Mul(bf16(x), 1.5)))
		}})
		for _, k := range []*dsl.Kernel{cast, scale} {
			target := dsl.Target{Chip: chip, Dst: dsl.FP32}
			all = append(all, Pair{A: Side{Kernel: k}, B: Side{k, point}, Target: target, Inputs: ulp.Domain{X: ulp.Only(band...)}})
		}
	}
	return all
}

// ControlTable lays out the results of Control's pairs.
func ControlTable(results []*Result) string {
	counts := table.New("arch", "expression", "against", "differ", "largest", "example")
	for _, r := range results {
		largest, example := "none", ""
		if r.Largest != nil {
			largest, example = fmt.Sprint(r.Largest.Size), r.Largest.String()
		}
		counts.Add(r.Chip, r.A.Expression[0], r.B.Expression[0], fmt.Sprint(r.Differ), largest, example)
	}
	return "The control band: " + ControlBand + ", in an fp32 Dst.\n\n" + counts.Text()
}
