"""Writes sample.npy: what a spectrometer would record of a retina with its central pit.

The spectrometer's pixels are unevenly spaced and the optics disperse, by just as much as the
defaults of oct.yaml undo.
"""

import sys

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray
from reference import Reals, Settings

LINES = 384
SAMPLES = 512

# Each layer's thickness in bins, how much of that the pit takes away, and how strongly it scatters.
LAYERS = [
    (7, 0.9, 1.0),
    (13, 1.0, 0.2),
    (11, 1.0, 0.45),
    (11, 0.9, 0.1),
    (7, 0.7, 0.4),
    (22, -0.35, 0.07),
    (2, 0, 0.5),
    (6, 0, 0.1),
    (3, 0, 1.2),
    (5, 0, 0.2),
    (7, 0, 1.4),
    (14, 0, 0.4),
    (22, 0, 0.15),
]


def scattering(depths: Reals) -> Reals:
    """For each line and depth."""
    x = np.linspace(-1, 1, LINES)[:, np.newaxis]
    pit = np.exp(-((x / 0.22) ** 2))
    strength: Reals = np.zeros((LINES, depths.size))
    bottom = 205 - 22 * x**2 + 8 * x
    for thickness, thinning, layer_strength in reversed(LAYERS):
        top = bottom - thickness * (1 - thinning * pit)
        strength[(depths >= top) & (depths < bottom)] = layer_strength
        bottom = top
    return strength


def spectra(settings: Settings, random: np.random.Generator) -> NDArray[np.uint16]:
    # Which wavenumber, from 0 to 1, falls on each pixel.
    wavenumbers = np.linspace(-0.1, 1.1, 10 * SAMPLES)
    t = np.interp(np.arange(SAMPLES), polyval(wavenumbers, settings.resampling), wavenumbers)

    depths = np.linspace(0, SAMPLES / 2, SAMPLES)
    strength = scattering(depths)
    scatterers = strength * (random.normal(size=strength.shape) + 1j * random.normal(size=strength.shape))
    phases = 2 * np.pi * np.outer(depths, t) * (SAMPLES - 1) / SAMPLES + polyval(t, settings.dispersion)
    fringes = (scatterers @ np.exp(-1j * phases)).real

    source = np.exp(-(((t - 0.5) / 0.6) ** 2))
    counts = source * (2000 + 30 * fringes) + random.normal(scale=5, size=fringes.shape)
    recorded: NDArray[np.uint16] = np.clip(counts, 0, 4095).round().astype(np.uint16)
    return recorded


if __name__ == "__main__":
    np.save(sys.argv[1] if len(sys.argv) > 1 else "sample.npy", spectra(Settings(), np.random.default_rng(1)))
