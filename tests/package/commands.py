"""What the tests of the package share: where things are, and running commands."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
BUILD = Path(os.environ.get("GANTRY_BUILD_DIR", SOURCE / "build"))


def run(*command: str | Path, fails: bool = False, cwd: Path | None = None, **variables: str | Path) -> str:
    """Gives all that the command prints. It sees `variables`, and none of the caller's for Gantry."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GANTRY_", "LD_LIBRARY"))
    }
    result = subprocess.run(
        command,
        cwd=cwd,
        env=environment | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )
    if (result.returncode != 0) != fails:
        raise AssertionError(f"{' '.join(map(str, command))} gave {result.returncode}:\n{result.stdout}")
    return result.stdout


def exported_symbols(library: Path) -> set[str]:
    lines = run("nm", "--dynamic", "--defined-only", "--demangle", library).splitlines()
    return {line.split(maxsplit=2)[2] for line in lines}
