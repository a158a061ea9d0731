"""Installs Gantry, moves the tree, and uses it as someone would who has nothing else."""

import array
import json
import os
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from commands import BUILD, HERE, SOURCE, exported_symbols, run

scratch = tempfile.TemporaryDirectory(prefix="gantry-test-")
WORK = Path(scratch.name).resolve()
TREE = WORK / "moved tree"
EXAMPLES = TREE / "share/gantry/examples"
OUTSIDE = WORK / "outside build"  # Of the examples and of consumer/.
BUILT = OUTSIDE / "examples"
GANTRY = TREE / "bin/gantry"
WARNINGS = "-Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers"


def configure(source: Path, build: Path, *options: str) -> None:
    flags = [f"-DCMAKE_{language}_FLAGS={WARNINGS}" for language in ("C", "CXX")]
    run("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={TREE}", *flags, *options)


def build(folder: Path, *targets: str) -> str:
    return run("ninja", "-C", folder, "-k0", f"-j{len(os.sched_getaffinity(0))}", *targets)


def config_file(name: str, **keys: object) -> Path:
    """A config with the example plugins beside the installed ones."""
    plugins = ["default", f"{BUILT}/plugins/backend", f"{BUILT}/plugins/operations"]
    path = WORK / f"{name}.yaml"
    path.write_text(json.dumps({"plugin_dirs": plugins} | keys))
    return path


def setUpModule() -> None:
    unittest.addModuleCleanup(scratch.cleanup)
    os.environ["XDG_CACHE_HOME"] = str(WORK / "cache")
    run("cmake", "--install", BUILD, "--strip", "--prefix", WORK / "first")
    (WORK / "first").rename(TREE)
    configure(HERE / "consumer", OUTSIDE, f"-DEXAMPLES={EXAMPLES}")
    build(OUTSIDE)


class Tree(unittest.TestCase):
    def test_the_runtime_is_small_and_versioned(self) -> None:
        self.assertLess((TREE / "lib/libgantry.so").stat().st_size, 1_500_000)
        for name in ("libgantry", "libgantry-jobs"):
            self.assertIn(f"soname: [{name}.so.0]", run("readelf", "--dynamic", TREE / f"lib/{name}.so"))

    def test_nothing_names_where_it_was_built_or_installed(self) -> None:
        programs = [*TREE.glob("bin/*"), *TREE.glob("lib/**/*.so")]
        text = run("readelf", "--dynamic", *programs)
        text += "".join(file.read_text() for file in [*TREE.glob("lib/cmake/*/*"), *TREE.glob("lib/*/*.pc")])
        for place in (SOURCE, BUILD, WORK / "first"):
            self.assertNotIn(f"{place}/", text)

    def test_headers_include_only_each_other_and_the_standard_library(self) -> None:
        for header in TREE.glob("include/**/*.h*"):
            for name in re.findall(r"^#include [<\"](.*)[>\"]", header.read_text(), re.MULTILINE):
                is_standard = re.fullmatch(r"[a-z_]+|(std[a-z]+|string|sys/[a-z]+)\.h", name)
                is_known = is_standard or (TREE / "include" / name).exists()
                self.assertTrue(is_known or header.parent.name == "interop", f"{header}: {name}")


class Applications(unittest.TestCase):
    def test_cmake_gives_the_runtime_and_jobs(self) -> None:
        self.assertEqual(run(BUILT / "c/saxpy", GANTRY_BACKEND="cpu"), "12 24 36 48 on cpu\n")
        self.assertEqual(run(OUTSIDE / "consumer", EXAMPLES / "demo/scene.png"), "uint8 [376, 600, 3]\n")

    def test_the_oct_host_finds_the_dispersion(self) -> None:
        files = [EXAMPLES / "oct/oct.yaml", EXAMPLES / "oct/sample.npy", WORK / "oct"]
        self.assertIn("with d2 = 60\n", run(BUILT / "oct/oct_host", *files, GANTRY_BACKEND="cpu"))

    def test_pkg_config_serves_c(self) -> None:
        found = run("pkg-config", "--cflags", "--libs", "gantry-jobs", PKG_CONFIG_PATH=TREE / "lib/pkgconfig")
        flags = [*shlex.split(found), f"-Wl,-rpath,{TREE}/lib", "-std=c11", *WARNINGS.split()]
        run("cc", EXAMPLES / "c/saxpy.c", *flags, "-o", WORK / "saxpy")
        self.assertEqual(run(WORK / "saxpy", GANTRY_BACKEND="cpu"), "12 24 36 48 on cpu\n")

    def test_an_embedded_bundle_runs_with_one_plugin(self) -> None:
        (WORK / "one").mkdir()
        (WORK / "one/cpu.so").symlink_to(TREE / "lib/gantry/gantry-cpu.so")
        config = config_file("one", plugin_dirs=["one"])
        output = run(BUILT / "embedded_kernels/embedded_kernels", GANTRY_CONFIG=config)
        self.assertEqual(output, "255 200 100 0 on cpu\n")

    def test_a_bundle_in_a_c_project_follows_its_included_files(self) -> None:
        source, folder = WORK / "c source", WORK / "c build"
        shutil.copytree(HERE / "c_consumer", source)
        header = source / "include/name.h"
        header.parent.mkdir()
        header.write_text("#define NAME first")
        configure(source, folder)
        build(folder)
        self.assertEqual(run(folder / "c_consumer"), "first\n")
        self.assertIn("no work to do", build(folder))
        header.write_text("#define NAME second")
        build(folder)
        self.assertEqual(run(folder / "c_consumer"), "second\n")

    def test_work_is_split_across_devices(self) -> None:
        config = config_file("many", backend=["cpu", "abacus"], backends={"abacus": {"devices": 2}})
        program = BUILT / "many_devices/many_devices"
        output = run(program, "--every-route", "1000", GANTRY_CONFIG=config)
        workers = re.findall(r"^(\w+ device \d) .*: [1-9]\d* pieces$", output, re.MULTILINE)
        self.assertEqual(workers, ["cpu device 0", "abacus device 0", "abacus device 1"])
        self.assertIn("871 takes the most steps: 178, of 59542 in all", output)
        self.assertNotIn("abacus", run(program, "1000", GANTRY_CONFIG=config))

    def run_two_ranks(self, config: Path) -> list[str]:
        settings = {
            "plm": "isolated",
            "pml": "ob1",
            "btl": "self,tcp",
            "btl_tcp_if_include": "lo",
            "oob_tcp_if_include": "lo",
        }
        options = [word for setting in settings.items() for word in ("--mca", *setting)]
        options += ["--allow-run-as-root", "--host", "localhost:2", "--bind-to", "none", "-n", "2"]
        output = run("mpirun", *options, BUILT / "halo_exchange/halo_exchange", config)
        return sorted(re.findall(r"^rank .*", output, re.MULTILINE))

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is not installed")
    def test_ranks_exchange_halos_each_on_its_own_device(self) -> None:
        options = {"abacus": {"devices": 2, "device_id": "local_rank"}}
        lines = self.run_two_ranks(config_file("ranks", backend="abacus", backends=options))
        self.assertEqual(lines, [f"rank {rank} is right, on abacus device {rank}" for rank in (0, 1)])
        self.assertEqual(len(self.run_two_ranks(EXAMPLES / "halo_exchange/ranks.yaml")), 2)


class Plugins(unittest.TestCase):
    def test_the_backend_is_short_and_passes_the_device_tier(self) -> None:
        self.assertLess(len((EXAMPLES / "plugins/backend/abacus.cpp").read_text().splitlines()), 300)
        self.assertEqual(exported_symbols(BUILT / "plugins/backend/abacus.so"), {"gantry_plugin_entry"})
        output = run(
            "gantry-test-conformance",
            "--gtest_filter=Device*:Barriers.*",
            PATH=f"{TREE}/bin:{os.environ['PATH']}",
            GANTRY_CONFIG=config_file("conformance"),
            GANTRY_TEST_BACKENDS="abacus",
            GANTRY_REQUIRE_BACKENDS="abacus",
        )
        self.assertRegex(output, r"OK \] DeviceMemory.KernelsUsePinnedMemoryInPlace/abacus")

    def test_the_operations_run_and_are_logged_and_traced(self) -> None:
        job, out = EXAMPLES / "plugins/operations/job.yaml", WORK / "out"
        for backend in ("cpu", "abacus"):
            options = ["--backend", backend, "--out-dir", str(out), "--trace", "trace.json", "-v"]
            log = run(GANTRY, "run", job, "--config", config_file("operations"), *options, cwd=WORK)
            scaled = array.array("f", (out / "scaled.npy").read_bytes()[-32:])
            self.assertEqual(list(scaled), [0.25, 0.5, 1, -1, 0, 0, 0, 0])
            events = json.loads((WORK / "trace.json").read_text())["traceEvents"]
            kernels = " ".join(event["name"] for event in events if event.get("cat") == "kernel")
            self.assertRegex(kernels, "moving_average.*find_peaks.*divide_rows")
        self.assertRegex(log, r"gantry: info: abacus device 0 \(Abacus\): kernel '.*' will be interpreted")


class Subdirectory(unittest.TestCase):
    def test_it_forces_nothing_on_its_parent(self) -> None:
        folder = WORK / "parent"
        configure(HERE / "parent", folder, f"-DGANTRY_SOURCE={SOURCE}")
        build(folder, "signals")
        run("cmake", "--install", folder, "--prefix", WORK / "parent tree")
        self.assertEqual([file.name for file in (WORK / "parent tree").rglob("*.*")], ["signals.so"])
        self.assertFalse((folder / "CPackConfig.cmake").exists())
        # The rest would compile Gantry again, so it is only planned.
        plan = run("ninja", "-C", folder, "-t", "commands", "application")
        self.assertRegex(
            plan, r"(?s)-o gantry/lib/gantry/gantry-clang.so.*bin/gantry compile .*-o application"
        )


if __name__ == "__main__":
    unittest.main()
