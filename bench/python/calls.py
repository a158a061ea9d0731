"""Times the same calls through C, C++, Python and the command, on the device that the config chooses.

PYTHONPATH=build/python build/venv/bin/python bench/python/calls.py
"""

import argparse
import functools
import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gantry

KERNEL = """kernel void saxpy(global float* y, const global float* x, float a) {
  int i = get_global_id(0);
  y[i] += a * x[i];
}"""
JOB = """params: {n: 1}
programs: [saxpy.cl]
buffers: {x: {dtype: float32, shape: [n], fill: 1}, y: {dtype: float32, shape: [n]}}
steps: [{kernel: saxpy, global: [n], args: [y, x, 2]}]
outputs: {y: y.npy}"""

# calls.cpp has the same names.
STATEMENTS = {
    "launch": "program.saxpy(y, x, 2.0, global_size=y.size)",
    "launch, wait": "program.saxpy(y, x, 2.0, global_size=y.size); stream.wait()",
    "launch, by the stream": "stream.launch(program.saxpy, y, x, 2.0, global_size=count)",
    "launch, NumPy scalar": "program.saxpy(y, x, two, global_size=count)",
    "launch, NumPy arrays": "program.saxpy(other, host, 2.0, global_size=count)",
    "operation": "device.ops.convert(y, x)",
    "replay": "stream.replay(graph)",
    "set_argument": "graph.set_argument(0, 2, 2.0)",
    "job, wait": "job.run().wait()",
    "allocate, free": "device.empty(count)",
    "view": "x[1:9]",
    "new array": "device.array(host)",
    "new host array": "y.numpy()",
    "write": "x.write(host)",
    "read": "x.numpy(host)",
    "upload": "stream.upload(x, host)",
    "download": "stream.download(x, host)",
    "copy": "stream.copy(y, x)",
    "fill": "stream.fill(y, 2.0)",
    "event, wait": "stream.record().wait()",
    "callback, wait": "stream.call(id).wait()",
    "synchronize": "device.synchronize()",
    "build, cached": "device.build_file(source)",
    "runtime": "gantry.Runtime()",
}
FACES = ("C", "C++", "Python", "command")
PROGRAMS = Path(gantry.__file__).parent / "bin"

Timing = tuple[str, str, float]


def seconds_per_call(statement: str, names: dict[str, object]) -> float:
    """The best of several batches, each of which ends with a wait for the stream."""

    def time_batches(calls: int, rounds: int) -> float:
        batch = f"for _ in range({calls}): {statement}\nstream.wait()"
        return min(timeit.repeat(batch, globals=names, number=1, repeat=rounds)) / calls

    time_batches(1, 1)
    return time_batches(int(min(max(2e-3 / time_batches(2, 1), 1), 1000)), 7)


def time_python(device: gantry.Device, folder: Path, count: int) -> Iterator[Timing]:
    host, source = np.ones(count, np.float32), folder / "saxpy.cl"
    x, y, program, graph = device.array(host), device.array(host), device.build_file(source), device.graph()
    graph.launch(program.saxpy, y, x, 2.0, global_size=count)
    job = gantry.Job(device, folder / "job.yaml", params={"n": count})
    names = {
        **locals(),
        "stream": device.stream(),
        "other": host.copy(),
        "two": np.float32(2),
        "gantry": gantry,
    }
    for name, statement in STATEMENTS.items():
        yield name, "Python", seconds_per_call(statement, names)


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def time_programs(folder: Path, count: int) -> Iterator[Timing]:
    for line in output_of(PROGRAMS / "gantry-bench-calls", folder, count).splitlines():
        name, face, seconds = line.split("\t")
        yield name, face, float(seconds)
    run = ("run", folder / "job.yaml", "--set", f"n={count}", "--out-dir", folder, "--repeat", 101, "--json")
    yield "job, wait", "command", json.loads(output_of(PROGRAMS / "gantry", *run))["run_seconds"]


def time_starts(folder: Path) -> None:
    code = "import time; start = time.perf_counter(); import gantry; print(time.perf_counter() - start)"
    print(
        f"import gantry: {min(float(output_of(sys.executable, '-c', code)) for _ in range(9)) * 1e3:.1f} ms"
    )
    run = ("run", folder / "job.yaml", "--out-dir", folder)
    script = "import gantry, sys; job = gantry.Job(gantry.Runtime().device(), sys.argv[2]); job.run(); job.save_outputs(sys.argv[4])"
    starts = {
        "the command": (PROGRAMS / "gantry",),
        "the wheel's command": (sys.executable, "-m", "gantry"),
        "a script": (sys.executable, "-c", script),
    }
    for name, start in starts.items():
        seconds = min(timeit.repeat(functools.partial(output_of, *start, *run), number=1, repeat=3))
        print(f"A small job from start to exit, by {name}: {seconds * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[256, 1 << 24], help="floats in each array")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each face gets; the best counts")
    options = parser.parse_args()
    device = gantry.Runtime().device()
    print(device.describe())
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "saxpy.cl").write_text(KERNEL)
        (folder / "job.yaml").write_text(JOB)
        for count in options.counts:
            best: dict[tuple[str, str], float] = {}
            for _ in range(options.rounds):
                for name, face, seconds in (
                    *time_programs(folder, count),
                    *time_python(device, folder, count),
                ):
                    best[name, face] = min(seconds, best.get((name, face), seconds))
            print(f"\n{f'{count} floats, in us':24}", *(f"{face:>10}" for face in FACES))
            for name in STATEMENTS:
                print(
                    f"{name:24}",
                    *(
                        f"{best[name, face] * 1e6:10.2f}" if (name, face) in best else " " * 10
                        for face in FACES
                    ),
                )
        time_starts(folder)


if __name__ == "__main__":
    main()
