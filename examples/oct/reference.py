"""The chain of oct.yaml in NumPy, in float64."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray

Reals = NDArray[np.float64]

HALF_WINDOW = 64


@dataclass(frozen=True)
class Settings:
    """The job's params, with its defaults."""

    remove_mean: bool = True
    catmull_rom: bool = True
    resampling: tuple[float, float, float, float] = (7, 440, 80, -24)
    dispersion: tuple[float, float, float, float] = (0, -60, 60, 0)
    decibels: tuple[float, float] = (18, 58)


def without_mean(lines: Reals) -> Reals:
    """Subtracts from each sample the mean of those around it."""
    windows = (lines[:, max(j - HALF_WINDOW + 1, 0) : j + HALF_WINDOW + 1] for j in range(lines.shape[1]))
    means: Reals = np.stack([window.mean(axis=1) for window in windows], axis=1)
    return lines - means


def resampled(lines: Reals, positions: Reals, catmull_rom: bool) -> Reals:
    whole = positions.astype(int)
    f = positions - whole
    if catmull_rom:
        weights = [f * (f * (2 - f) - 1), f * f * (3 * f - 5) + 2, f * (f * (4 - 3 * f) + 1), f * f * (f - 1)]
    else:
        weights = [0 * f, 2 * (1 - f), 2 * f, 0 * f]
    terms = [lines[:, whole + tap - 1] * weight / 2 for tap, weight in enumerate(weights)]
    total: Reals = np.sum(terms, axis=0)
    return total


def process(raw: NDArray[np.uint16], settings: Settings) -> Reals:
    """Gives the buffer `image`."""
    n = raw.shape[1]
    t = np.linspace(0, 1, n)
    lines = raw.astype(np.float64)
    if settings.remove_mean:
        lines = without_mean(lines)
    lines = resampled(lines, np.clip(polyval(t, settings.resampling), 7, n - 9), settings.catmull_rom)
    windowed = lines * np.hanning(n) * np.exp(1j * polyval(t, settings.dispersion))
    bins = np.fft.ifft(windowed, norm="forward")[:, : n // 2]
    low, high = settings.decibels
    image: Reals = (10 * np.log10(np.abs(bins) ** 2 / (n // 2)) - low) / (high - low)
    return image
