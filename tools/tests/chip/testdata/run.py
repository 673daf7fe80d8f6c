"""Makes one ttnn call for the test: run.py RESULT < JOB

The job is JSON: an expression in x, y and z, their type, and their 32-bit
words. The words of the expression's value go to the file RESULT.
"""

import json
import sys

import numpy
import ttnn

COLUMNS = 64
TYPES = {"fp32": ttnn.float32, "bf16": ttnn.bfloat16, "int32": ttnn.int32}
UNARY_KERNELS = "ttnn/cpp/ttnn/operations/eltwise/unary/device/kernels/"


def compute(x, statements):
    """Runs statements of the compute API on each tile of x, for the calls that no op of ttnn makes."""
    result = ttnn.allocate_tensor_on_device(x.spec, x.device())
    core = ttnn.CoreCoord(0, 0)
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(core, core)])
    tiles, fp32 = x.volume() // 1024, x.dtype == ttnn.float32
    source, sink, tile_bytes = 0, 2, 4096 if fp32 else 2048

    def buffer(index):
        page = ttnn.CBFormatDescriptor(buffer_index=index, data_format=x.dtype, page_size=tile_bytes)
        return ttnn.CBDescriptor(total_size=2 * tile_bytes, core_ranges=cores, format_descriptors=[page])

    def kernel(path, config, fixed, arguments, defines=()):
        by_core = ttnn.RuntimeArgs()
        by_core[0][0] = arguments
        return ttnn.KernelDescriptor(
            kernel_source=UNARY_KERNELS + path, core_ranges=cores, config=config,
            compile_time_args=fixed, runtime_args=by_core, defines=list(defines))

    def layout(tensor):
        return ttnn.TensorAccessorArgs(tensor).get_compile_time_args()

    config = ttnn.ComputeConfigDescriptor(fp32_dest_acc_en=fp32)
    if fp32:
        config.unpack_to_dest_mode = [ttnn.UnpackToDestMode.UnpackToDestFp32] + [ttnn.UnpackToDestMode.Default] * 63
    defines = [("SFPU_OP_EXP_INCLUDE", "1"), ("SFPU_OP_COMPUTE_KERNEL_API_INCLUDE", "1"), ("SFPU_OP_CHAIN_0", statements)]
    kernels = [
        kernel("dataflow/reader_unary_interleaved_start_id.cpp", ttnn.ReaderConfigDescriptor(), layout(x), [x.buffer_address(), tiles, 0]),
        kernel("dataflow/writer_unary_interleaved_start_id.cpp", ttnn.WriterConfigDescriptor(), [sink] + layout(result), [result.buffer_address(), tiles, 0]),
        kernel("compute/eltwise_sfpu.cpp", config, [], [tiles], defines),
    ]
    return ttnn.generic_op([x, result], ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=[buffer(source), buffer(sink)]))


def fused(x, y, activation):
    """Multiplies two matrices, with an activation that the pack thread runs."""
    return ttnn.matmul(x, y, activation=activation, core_grid=ttnn.CoreGrid(x=1, y=1))


job = json.load(sys.stdin)
host_type = numpy.int32 if job["type"] == "int32" else numpy.float32
device = ttnn.open_device(device_id=0)
names = {"ttnn": ttnn, "compute": compute, "fused": fused}
for name, words in zip("xyz", job["operands"]):
    values = numpy.array(words, numpy.uint32).view(host_type).tolist()
    shape = [1, 1, len(values) // COLUMNS, COLUMNS]
    names[name] = ttnn.Tensor(values, shape, TYPES[job["type"]], ttnn.TILE_LAYOUT).to(device)
result = eval(job["expression"], names).cpu().to(ttnn.ROW_MAJOR_LAYOUT)
with open(sys.argv[1], "w") as file:
    json.dump(numpy.array(result.to_list(), host_type).ravel().view(numpy.uint32).tolist(), file)
ttnn.close_device(device)
