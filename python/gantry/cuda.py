"""Sharing streams with CuPy, PyTorch and other CUDA libraries. Arrays pass by DLPack, and need nothing here."""

import sys
from typing import Any

from gantry._core import Array, Device, Stream

__all__ = ["adopt_stream", "pointer", "stream_handle"]


def adopt_stream(device: Device, stream: Any) -> Stream:
    """Makes a Gantry stream of PyTorch's or CuPy's, or of a CUstream as an integer. Their work is then in one order."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return device.adopt_stream({"stream": handle}, owner=stream)


def stream_handle(stream: Stream) -> int:
    """The CUstream, as torch.cuda.ExternalStream takes it. It lives as long as `stream`."""
    return stream.native("stream")


def pointer(array: Array) -> int:
    """The address of the array's first element. Keep the array until all work through it has ended."""
    return sum(array.native("pointer"))


def _current_stream_of(array: Any) -> int | None:
    """The stream on which the array's library would next use it, as DLPack numbers them, if that is known."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        return torch.cuda.current_stream(array.device).cuda_stream or 1
    stream: int | None = getattr(array, "__cuda_array_interface__", {}).get("stream")
    return stream
