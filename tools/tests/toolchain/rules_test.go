package toolchain

import (
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

var product = dsl.Define(dsl.Kernel{
	Name:      "product",
	Body:      func(x, y dsl.Float) dsl.Float { return dsl.Mul(x, y) },
	Functions: []dsl.Function{{Name: "product_of", NoInit: true, Room: 2}},
	MayUse:    []dsl.Allowance{{WormholeB0: dsl.L12}},
	Contract:  dsl.Contract{Cycles: []dsl.CycleBudget{{WormholeB0: 8}}},
})

// productHeader is a right header for the kernel, with comments where a test may put a fault.
const productHeader = `#include "ckernel.h"
#include "cmath_common.h"
#include "sfpi.h"
namespace ckernel::sfpu {
template <bool, bool> inline void product_init() { math::reset_counters(p_setrwc::SET_ABD_F); /*init*/ }
template <bool APPROXIMATE, bool, int ROWS> inline void calculate_product(uint32_t in0, uint32_t in1, uint32_t out) {
    for (int row = 0; row < ROWS; row++) {
        TT_SFPLOAD(0, 0, 3, in0 * 64);
        /*between loads*/
        TT_SFPLOAD(1, 0, 3, in1 * 64);
        TTI_SFPMUL(0, 1, 9, 0, 0);
        TTI_SFPNOP;
        /*before store*/
        TT_SFPSTORE(0, 0, 3, out * 64);
        TTI_INCRWC(0, 2, 0, 0);
    }
    /*end*/
}
template <bool> sfpi_inline sfpi::vFloat product_of(sfpi::vFloat x, sfpi::vFloat y) {
    sfpi::vFloat product = x * y;
    /*function*/
    return product;
}
}
`

func TestEveryRuleOfTheCall(t *testing.T) {
	compiled, _ := built(t, product)
	const increment = "addr_mod_t{.srca = {.incr = 0}, .srcb = {.incr = 0}, .dest = {.incr = 2}}"
	for name, c := range map[string]struct{ old, new, want string }{
		"no fault":            {"", "", "ok: all 2 builds"},
		"another tile":        {"/*end*/", "TTI_SFPSTORE(0, 0, 3, 600);", "state: .* writes row 20 of tile 9"},
		"scratch in output":   {"/*between loads*/", "TT_SFPSTORE(0, 0, 3, out * 64);", "bits: .*in0 = 0, in1 = 1, out = 1"},
		"fixed tile":          {"in1 * 64", "64", "bits: .*in0 = 3, in1 = 3, out = 3"},
		"even rows only":      {"row < ROWS", "row < (ROWS + 1) / 2 * 2", "state: in ITERATIONS = 1.* writes row 1"},
		"one face at most":    {"row < ROWS", "row < ROWS && row < 8", "bits: in ITERATIONS = 32"},
		"approximation":       {"/*before store*/", "if (APPROXIMATE) TTI_SFP_STOCH_RND(0, 0, 0, 0, 0, 1);", "bits: in a call with APPROXIMATION_MODE .* true"},
		"junk register":       {"MUL(0, 1, 9, 0, 0)", "MAD(0, 1, 5, 0, 0)", "bits: "},
		"unset constant":      {"MUL(0, 1, 9, 0, 0)", "MAD(0, 1, 12, 0, 0)", "(?s)relies on L12.*bits: "},
		"reads ADDR_MOD_6":    {"TT_SFPSTORE(0, 0, 3,", "TT_SFPSTORE(0, 0, 2,", "(?s)the call relies on ADDR_MOD_6.*bits: "},
		"sets ADDR_MOD_6":     {"/*init*/", increment + ".set(ADDR_MOD_6);", "the init changes ADDR_MOD_6"},
		"undeclared constant": {"/*init*/", "TTI_SFPLOADI(0, 0, 0); TTI_SFPCONFIG(0, 12, 0); TTI_SFPCONFIG(0, 14, 0);", "the init changes L14,"},
		"undeclared replay":   {"/*end*/", "TTI_REPLAY(2, 1, 1, 1); TTI_SFPNOP;", "the call changes replay slot 2,"},
		"ADDR_MOD_7":          {"/*end*/", increment + ".set(ADDR_MOD_7);", "state: .* changes ADDR_MOD_7"},
		"saved counter":       {"TTI_INCRWC(0,", "TTI_INCRWC(4,", "state: .* saved Dst counter at 16, not 0"},
		"counters not reset":  {"math::reset_counters(p_setrwc::SET_ABD_F);", "", "the init leaves the saved Dst counter"},
		"flag stack":          {"/*end*/", "TTI_SFPPUSHC(0, 0, 0, 0);", "state: .* flag stack 1 deep"},
		"lanes left off":      {"/*end*/", "TTI_SFPSETCC(0, 0, 0, 0);", "state: .* every lane enabled"},
		"result at the end":   {"/*end*/", "TTI_SFPMUL(0, 0, 9, 0, 0);", "hazard: .* ends with TTI_SFPMUL"},
		"cycle budget":        {"/*before store*/", "TTI_SFPNOP; TTI_SFPNOP; TTI_SFPNOP;", "cycles: .* 9 vector cycles per row, over the budget of 8"},
		"soft float":          {"/*end*/", "if (float(in0) * 0.3f > 99.0f) TTI_SFPNOP;", "soft-float: .*__floatunsisf"},
		"not modelled":        {"/*end*/", "TTI_SFPLOADMACRO(0, 0, 3, 0);", "refused: .* is not modelled on Wormhole"},
		"endless":             {"/*end*/", `for (;;) asm volatile("nop");`, "refused: .* has not returned"},
		"syntax":              {"/*end*/", "oops;", `(?s)compile: .*'oops' was not declared.*2 of 2 builds failed`},
		"one instance fails":  {"/*end*/", "static_assert(ROWS != 3);", `(?s)compile: in ITERATIONS = 3.*1 of 2 builds failed`},
		"caller's mask":       {"/*function*/", "TTI_SFPENCC(3, 0, 0, 10);", "product_of.*state: in a call under v_if"},
		"caller's registers":  {"/*function*/", "TTI_SFPNOP; TTI_SFPLOADI(2, 0, 0);", "product_of.*state: .* the function changes"},
		"caller's constants":  {"/*function*/", "TTI_SFPLOADI(0, 0, 0); TTI_SFPCONFIG(0, 13, 0);", "product_of.*state: .* changes L13"},
		"less room than said": {"/*function*/", crowding, `(?s)product_of.*compile: in a call under v_if.*too few lregs`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := strings.Replace(productHeader, c.old, c.new, 1)
			requireAll(t, verdict(t, compiled, verify.Headers{Texts: map[string]string{"wormhole_b0/ckernel_sfpu_product.h": text}}, arch.FP32), c.want)
		})
	}
}

// crowding holds four more registers for a moment, and leaves the product as it was.
const crowding = `sfpi::vInt bits = sfpi::as<sfpi::vInt>(product), a = bits + 1, b = bits + 2, c = bits + 3, d = bits + 4;
a ^= b; c ^= d; a ^= c; bits ^= a; bits ^= a; product = sfpi::as<sfpi::vFloat>(bits);`
