package chip

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
)

// A step is an op of the compute API, on tile 0.
type step struct{ header, init, call string }

func unaryStep(header, name string) step {
	return step{header, name + "_tile_init();", name + "_tile(0);"}
}

const mainHeader = "compute_kernel_api.h"

var (
	cumsumStep   = unaryStep("cumsum.h", "cumsum")
	erfinvStep   = unaryStep("eltwise_unary/erfinv.h", "erfinv")
	expStep      = unaryStep("eltwise_unary/exp.h", "exp")
	exp2Step     = unaryStep(mainHeader, "exp2")
	logStep      = unaryStep(mainHeader, "log")
	log1pStep    = unaryStep("eltwise_unary/log1p.h", "log1p")
	sigmoidStep  = unaryStep(mainHeader, "sigmoid")
	siluStep     = unaryStep(mainHeader, "silu")
	geluStep     = step{"eltwise_unary/gelu.h", "gelu_tile_init<false>();", "gelu_tile<false>(0);"}
	geluTanhStep = unaryStep("eltwise_unary/gelu.h", "gelu_tanh")
	mishStep     = step{"eltwise_unary/mish.h", "mish_tile_init<false>();", "mish_tile<false>(0);"}
	log2Step     = step{mainHeader, "log_with_base_tile_init();", "log_with_base_tile<false, true>(0, 0x3fb8aa3b);"}
	powStep      = step{"eltwise_binary_sfpu.h", "power_binary_tile_init();", "power_binary_tile(0, 0, 0);"}
	rpowStep     = step{"eltwise_unary/rpow.h", "rpow_tile_init();", "rpow_tile(0, 0x40400000);"}
	softplusStep = step{"eltwise_unary/softplus.h", "softplus_tile_init();", "softplus_tile(0, 0x3f800000, 0x3f800000, 0x41a00000);"}
	// This is the reciprocal that swiglu runs after sigmoid's init.
	reciprocalStep = step{
		"eltwise_unary/recip.h", "MATH(sfpu::sfpu_reciprocal_init<false>());",
		"MATH(_llk_math_eltwise_unary_sfpu_params_([] { for (int i = 0; i < 8; i++) { " +
			"sfpi::dst_reg[0] = sfpu::sfpu_reciprocal_iter<2>(sfpi::dst_reg[0]); sfpi::dst_reg++; } }, 0, VectorMode::RC));",
	}
)

// A pair is two ops in one function, and the inits that run once, before its loop over the tiles.
// It must give what the two give as separate programs, if it did so before the install.
type pair struct {
	name          string
	inits         string
	first, second step
	operand       span
}

// hoisted runs the second op's init first, so what that leaves must outlive the first op's init and calls.
func hoisted(name string, first, second step, operand span) pair {
	return pair{name, second.init + first.init, first, second, operand}
}

// borrowed runs only the lender's init.
func borrowed(name string, lender, first, second step, operand span) pair {
	return pair{name, lender.init, first, second, operand}
}

// adjacent runs each init before its call.
func adjacent(name string, first, second step, operand span) pair {
	first.call, second.call = first.init+first.call, second.init+second.call
	return pair{name, "", first, second, operand}
}

var pairs = []pair{
	// cumsum's init records into the replay buffer.
	hoisted("silu_cumsum", siluStep, cumsumStep, span{0.5, 3}),
	hoisted("gelu_cumsum", geluStep, cumsumStep, span{0.5, 3}),
	hoisted("log_cumsum", logStep, cumsumStep, span{1.5, 9}),
	hoisted("pow_cumsum", powStep, cumsumStep, span{0.5, 3}),
	// The second op's constants wait in L12 to L14.
	hoisted("softplus_log1p", softplusStep, log1pStep, span{0.5, 3}),
	borrowed("silu_reciprocal", sigmoidStep, siluStep, reciprocalStep, span{0.5, 3}),
	borrowed("mish_reciprocal", mishStep, mishStep, reciprocalStep, span{0.5, 3}),
	hoisted("gelu_tanh_cumsum", geluTanhStep, cumsumStep, span{0.5, 3}),
	borrowed("sigmoid_silu", siluStep, sigmoidStep, siluStep, span{-3, 3}),
	borrowed("log_erfinv", logStep, logStep, erfinvStep, span{1.1, 2.5}),
	borrowed("log2_log", logStep, log2Step, logStep, span{3, 90}),
	borrowed("pow_rpow", powStep, powStep, rpowStep, span{0.5, 2}),
	borrowed("exp2_exp2", exp2Step, exp2Step, exp2Step, span{-3, 2}),
	// exp records by hand, and log1p's replay is the compiler's.
	adjacent("exp_log1p", expStep, log1pStep, span{0.5, 3}),
}

func program(operand, inits string, steps ...step) string {
	var headers, calls string
	for _, s := range steps {
		headers, calls = headers+" "+s.header, calls+s.call
	}
	return fmt.Sprintf("compute(%s, %q, %q, %q)", operand, headers, inits, calls)
}

func (p pair) check(t *testing.T, installed, upstream *simulator, dst arch.Format) {
	c := call{expression: program("x", p.inits, p.first, p.second), operands: []span{p.operand}}
	together := c.job(dst)
	apart := together
	apart.Expression = program(program("x", p.first.init, p.first), p.second.init, p.second)

	got, err := installed.run(t, together)
	if errors.As(err, new(stop)) {
		upstream.skipIfItStops(t, together)
	}
	must(t, err)
	want, err := installed.run(t, apart)
	must(t, err)
	if len(got) != lanes || len(want) != lanes || slices.ContainsFunc(want, func(word uint32) bool { return !(math.Abs(number(word)) < math.MaxFloat32) }) {
		t.Fatalf("%s gave no finite results to compare with", apart.Expression)
	}
	if !slices.Equal(got, want) && !slices.Equal(upstream.skipIfItStops(t, together), upstream.skipIfItStops(t, apart)) {
		t.Skip("skipped: without our kernels, these inits do not serve these calls either")
	}
	c.compare(t, together, got, "those of two programs", func(lane int) (float64, bool) { return number(want[lane]), got[lane] == want[lane] })
}
