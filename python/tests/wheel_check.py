"""Makes the wheel of the build in GANTRY_BUILD_DIR, and tries it in a new environment elsewhere."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest
from manual import CHECKOUT, snippets

SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+|z)\.so")


def output_of(*command: object, folder: Path | None = None) -> str:
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GANTRY", "LD_"))
    }
    if folder:
        environment["XDG_CACHE_HOME"] = str(folder)
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=environment, cwd=folder, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("wheel")
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check")
    output_of(
        *pip,
        "wheel",
        "--no-build-isolation",
        "--no-deps",
        "--wheel-dir",
        folder,
        CHECKOUT,
        "--config-settings=cmake.source-dir=python/tests/prebuilt",
        "--config-settings=build.targets=all",
        f"--config-settings=cmake.define.GANTRY_BUILD_DIR={os.environ['GANTRY_BUILD_DIR']}",
    )
    venv.create(folder / "env", symlinks=True)
    output_of(
        *pip,
        "--python",
        folder / "env/bin/python",
        "install",
        "--no-index",
        "--no-deps",
        *folder.glob("*.whl"),
    )
    # The one dependency is borrowed, so that no network is needed.
    (packages,) = folder.glob("env/lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    return folder


def test_the_first_examples_run(home: Path) -> None:
    for page in ("python.md", "README.md"):
        for example in list(snippets("python", page))[:1]:
            assert output_of(home / "env/bin/python", "-c", example.text, folder=home) == "[1. 3. 5. 7.]\n"


def test_the_command_runs_a_job(home: Path) -> None:
    plugins = re.findall(
        r"/\S+/gantry-\w+\.so", output_of(home / "env/bin/gantry", "info", "--json", folder=home)
    )
    assert plugins
    assert all(Path(plugin).is_relative_to(home) for plugin in plugins)
    output_of(
        home / "env/bin/gantry", "run", CHECKOUT / "examples/demo/job.yaml", "--backend", "cpu", folder=home
    )
    assert list(home.glob("*.png"))


def test_it_needs_only_the_systems_basic_libraries(home: Path) -> None:
    (package,) = home.glob("env/lib/*/site-packages/gantry")
    programs = [*package.glob("*.so"), *package.glob("lib/gantry/*.so"), package / "bin/gantry"]
    for program in programs:
        for name, place in re.findall(r"(\S+) => (\S+)", output_of("ldd", program)):
            assert SYSTEM_LIBRARIES.match(name) or Path(place).is_relative_to(package), (
                f"{program} needs {name}"
            )
    assert {"py.typed", "_core.pyi", "installed.pyi"} <= {file.name for file in package.iterdir()}


def test_it_holds_the_licences_of_what_it_bundles(home: Path) -> None:
    (folder,) = home.glob("env/lib/*/site-packages/gantry/licences")
    linked_in = ("clang", "cli11", "json", "llvm", "nanobind", "robin-map")
    for name in (*linked_in, "fmt", "png", "turbojpeg", "xxhash", "yaml"):
        assert any("Copyright" in file.read_text() for file in folder.glob(f"*{name}*/*")), name
