"""What users read about the package: its manual runs, and its stubs say what it holds."""

import ast
import re
from pathlib import Path
from typing import Any

import pytest

import gantry

CHECKOUT = Path(__file__).resolve().parents[2]


def examples_in(page: str) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_manual_runs(runtime: gantry.Runtime, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    (job,) = re.findall(
        r"^```yaml\n(.*?)^```", (CHECKOUT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL
    )
    Path("job.yaml").write_text(job)
    names: dict[str, Any] = {}
    for example in examples_in("docs/python.md"):
        if "torch" not in example or runtime.is_usable("cuda"):
            exec(example, names)  # noqa: S102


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
