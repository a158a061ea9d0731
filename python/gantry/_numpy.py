"""What the compiled module leaves to NumPy."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gantry._core import Array, DType
from gantry._errors import InvalidArgumentError


def describe(dtype: Any) -> "str | np.dtype[Any]":
    """Gives Gantry's name for a type of number, and for a record its NumPy dtype."""
    is_hashable = type(dtype).__hash__ is not None
    return _describe(dtype if is_hashable else np.dtype(dtype))


@functools.lru_cache(maxsize=256)
def _describe(given: Any) -> "str | np.dtype[Any]":
    if given is None:
        raise InvalidArgumentError("None is not a dtype")
    dtype: np.dtype[Any] = np.dtype(given)
    if not dtype.isnative:
        raise InvalidArgumentError(f"the dtype {dtype} is not in the host's byte order")
    if dtype.name in DType.__members__.values():
        return dtype.name
    if dtype.type in (np.void, np.record) and not dtype.hasobject and dtype.itemsize > 0 and dtype.ndim == 0:
        return dtype
    raise InvalidArgumentError(
        f"an array cannot hold {dtype}; it takes {', '.join(DType)} or records of them"
    )


def dense(data: Any, dtype: "np.dtype[Any] | None") -> NDArray[Any]:
    """The values in host memory, contiguous and in the host's byte order."""
    if hasattr(data, "__dlpack__") and not isinstance(data, (np.ndarray, Array)):
        is_on_host = data.__dlpack_device__()[0] in (1, 3)
        data = np.from_dlpack(data, device=None if is_on_host else "cpu")
    elif isinstance(data, bytes):
        data = np.frombuffer(data, np.uint8)
    values = np.asarray(data, dtype)
    return np.asarray(values, values.dtype.newbyteorder("="), order="C")


def check_whole(numbers: Any, dtype: "np.dtype[Any]") -> None:
    """Refuses a list that NumPy would round on its way into integers."""
    if dtype.kind in "biu" and not np.array_equal(np.asarray(numbers, dtype), numbers):
        raise InvalidArgumentError(f"not all of the numbers fit {dtype}")


def view_in_place(array: Array) -> NDArray[Any]:
    """The memory of an array that the host can reach. By way of bytes, as DLPack has no records."""
    raw = np.from_dlpack(array.reshape(-1).view("uint8"), copy=False)
    return raw.view(array.dtype).reshape(array.shape)


@contextlib.contextmanager
def mapped(array: Array, in_place: NDArray[Any] | None, write: bool) -> Iterator[NDArray[Any]]:
    values = array.numpy() if in_place is None else in_place
    values.flags.writeable = write
    try:
        yield values
    finally:
        if write and in_place is None:
            array.write(values)
