"""Makes the Debian packages, reads what they ask for, and runs a few of them unpacked."""

import re
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, run

PLUGINS = {file.stem.removeprefix("gantry-") for file in BUILD.glob("lib/gantry/*.so")}


class Packages(unittest.TestCase):
    folder: Path
    files: dict[str, Path]

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="gantry-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        quickly = "-DCPACK_DEBIAN_COMPRESSION_TYPE=none"
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder, quickly, cwd=cls.folder)
        cls.files = {file.name.split("_")[0]: file for file in cls.folder.glob("*.deb")}

    def field(self, package: str, name: str) -> str:
        return run("dpkg-deb", "--field", self.files[package], name).strip()

    def depends(self, package: str) -> set[str]:
        return set(re.findall(r"(?:^|, )([^ ,]+)", self.field(package, "Depends")))

    def contents(self, package: str) -> list[str]:
        lines = run("dpkg-deb", "--contents", self.files[package]).splitlines()
        return [line.split()[5] for line in lines if not line.startswith("d")]

    def test_each_plugin_is_a_package_for_this_very_runtime(self) -> None:
        runtime = f"libgantry0 (= {self.field('libgantry0', 'Version')})"
        for plugin in PLUGINS:
            package = f"gantry-plugin-{plugin}"
            code = [path for path in self.contents(package) if f"/licences/plugin-{plugin}/" not in path]
            self.assertEqual(code, [f"./usr/lib/gantry/gantry-{plugin}.so"])
            self.assertIn(runtime, self.field(package, "Depends"))

    def test_they_ask_for_what_they_link_or_open(self) -> None:
        self.assertLess({"libc6", "libstdc++6", "libxxhash0"}, self.depends("libgantry0"))
        self.assertLess({"libgantry0", "libturbojpeg0"}, self.depends("libgantry-jobs0"))
        self.assertLess({"libgantry0", "libgantry-jobs0"}, self.depends("gantry"))
        self.assertLessEqual({"libgantry0", "libgantry-jobs0", "gantry"}, self.depends("libgantry-dev"))
        for plugin, loader in {"opencl": "ocl-icd-libopencl1", "vulkan": "libvulkan1"}.items():
            if plugin in PLUGINS:
                self.assertIn(loader, self.depends(f"gantry-plugin-{plugin}"))
        for package in self.files:
            self.assertNotRegex(self.field(package, "Depends"), "llvm|libclang|libcu|nvidia|boost")
            self.assertLessEqual(
                {name for name in self.depends(package) if "gantry" in name}, set(self.files)
            )

    def test_the_libraries_tell_their_users_what_to_depend_on(self) -> None:
        for library in ("libgantry", "libgantry-jobs"):
            shlibs = run("dpkg-deb", "--info", self.files[f"{library}0"], "shlibs")
            self.assertRegex(shlibs, rf"^{library} 0 {library}0 \(>?= [\d.]+\)$")

    def test_they_hold_the_licences_of_what_is_linked_into_them(self) -> None:
        for package, licence in [
            ("libgantry0", "nlohmann-json.*/copyright"),
            ("gantry", "libcli11.*/copyright"),
            ("gantry-plugin-cpu", "llvm.*/Apache-2.0"),
            ("gantry-plugin-clang", "libclang.*/copyright"),
            ("gantry-plugin-vulkan", "glslang.*/copyright"),
            ("gantry-conformance", ".*(gtest|googletest).*/copyright"),
        ]:
            if package in self.files:
                self.assertRegex("\n".join(self.contents(package)), f"/licences/.*/{licence}")

    def test_no_file_is_in_two(self) -> None:
        paths = [path for package in self.files for path in self.contents(package)]
        self.assertCountEqual(paths, set(paths))

    def test_the_command_runs_with_only_what_it_asks_for_and_one_backend(self) -> None:
        root = self.folder / "root"
        for package in {"gantry", "gantry-plugin-cpu"} | (self.depends("gantry") & set(self.files)):
            run("dpkg-deb", "--extract", self.files[package], root)
        self.assertIn(f"{root}/usr/lib/gantry/gantry-cpu.so", run(root / "usr/bin/gantry", "info"))


if __name__ == "__main__":
    unittest.main()
