"""Compiles the manual's C++ and kernels, and loads its configs."""

import re
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from commands import BUILD, HERE, SOURCE, run


def snippets(language: str) -> Iterator[tuple[Path, int, str]]:
    """Each one's page, first line and text."""
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            yield page, text.count("\n", 0, block.start(1)) + 1, block[1]


class Snippets(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="gantry-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def inspect(self, kernels: str, config: str = "cache: false") -> str:
        options = ["--config", str(self.write("config.yaml", config)), "--backend", "cpu"]
        source = self.write("kernels.cl", kernels)
        return run(BUILD / "bin/gantry", "inspect", source, *options, cwd=self.folder, HOME=self.folder)

    def test_cpp_compiles(self) -> None:
        units = [f'#include "{HERE}/snippet_context.hpp"\n']
        for page, line, text in snippets("cpp"):
            if "gantry::interop::" in text:
                continue  # It is about a vendor's objects, and the backend's own tests have the same.
            placed = f'#line {line} "{page}"\n{text}'
            if re.search(r"^(GANTRY_PLUGIN|int main)\(", text, re.MULTILINE):
                units.append(placed)
            else:
                includes = re.compile(r"^#include .*", re.MULTILINE)
                units[0] += "".join(f"{found}\n" for found in includes.findall(text))
                units[0] += f"void fragment_{len(units[0])}() {{\n{includes.sub('', placed)}}}\n"
        self.assertIn("fragment_", units[0])
        files = [self.write(f"unit{index}.cpp", unit) for index, unit in enumerate(units)]
        run(
            "c++",
            "-std=c++20",
            "-fsyntax-only",
            f"-I{SOURCE}/runtime/include",
            f"-I{SOURCE}/jobs/include",
            *files,
        )

    def test_kernels_compile(self) -> None:
        kernels = [found for found in snippets("c") if re.search("^kernel void", found[2], re.MULTILINE)]
        self.assertTrue(kernels)
        for page, line, text in kernels:
            with self.subTest(f"{page}:{line}"):
                self.inspect(text)

    def test_configs_load(self) -> None:
        keys = r"(#.*\n)*(backends?|require|plugin_dirs|memory|cache|ops|trace):"
        configs = [found for found in snippets("yaml") if re.match(keys, found[2])]
        self.assertTrue(configs)
        for page, line, text in configs:
            with self.subTest(f"{page}:{line}"):
                self.assertIn("empty", self.inspect("kernel void empty(void) {}", text))


if __name__ == "__main__":
    unittest.main()
