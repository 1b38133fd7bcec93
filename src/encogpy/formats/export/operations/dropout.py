"""Outside training, dropout is a copy."""

from encogpy.formats.export.operations.copy import c, onnx

__all__ = ["c", "onnx"]
