"""Imports sfpugen_ops with no ttnn, and prints each function's signature and docstring as JSON."""

import inspect
import json
import sys
from unittest import mock

sys.modules["ttnn"] = mock.MagicMock()

import sfpugen_ops  # noqa: E402

functions = {name: getattr(sfpugen_ops, name) for name in sfpugen_ops.__all__}
print(
    json.dumps(
        {name: {"Signature": str(inspect.signature(f)), "Doc": inspect.getdoc(f)} for name, f in functions.items()}
    )
)
