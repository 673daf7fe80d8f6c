"""Makes calls of sfpugen_ops for the test, all on one device, so that they share its cache of programs.

The first argument names a JSON list of calls: an expression in x, y and z, their shape, and each one's dtype and
32-bit words. The second names the file for the replies: the value's shape, dtype and words, or the exception.
"""

import json
import sys
import timeit

import numpy
import sfpugen_ops as ops  # noqa: F401 (the expressions use it)
import ttnn

HOST_TYPES = {
    "float32": numpy.float32,
    "bfloat16": numpy.float32,
    "int32": numpy.int32,
    "uint32": numpy.uint32,
    "uint16": numpy.uint32,
}


def tensor(dtype, words, shape):
    values = numpy.array(words or [], numpy.uint32).view(HOST_TYPES[dtype])
    if dtype == "uint32":  # a list would pass through floats
        return ttnn.Tensor(values.reshape(shape), ttnn.uint32).to(ttnn.TILE_LAYOUT).to(device)
    return ttnn.Tensor(values.tolist(), shape or [], getattr(ttnn, dtype), ttnn.TILE_LAYOUT).to(device)


def ones(shape, memory_config=ttnn.DRAM_MEMORY_CONFIG, layout=ttnn.TILE_LAYOUT, **options):
    return ttnn.Tensor([1.0] * int(numpy.prod(shape)), shape, ttnn.bfloat16, layout, **options).to(
        device, memory_config
    )


def in_l1(x):
    return x.cpu().to(device, ttnn.L1_MEMORY_CONFIG)


def overpadded(x):
    """Gives a matrix a whole tile more padding than it needs, each way."""
    rows, columns = x.padded_shape
    return x.cpu().to(ttnn.ROW_MAJOR_LAYOUT).pad([rows + 32, columns + 32], [0, 0], 0).to(ttnn.TILE_LAYOUT).to(device)


def sharded():
    return ttnn.create_sharded_memory_config((32, 32), ttnn.CoreGrid(x=1, y=1), ttnn.ShardStrategy.HEIGHT)


def deallocated(x):
    x.deallocate()
    return x


def overhead(function, *arguments):
    """Returns the microseconds that a call takes outside ttnn.generic_op."""
    launch, ttnn.generic_op = ttnn.generic_op, lambda tensors, program: None
    try:
        return min(timeit.repeat(lambda: function(*arguments), number=100, repeat=20)) * 1e4
    finally:
        ttnn.generic_op = launch


def reply(call):
    operands = {
        name: tensor(operand["Dtype"], operand["Words"], call["Shape"])
        for name, operand in zip("xyz", call["Operands"] or [])
    }
    try:
        value = eval(call["Expression"], {**globals(), **operands})
    except (TypeError, ValueError) as refusal:
        return {"Text": f"{type(refusal).__name__}: {refusal}"}
    if not isinstance(value, ttnn.Tensor):
        return {"Text": str(value)}
    dtype = value.dtype.name.lower()
    values = value.cpu().to_list() if value.volume() else []
    words = numpy.array(values, HOST_TYPES[dtype]).ravel().view(numpy.uint32)
    return {"Shape": list(value.shape), "Dtype": dtype, "Words": words.tolist()}


device = ttnn.open_device(device_id=0)
device.enable_program_cache()
with open(sys.argv[1]) as calls, open(sys.argv[2], "w") as replies:
    json.dump([reply(call) for call in json.load(calls)], replies)
ttnn.close_device(device)
