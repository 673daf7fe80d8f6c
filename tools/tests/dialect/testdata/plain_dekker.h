// powchange.Dekker as one would write it by hand: vFloat operators, in the order of the Go source.
#pragma once

#include "ckernel.h"
#include "sfpi.h"

namespace ckernel::sfpu {

using sfpi::vFloat;
using sfpi::vInt;

struct Pair {
    vFloat hi, lo;
};

sfpi_inline Pair two_sum(vFloat a, vFloat b) {
    vFloat sum = a + b, b_part = sum - a, a_part = sum - b_part;
    return {sum, (a - a_part) + (b - b_part)};
}

sfpi_inline Pair split(vFloat x) {
    vFloat scaled = x * 4097.0f, hi = scaled - (scaled - x);
    return {hi, x - hi};
}

sfpi_inline Pair two_product(vFloat x, vFloat y) {
    vFloat product = x * y;
    Pair a = split(x), b = split(y);
    return {product, a.lo * b.lo + (a.lo * b.hi + (a.hi * b.lo + (a.hi * b.hi - product)))};
}

sfpi_inline vFloat dekker(vFloat x, vFloat y) {
    vFloat m = sfpi::setexp(x, 127);
    vInt exponent = sfpi::exexp(x);
    v_if (m >= 1.4142135f) {
        m *= 0.5f;
        exponent += 1;
    }
    v_endif;
    vFloat e = sfpi::convert<vFloat>(sfpi::convert<sfpi::vSMag>(exponent), sfpi::RoundMode::Nearest);
    vFloat divisor = m + 1.0f, reciprocal = divisor * -0.244f + 1.003f;
    for (int step = 0; step < 3; step++) {
        reciprocal *= 2.0f - divisor * reciprocal;
    }
    vFloat z = (m - 1.0f) * reciprocal, s = z * z;
    vFloat series = 1.0f + s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7 + s * (1.0f / 9 + s * (1.0f / 11)))));
    Pair log = two_sum(e, z * series * 2.0f * 1.442695f);
    Pair product = two_product(y, log.hi);
    Pair t = two_sum(product.hi, y * log.lo + product.lo);
    sfpi::vSMag16 k = sfpi::convert<sfpi::vSMag16>(t.hi, sfpi::RoundMode::Nearest);
    vFloat r = (t.hi - sfpi::convert<vFloat>(k, sfpi::RoundMode::Nearest) + t.lo) * 0.6931472f;
    vFloat tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    vFloat p = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * tail)));
    return sfpi::setexp(p, sfpi::exexp(p, sfpi::ExponentMode::Biased) + sfpi::convert<vInt>(k));
}

template <bool APPROXIMATION_MODE, bool is_fp32_dest_acc_en, int ITERATIONS = 8>
inline void calculate_pow_dekker(uint32_t in0, uint32_t in1, uint32_t out) {
    for (int row = 0; row < ITERATIONS; row++) {
        sfpi::dst_reg[out * 32] = dekker(sfpi::dst_reg[in0 * 32], sfpi::dst_reg[in1 * 32]);
        sfpi::dst_reg++;
    }
}

template <bool APPROXIMATION_MODE, bool is_fp32_dest_acc_en>
inline void pow_dekker_init() {}

}  // namespace ckernel::sfpu
