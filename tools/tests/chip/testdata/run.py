"""Makes ttnn calls for the test. It answers each line of its input with one line, both JSON.

A job is an expression in x, y and z, their type, and their 32-bit words. The reply has the words
of the expression's value, or null if there is none, and what was printed on the way.
"""

import json
import multiprocessing
import os
import sys
import tempfile

# ttnn prints to the standard output, which the replies need for themselves.
REPLIES = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

import numpy
import ttnn

COLUMNS = 64
TYPES = {"fp32": ttnn.float32, "bf16": ttnn.bfloat16, "int32": ttnn.int32}
DATAFLOW = "ttnn/cpp/ttnn/operations/eltwise/unary/device/kernels/dataflow/"
SOURCE, SINK = 0, 2  # the circular buffers
BASIC_HEADERS = ["common.h", "tile_move_copy.h", "eltwise_unary/eltwise_unary.h"]


def compute_kernel(headers, inits, calls, tiles, operands):
    paths = [name if name.startswith("ttnn/") else "api/compute/" + name for name in BASIC_HEADERS + headers.split()]
    includes = "".join(f'#include "{path}"\n' for path in paths)
    return f"""{includes}
void kernel_main() {{
    compute_kernel_hw_startup({SOURCE}, {SINK});
    copy_init({SOURCE});
    {inits}
    for (int left = {tiles}; left > 0; left--) {{
        cb_wait_front({SOURCE}, {operands});
        tile_regs_acquire();
        for (int i = 0; i < {operands}; i++) copy_tile({SOURCE}, i, i);
        {calls}
        tile_regs_commit();
        cb_pop_front({SOURCE}, {operands});

        cb_reserve_back({SINK}, 1);
        tile_regs_wait();
        pack_tile(0, {SINK});
        tile_regs_release();
        cb_push_back({SINK}, 1);
    }}
}}
"""


def on_device(values, like):
    return ttnn.Tensor(values.ravel().tolist(), [1, 1, *values.shape], like.dtype, ttnn.TILE_LAYOUT).to(like.device())


def on_host(tensor, host_type=numpy.float32):
    return numpy.array(tensor.cpu().to(ttnn.ROW_MAJOR_LAYOUT).to_list(), host_type)


def interleaved(x, y):
    """Puts each tile of y after that of x."""
    tiles = [on_host(tensor).reshape(-1, COLUMNS // 32, 32) for tensor in (x, y)]
    return on_device(numpy.stack(tiles, 2).reshape(-1, 2 * COLUMNS), x)


def compute(x, headers, inits, calls, y=None):
    """Runs the inits once and then the calls on each tile of x, for uses of the compute API that no op of ttnn makes.

    The calls find x in tile 0, where they leave the result, and any y in tile 1.
    """
    result = ttnn.allocate_tensor_on_device(x.spec, x.device())
    source, operands = (x, 1) if y is None else (interleaved(x, y), 2)
    core = ttnn.CoreCoord(0, 0)
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(core, core)])
    tiles, fp32 = x.volume() // 1024, x.dtype == ttnn.float32
    tile_bytes = 4096 if fp32 else 2048

    def buffer(index):
        page = ttnn.CBFormatDescriptor(buffer_index=index, data_format=x.dtype, page_size=tile_bytes)
        return ttnn.CBDescriptor(total_size=2 * tile_bytes, core_ranges=cores, format_descriptors=[page])

    def kernel(source, config, fixed, arguments, **options):
        by_core = ttnn.RuntimeArgs()
        by_core[0][0] = arguments
        return ttnn.KernelDescriptor(
            kernel_source=source, core_ranges=cores, config=config,
            compile_time_args=fixed, runtime_args=by_core, **options)

    def layout(tensor):
        return ttnn.TensorAccessorArgs(tensor).get_compile_time_args()

    config = ttnn.ComputeConfigDescriptor(fp32_dest_acc_en=fp32)
    if fp32:
        config.unpack_to_dest_mode = [ttnn.UnpackToDestMode.UnpackToDestFp32] + [ttnn.UnpackToDestMode.Default] * 63
    kernels = [
        kernel(DATAFLOW + "reader_unary_interleaved_start_id.cpp", ttnn.ReaderConfigDescriptor(), layout(source), [source.buffer_address(), operands * tiles, 0]),
        kernel(DATAFLOW + "writer_unary_interleaved_start_id.cpp", ttnn.WriterConfigDescriptor(), [SINK] + layout(result), [result.buffer_address(), tiles, 0]),
        kernel(compute_kernel(headers, inits, calls, tiles, operands), config, [], [], source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE),
    ]
    return ttnn.generic_op([source, result], ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=[buffer(SOURCE), buffer(SINK)]))


def fused(x, y, activation):
    """Multiplies two matrices, with an activation that the pack thread runs."""
    return ttnn.matmul(x, y, activation=activation, core_grid=ttnn.CoreGrid(x=1, y=1))


def times_identity(matmul, x, **options):
    """Multiplies x by the identity with all of bf16's bits, so that a fused activation sees x itself."""
    config = ttnn.WormholeComputeKernelConfig(
        math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False, fp32_dest_acc_en=x.dtype == ttnn.float32)
    return matmul(x, on_device(numpy.eye(x.shape[-1]), x), compute_kernel_config=config, **options)


def evaluate(job, result_file, log_file):
    for stream in (1, 2):
        os.dup2(log_file.fileno(), stream)
    host_type = numpy.int32 if job["type"] == "int32" else numpy.float32
    device = ttnn.open_device(device_id=0)
    names = {"ttnn": ttnn, "compute": compute, "fused": fused, "interleaved": interleaved, "times_identity": times_identity}
    for name, words in zip("xyz", job["operands"]):
        values = numpy.array(words, numpy.uint32).view(host_type).tolist()
        shape = [1, 1, len(values) // COLUMNS, COLUMNS]
        names[name] = ttnn.Tensor(values, shape, TYPES[job["type"]], ttnn.TILE_LAYOUT).to(device)
    json.dump(on_host(eval(job["expression"], names), host_type).ravel().view(numpy.uint32).tolist(), result_file)
    result_file.flush()
    ttnn.close_device(device)


# Each job runs in a fork. So it starts from a new chip, and the simulator ends only that job when it stops.
for line in sys.stdin:
    with tempfile.TemporaryFile("w+") as result, tempfile.TemporaryFile("w+", errors="replace") as log:
        child = multiprocessing.get_context("fork").Process(target=evaluate, args=(json.loads(line), result, log))
        child.start()
        child.join()
        result.seek(0)
        log.seek(0)
        words = json.load(result) if child.exitcode == 0 else None
        print(json.dumps({"words": words, "log": log.read()}), file=REPLIES, flush=True)
