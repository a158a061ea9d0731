"""The types that Gantry's signatures name."""

import os
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
import numpy.typing as npt

from gantry._core import Image, Local, Sampler


class SupportsDLPack(Protocol):
    """An array of Gantry's, NumPy's, CuPy's, PyTorch's or any other library's."""

    def __dlpack__(self, *arguments: Any, **keywords: Any) -> Any: ...


NDArray: TypeAlias = npt.NDArray[Any]

ArrayLike: TypeAlias = SupportsDLPack | NDArray | bytes | bytearray | memoryview
"""Memory that holds an array."""

Data: TypeAlias = ArrayLike | npt.ArrayLike
"""Values to copy."""

Value: TypeAlias = complex | np.generic | bytes | NDArray | Sequence[Any]
"""A number, or the numbers or bytes of a vector or a struct."""

Argument: TypeAlias = ArrayLike | Value | Local | Image | Sampler | None

DTypeLike: TypeAlias = npt.DTypeLike
Index: TypeAlias = SupportsIndex | slice | EllipsisType | tuple[SupportsIndex | slice | EllipsisType, ...]
PathLike: TypeAlias = str | os.PathLike[str]

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""Rows first."""

Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
"""One to three sizes of a launch, x first."""
