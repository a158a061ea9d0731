"""Compiles or runs the manual's snippets with an installed Gantry, and follows its links.

Each page has a folder, with the files that it shows whole, over those of snippet_files/ and of the
first steps. python/tests/test_manual.py runs the Python.
"""

import os
import re
import shutil
import struct
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, HERE, SOURCE, run
from manual import Snippet, mapped_calls, snippets, write_files

scratch = tempfile.TemporaryDirectory(prefix="gantry-test-")
WORK = Path(scratch.name).resolve()
TREE = WORK / "tree"
GANTRY = TREE / "bin/gantry"

CONFIG_KEYS = r"(#.*\n)*(backends?|require|plugin_dirs|memory|cache|ops|trace):"
# Commands that build or test Gantry itself, install packages, or need a cross-compiler.
NOT_RUN = r"scripts/|build/|\bsudo |\bpip |gantry-test-|aarch64-linux-gnu-gcc"
# What a fragment of a job may leave out.
JOB_CONTEXT = {
    "buffers": """{a: &square {dtype: float32, shape: [2, 2]}, b: *square, c: *square,
                   signal: &row {dtype: complex64, shape: [4]}, spectrum: *row}""",
    "steps": "[]",
}


def setUpModule() -> None:
    unittest.addModuleCleanup(scratch.cleanup)
    os.environ["XDG_CACHE_HOME"] = str(WORK / "cache")
    os.environ["PATH"] = f"{TREE}/bin:{os.environ['PATH']}"
    run("cmake", "--install", BUILD, "--prefix", TREE)


def write_zeros(path: Path, rows: int, columns: int) -> None:
    header = str({"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}).encode() + b"\n"
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(4 * rows * columns))


def folder_of(page: Path) -> Path:
    folder = WORK / page.stem
    if not folder.exists():
        shutil.copytree(HERE / "snippet_files", folder)
        shutil.copytree(SOURCE / "examples/oct", folder, dirs_exist_ok=True)
        shutil.copy(SOURCE / "examples/c/saxpy.c", folder / "app.c")
        (folder / "include").mkdir()
        (folder / "scan.npy").symlink_to("sample.npy" if page.stem == "ahead-of-time" else "photo.npy")
        for name in ("photo.npy", "frames.npy"):
            write_zeros(folder / name, 8, 4)
        write_files("getting-started.md", folder)
        write_files(page.name, folder)
    return folder


def write(snippet: Snippet, extension: str, text: str | None = None) -> Path:
    path = folder_of(snippet.page) / f"line{snippet.line}{extension}"
    path.write_text(text or snippet.text)
    return path


def gantry(command: str, file: Path, *options: str | Path) -> str:
    return run(GANTRY, command, file, "--backend", "cpu", *options, cwd=file.parent, HOME=WORK)


def placed(snippet: Snippet) -> str:
    return f'#line {snippet.line} "{snippet.page}"\n{snippet.text}'


def as_function(snippet: Snippet) -> str:
    """A fragment's includes, and then the rest of it as a function's body."""
    includes = re.compile(r"^#include .*", re.MULTILINE)
    name = re.sub(r"\W", "_", f"{snippet.page.stem}_{snippet.line}")
    return "\n".join(
        [*includes.findall(snippet.text), f"void {name}(void) {{", includes.sub("", placed(snippet)), "}\n"]
    )


class Snippets(unittest.TestCase):
    def test_cpp_compiles(self) -> None:
        fragments = f'#include "{HERE}/snippet_context.hpp"\n'
        programs = []
        for snippet in snippets("cpp"):
            if "gantry::interop::" in snippet.text:
                continue  # It is about a vendor's objects, and the backend's own tests have the same.
            if re.search(r"^GANTRY_PLUGIN\(", snippet.text, re.MULTILINE):
                programs.append(write(snippet, ".cpp", placed(snippet)))
            elif not snippet.file_name:  # A whole file is built by its page's commands.
                fragments += as_function(snippet)
        calls = [placed(call) for call in mapped_calls("cpp") if "interop::" not in call.text]
        self.assertTrue(programs and calls)
        fragments += "void calls() {\n" + "".join(f"(void)(\n{call});\n" for call in calls) + "}\n"
        (WORK / "fragments.cpp").write_text(fragments)
        run("c++", "-std=c++20", "-fsyntax-only", f"-I{TREE}/include", WORK / "fragments.cpp", *programs)

    def test_c_and_kernels_compile(self) -> None:
        for snippet in snippets("c"):
            with self.subTest(str(snippet)):
                if re.search("^kernel void", snippet.text, re.MULTILINE):
                    gantry("inspect", write(snippet, ".cl"))
                elif snippet.page.stem != "testing":  # That one shows a macro of the test suite's.
                    file = write(snippet, ".c", "float *x, *y; unsigned n;\n" + as_function(snippet))
                    gantry("compile", file.parent / "saxpy.cl", "--emit", "header", "-o", "saxpy.h")
                    run("cc", "-std=c11", "-Werror", "-fsyntax-only", file)

    def test_configs_load_and_jobs_run(self) -> None:
        for snippet in snippets("yaml"):
            with self.subTest(str(snippet)):
                if re.match(CONFIG_KEYS, snippet.text):
                    config = write(snippet, ".yaml")
                    self.assertIn("saxpy", gantry("inspect", config.parent / "saxpy.cl", "--config", config))
                    continue
                job = "steps:\n" * snippet.text.startswith("-") + snippet.text
                for key, value in JOB_CONTEXT.items():
                    if not re.search(f"^{key}:", job, re.MULTILINE):
                        job += f"{key}: {value}\n"
                gantry("run", write(snippet, ".yaml", job))

    def test_cmake_fragments_configure(self) -> None:
        fragments = [snippet for snippet in snippets("cmake") if not snippet.file_name]
        fragments.sort(key=lambda snippet: "find_package" not in snippet.text)
        folder = folder_of(Path("cmake"))
        (folder / "mine.cpp").touch()
        start = "cmake_minimum_required(VERSION 3.25)\nproject(app C CXX)\nadd_executable(app app.c)\n"
        (folder / "CMakeLists.txt").write_text(start + "".join(snippet.text for snippet in fragments))
        run("cmake", "-GNinja", "-B", "out", f"-DCMAKE_PREFIX_PATH={TREE}", cwd=folder)

    def test_commands_run(self) -> None:
        """A comment that starts with "prints" or "writes" is checked."""
        has_cuda = (TREE / "lib/gantry/gantry-cuda.so").exists()
        for snippet in snippets("sh"):
            if re.search(NOT_RUN, snippet.text) and "gantry compile" not in snippet.text:
                continue
            script = re.sub(f".*({NOT_RUN}).*", "", snippet.text).replace("/opt/gantry", str(TREE))
            if not has_cuda:
                script = re.sub(r"(?<=--target )(host-)?cuda\S*", "host", script).replace("--emit source", "")
            with self.subTest(str(snippet)):
                folder = folder_of(snippet.page)
                output = run("bash", "-ec", script, cwd=folder)
                for text in set(re.findall("# prints (.*)", script)):
                    self.assertEqual(output.count(text), script.count(f"# prints {text}"), output)
                for name in re.findall(r"# writes (\S+)", script):
                    self.assertTrue((folder / name).exists(), name)

    def test_links_lead_to_what_is_installed(self) -> None:
        for page in TREE.glob("share/gantry/**/*.md"):
            prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
            for path, anchor in re.findall(r"\]\(([^:#)]*)(?:#(.*?))?\)", prose):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / (path or page.name)
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings])


if __name__ == "__main__":
    unittest.main()
