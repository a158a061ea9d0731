"""examples/oct against its float64 reference. That folder is on PYTHONPATH, and gantry on PATH."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import make_sample
import numpy as np
import reference
from numpy.typing import NDArray
from reference import Reals, Settings

EXAMPLE = Path(reference.__file__).parent
SAMPLE: NDArray[np.uint16] = np.load(EXAMPLE / "sample.npy")


def usable_backends() -> list[str]:
    report = json.loads(subprocess.check_output(["gantry", "info", "--json", "--backend", "auto"]))
    return [backend["name"] for backend in report["backends"] if backend["devices"]]


def options_for(settings: Settings) -> list[str]:
    params = {
        "remove_mean": int(settings.remove_mean),
        "catmull_rom": int(settings.catmull_rom),
        **{f"c{i}": value for i, value in enumerate(settings.resampling)},
        **{f"d{i}": value for i, value in enumerate(settings.dispersion)},
        "min": settings.decibels[0],
        "max": settings.decibels[1],
    }
    return [f"--set={name}={value}" for name, value in params.items()]


class Example(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_job(self, backend: str, *options: str) -> tuple[Reals, str]:
        """Gives the image, and what was fused."""
        command = ["gantry", "run", str(EXAMPLE / "oct.yaml"), "--explain", "--backend", backend, *options]
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder)}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return np.load(self.folder / "image.npy").astype(np.float64), done.stdout + done.stderr

    def check(self, image: Reals, raw: NDArray[np.uint16], settings: Settings) -> None:
        """Compares amplitudes, because the decibels of a bin near zero say nothing."""
        low, high = settings.decibels
        right = reference.process(raw, settings)
        self.assertEqual(image.shape, right.shape)
        amplitudes, right_amplitudes = (10 ** (values * (high - low) / 20) for values in (image, right))
        self.assertLess(np.abs(amplitudes - right_amplitudes).max(), 1e-4 * right_amplitudes.max())
        self.assertLess(np.median(np.abs(image - right)) * (high - low), 0.005)

    def test_the_defaults_match_on_every_backend(self) -> None:
        backends = usable_backends()
        self.assertIn("cpu", backends)
        for backend in backends:
            with self.subTest(backend):
                image, _ = self.run_job(backend)
                self.check(image, SAMPLE, Settings())
                self.assertEqual((self.folder / "picture.png").read_bytes()[1:4], b"PNG")

    def test_other_cameras_match_and_are_one_kernel(self) -> None:
        for n, remove_mean, catmull_rom in ((2048, False, False), (1664, True, False), (1000, False, True)):
            with self.subTest(n):
                raw = np.random.default_rng(n).integers(0, 65536, (7, n), np.uint16)
                np.save(self.folder / "raw.npy", raw)
                settings = Settings(remove_mean, catmull_rom, (-3, n, 50, -20), (1, 2, -30, 9), (40, 130))
                image, explanation = self.run_job("cpu", "--input=raw=raw.npy", *options_for(settings))
                self.check(image, raw, settings)
                self.assertRegex(explanation, "fused resample .* fft .* to_decibels .*removes")

    def test_the_sample_is_what_its_script_makes(self) -> None:
        made = make_sample.spectra(Settings(), np.random.default_rng(1))
        np.testing.assert_allclose(made, SAMPLE.astype(int), atol=1)


if __name__ == "__main__":
    unittest.main()
