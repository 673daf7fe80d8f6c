// Command log2bf16 prints the coefficients of kernels.Log2BF16.
//
// A bf16 has only 128 mantissas. For each, it finds the window of values that round
// well with every exponent, and then threads the polynomial through the windows.
// The printed error is a share of a window's half-width, so below 1 is a success.
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/sfpugen/sfpugen/tools/fit/minimax"
)

const (
	maxULP  = 0.53
	spacing = 0x1p-15 // the kernel rounds log2(m) to a multiple of this
)

func main() {
	p := problem()
	fit, err := p.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(p.Text(fit))
}

func problem() minimax.Problem {
	middle, weight := map[float64]float64{}, map[float64]float64{}
	var mantissas []float64
	for m := 1.0; m < 2; m += 0x1p-7 {
		lo, hi := window(m)
		mantissas, middle[m], weight[m] = append(mantissas, m), (lo+hi)/2, 2/(hi-lo)
	}
	fp16, fp32 := minimax.Term{Format: minimax.FP16}, minimax.Term{Format: minimax.FP32}
	return minimax.Problem{
		At:     mantissas,
		F:      func(m float64) float64 { return middle[m] },
		Weight: func(m float64) float64 { return weight[m] },
		Form:   form,
		Terms:  []minimax.Term{fp16, fp32, fp32, fp32, fp16},
		Start:  []float64{-0.39, 47150, -8.973e8, 5.173e17, 385.49},
	}
}

// form is the kernel's log2(m), in exact arithmetic.
func form(m float64, c []float64) float64 {
	wide := m * 0x1p14
	u := (c[0]*wide+c[1])*wide + c[2]
	v := u*u + c[3]
	return m - 386 + c[4] - v*v*0x1p-119
}

// window returns the range of values that the kernel may take for log2(m).
func window(m float64) (lo, hi float64) {
	exact := math.Log(m) * math.Log2E
	if lo = math.Floor(exact/spacing) * spacing; !roundsWell(lo, exact) {
		lo += spacing
	}
	hi = lo
	for roundsWell(lo-spacing, exact) {
		lo -= spacing
	}
	for roundsWell(hi+spacing, exact) {
		hi += spacing
	}
	return lo - spacing/2, hi + spacing/2
}

// roundsWell reports whether e + value rounds to a bf16 within maxULP of e + exact, for every exponent e.
func roundsWell(value, exact float64) bool {
	for e := -126.0; e < 128; e++ {
		got := math.Float32frombits((math.Float32bits(float32(e+value)) + 0x8000) &^ 0xffff)
		if math.Abs(float64(got)-(e+exact)) > maxULP*math.Exp2(math.Logb(e+exact)-7) {
			return false
		}
	}
	return true
}
