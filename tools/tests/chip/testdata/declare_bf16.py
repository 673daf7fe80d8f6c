"""A pytest plugin that tells our headers that a 16-bit Dst holds bf16. Use it only for tests without fp16.

tt-llk passes its formats at run time, so its builds do not show that, as ttnn's do.
"""


def pytest_collection_finish():
    from helpers.test_config import TestConfig  # only pytest's own start makes it importable

    header_of = TestConfig.generate_build_header
    TestConfig.generate_build_header = lambda config: header_of(config) + "\n#define SFPUGEN_DST_IS_BF16\n"
