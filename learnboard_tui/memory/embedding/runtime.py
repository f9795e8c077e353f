"""Whether the model can be run at all. ONNX Runtime has no wheel for some systems, and is left out there."""

from __future__ import annotations

from importlib.util import find_spec

MISSING = "Search by meaning needs onnxruntime, which is not installed; some systems have no build of it."


def is_installed() -> bool:
    return find_spec("onnxruntime") is not None
