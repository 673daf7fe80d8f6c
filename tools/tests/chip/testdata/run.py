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

job = json.load(sys.stdin)
host_type = numpy.int32 if job["type"] == "int32" else numpy.float32
device = ttnn.open_device(device_id=0)
names = {"ttnn": ttnn}
for name, words in zip("xyz", job["operands"]):
    values = numpy.array(words, numpy.uint32).view(host_type).tolist()
    shape = [1, 1, len(values) // COLUMNS, COLUMNS]
    names[name] = ttnn.Tensor(values, shape, TYPES[job["type"]], ttnn.TILE_LAYOUT).to(device)
result = eval(job["expression"], names).cpu().to(ttnn.ROW_MAJOR_LAYOUT)
with open(sys.argv[1], "w") as file:
    json.dump(numpy.array(result.to_list(), host_type).ravel().view(numpy.uint32).tolist(), file)
ttnn.close_device(device)
