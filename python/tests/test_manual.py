"""What users read about the package: its manual runs, and its stubs say what it holds."""

import ast
import copy
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from manual import mapped_calls, snippets, write_files

import gantry


@pytest.mark.parametrize("page", sorted({snippet.page.name for snippet in snippets("python")}))
def test_the_manual_runs(
    page: str, runtime: gantry.Runtime, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    write_files(page, tmp_path)
    names: dict[str, Any] = {}
    for example in snippets("python", page):
        if "torch" not in example.text or runtime.is_usable("cuda"):
            exec(example.text, names)  # noqa: S102


@pytest.mark.usefixtures("runtime")
def test_the_calls_for_other_libraries_users_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    write_files("getting-started.md", tmp_path)
    Path("oct.yaml").write_text(Path("job.yaml").read_text().replace("{a: 2}", "{a: 2, gain: 1}"))
    runtime = gantry.Runtime()
    device = runtime.device("cpu")
    names = {
        "array": device.empty(4),
        "bundle": gantry.Bundle.from_bytes(gantry.compile_file(runtime, "saxpy.cl").data),
        "config": gantry.Config(),
        "copy": copy,
        "device": device,
        "event": device.stream().record(timed=True),
        "gantry": gantry,
        "host": np.zeros(4),
        "info": device.info,
        "job": gantry.Job(device, "oct.yaml"),
        "n": 4,
        "runtime": runtime,
        "stream": device.stream(),
        "target": gantry.Target(runtime),
    }
    absent = [name for name in ("CudaConfig", "OpenCLConfig", "VulkanConfig") if not hasattr(gantry, name)]
    for call in mapped_calls("python"):
        # test_gpu_libraries.py has the calls that need CUDA's or OpenCL's own objects.
        if not re.search("|".join([r'opencl\.|native\("(stream|device)', *absent]), call.text):
            on_cpu = re.sub(r'"cuda[^"]*"', '"cpu"', call.text).replace("[1]", "[0]")
            exec(on_cpu, dict(names))  # noqa: S102


def declared_in(body: list[ast.stmt]) -> set[str]:
    names = {node.name for node in body if isinstance(node, (ast.ClassDef, ast.FunctionDef))}
    targets = [node.target for node in body if isinstance(node, ast.AnnAssign)]
    assigned = [*targets, *(node.targets[0] for node in body if isinstance(node, ast.Assign))]
    return public(names | {target.id for target in assigned if isinstance(target, ast.Name)})


def public(names: Any) -> set[str]:
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize("name", ["_core", "installed"])
def test_a_stub_matches_its_module(name: str) -> None:
    module = getattr(gantry, name)
    stub = ast.parse((Path(gantry.__file__).parent / f"{name}.pyi").read_text())
    assert declared_in(stub.body) == public(getattr(module, "__all__", vars(module))) - {"BackendConfig"}
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            made = getattr(module, node.name)
            inherited = public(getattr(made.__base__, "__annotations__", ()))
            assert declared_in(node.body) == public(getattr(made, "__members__", vars(made))) - inherited
            assert made.__doc__
