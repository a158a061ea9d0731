"""Devices and programs for the tests. A test that takes `device` runs on every backend."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import gantry

SOURCE = """
kernel void saxpy(global float* y, const global float* x, float a) {
  int i = get_global_id(0);
  y[i] += a * x[i];
}

// Adds 1 to each element, after a delay that no compiler can remove.
kernel void slowly_add_one(global float* y, long steps) {
  int i = get_global_id(0);
  uint state = i;
  for (long step = 0; step < steps; ++step) state = (state ^ state >> 7) * 747796405u + 1;
  y[i] += state == 0xdeadbeef ? 2 : 1;
}
"""

RunScript = Callable[[str], subprocess.CompletedProcess[str]]


@pytest.fixture(scope="session")
def runtime(tmp_path_factory: pytest.TempPathFactory) -> Iterator[gantry.Runtime]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for name in ("GANTRY_BACKEND", "GANTRY_CONFIG"):
            patch.delenv(name, raising=False)
        yield gantry.Runtime()


def open_or_skip(runtime: gantry.Runtime, backend: str) -> gantry.Device:
    if backend not in os.environ.get("GANTRY_REQUIRE_BACKENDS", "").split(",") and not runtime.is_usable(
        backend
    ):
        pytest.skip(f"no {backend} device")
    return runtime.device(backend)


@pytest.fixture(scope="session", params=["cpu", "cuda", "opencl", "vulkan"])
def device(runtime: gantry.Runtime, request: pytest.FixtureRequest) -> gantry.Device:
    return open_or_skip(runtime, request.param)


@pytest.fixture(scope="session")
def cpu(runtime: gantry.Runtime) -> gantry.Device:
    return runtime.device("cpu")


@pytest.fixture(scope="session")
def program(device: gantry.Device) -> gantry.Program:
    return device.build(SOURCE)


@pytest.fixture(scope="session")
def cpu_program(cpu: gantry.Device) -> gantry.Program:
    return cpu.build(SOURCE)


@pytest.fixture
def run_script(runtime: gantry.Runtime, tmp_path: Path) -> RunScript:
    """Runs code in a new interpreter, in which `device` is the CPU and `program` is built."""

    def run(code: str) -> subprocess.CompletedProcess[str]:
        start = f"import gantry\ndevice = gantry.Runtime(backend='cpu').device()\nprogram = device.build({SOURCE!r})\n"
        command = [sys.executable, "-c", start + textwrap.dedent(code)]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=tmp_path, check=False)

    return run
