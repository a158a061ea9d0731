"""Sharing contexts, queues and memory with pyopencl. Each side holds a reference of its own to what they share."""

from typing import TYPE_CHECKING, Any

from gantry._core import Array, Device, Runtime, Stream
from gantry._errors import InvalidArgumentError

if TYPE_CHECKING:
    import pyopencl
    import pyopencl.array

    from gantry.hints import DTypeLike, ShapeLike

__all__ = ["adopt", "adopt_queue", "array", "context", "queue", "wrap", "wrap_buffer"]


def _handle(owner: Any) -> int:
    handle: int = owner.int_ptr
    return handle % 2**64  # pyopencl's are signed.


def adopt(runtime: Runtime, given: "pyopencl.Context | pyopencl.CommandQueue") -> Device:
    """Makes a device of a context's first device, or of a queue, which is then its default stream."""
    import pyopencl

    if isinstance(given, pyopencl.Context):
        handles: dict[str, Any] = {"context": given, "device": given.devices[0]}
    else:
        handles = {"context": given.context, "device": given.device, "queue": given}
    return runtime.adopt("opencl", {name: _handle(owner) for name, owner in handles.items()})


def adopt_queue(device: Device, given: "pyopencl.CommandQueue") -> Stream:
    """Makes a stream of an in-order queue in the device's context."""
    return device.adopt_stream({"queue": _handle(given)})


def wrap_buffer(
    device: Device, buffer: "pyopencl.MemoryObjectHolder", shape: "ShapeLike", dtype: "DTypeLike"
) -> Array:
    """An array of the start of a buffer in the device's context, with no copy."""
    return device.wrap({"memory": _handle(buffer)}, shape, dtype)


def wrap(device: Device, given: "pyopencl.array.Array") -> Array:
    """The same for a contiguous pyopencl array, whose pending work this waits for."""
    if not given.flags.c_contiguous:
        raise InvalidArgumentError("cannot share an array that is not contiguous in C order")
    data: Any = given.base_data
    if data is None:
        return device.empty(given.shape, given.dtype)
    given.finish()
    # The array is the owner: a memory pool of pyopencl's takes its buffer back when it goes.
    whole = device.wrap({"memory": _handle(data)}, given.offset + given.nbytes, "uint8", owner=given)
    return whole[given.offset :].view(given.dtype).reshape(given.shape)


def context(device: Device) -> "pyopencl.Context":
    """The context of a device of the opencl backend."""
    import pyopencl

    return pyopencl.Context.from_int_ptr(device.native("context"))


def queue(stream: Stream) -> "pyopencl.CommandQueue":
    """The stream's queue, with all its work so far submitted."""
    import pyopencl

    return pyopencl.CommandQueue.from_int_ptr(stream.native("queue"))


def array(given: Array, stream: Stream | None = None) -> "pyopencl.array.Array":
    """A pyopencl array of the same memory, on the stream's queue. Keep `given` until its work has ended."""
    import pyopencl
    import pyopencl.array

    shared = queue(stream or given.device.stream())
    handle, offset = given.native("memory")
    data = pyopencl.Buffer.from_int_ptr(handle) if handle else None
    return pyopencl.array.Array(shared, given.shape, given.dtype, data=data, offset=offset)
