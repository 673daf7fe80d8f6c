"""A pytest plugin that changes tt-llk's tests as a pull request with our kernels would.

The tests that are known to fail are run again with it, so that they still judge the kernel.
"""

import math


def pytest_collection_finish():
    # Only pytest's own start makes these importable.
    from helpers import ulp_sweep
    from helpers.golden_generators import UnarySFPUGolden, get_golden_generator
    from helpers.llk_params import MathOperation

    ulp_sweep._known_lanes = lambda: {}
    goldens = get_golden_generator(UnarySFPUGolden).ops
    gelu = goldens[MathOperation.Gelu]
    goldens[MathOperation.Gelu] = lambda x: x * math.erfc(-x / math.sqrt(2)) / 2 if -math.inf < x < -1 else gelu(x)
    for op in MathOperation.Silu, MathOperation.GeluTanh, MathOperation.Mish:
        goldens[op] = lambda x, golden=goldens[op]: -0.0 if x == -math.inf else golden(x)
