"""Operations, graphs and jobs."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import SOURCE
from numpy.testing import assert_allclose, assert_array_equal

import gantry

JOB = """
params: {gain: 2}
programs: [kernels.cl]
buffers:
  x: {file: x.npy, dtype: float32, shape: [h, 4]}
  y: {dtype: float32, shape: [h, 4], fill: 1}
steps:
  - {kernel: saxpy, global: [h*4], args: [y, x, gain]}
outputs:
  y: y.npy
batch: {over: h, size: 2}
"""
X = np.arange(20, dtype=np.float32).reshape(5, 4)


def test_an_operation_returns_its_output(device: gantry.Device) -> None:
    values = np.array([[-1, 0.4], [1.6, 300]], np.float32)
    out = device.empty_like(values, "uint8")
    assert device.ops.convert(out, values, scale=2.0, round="down", saturate=True) is out
    assert out.numpy().tolist() == [[0, 0], [3, 255]]


def test_operations_on_host_arrays(cpu: gantry.Device) -> None:
    signal = (X + 1j).astype(np.complex64)
    assert_allclose(cpu.ops.fft(np.empty_like(signal), signal), np.fft.fft(signal), atol=1e-4)
    stream = cpu.create_stream()
    back = stream.ops.fft(np.empty_like(signal), signal[::-1], inverse=True)
    stream.wait()
    assert_allclose(back, np.fft.ifft(signal[::-1], norm="forward"), atol=1e-4)


def test_operations_describe_themselves(runtime: gantry.Runtime, cpu: gantry.Device) -> None:
    assert {version.name for version in runtime.operations()} <= set(dir(cpu.ops))
    assert str(inspect.signature(cpu.ops.convert)).startswith(
        "(out: ArrayLike, in_: ArrayLike, /, *, scale: float = 1.0"
    )
    assert "\nscale: " in str(cpu.ops.convert.__doc__)
    array = cpu.zeros(2)
    with pytest.raises(gantry.NotFoundError, match="did you mean 'convert'"):
        cpu.run("convret", array, array)
    with pytest.raises(gantry.Error, match="did you mean 'scale'"):
        cpu.run("convert", array, array, scael=2)
    with pytest.raises(TypeError, match="'output' may be written, but the array is not contiguous"):
        cpu.ops.convert(np.zeros(4)[::2], array)


def test_versions_of_operations(cpu: gantry.Device) -> None:
    (version,) = next(operation for operation in cpu.operations() if operation.name == "convert").versions
    assert (version.status, version.reason) == (gantry.VersionStatus.SERVES, None)
    out = cpu.zeros(X.shape)
    assert cpu.serving_version("convert", out, X, scale=2) == version.name
    assert not out.numpy().any()


def test_a_graph_replays_with_new_arguments(device: gantry.Device, program: gantry.Program) -> None:
    x, y, out = device.array(X), device.zeros_like(X), device.empty(X.shape, "int32")
    graph = device.graph()
    sums = graph.temporary(X.shape, name="sums")
    graph.fill(sums, 1)
    step = graph.launch(program.saxpy, sums, x, 2, global_size=x.size)
    graph.copy(y, sums)
    graph.ops.convert(out, y)
    assert (step, len(graph)) == (1, 4)
    graph.replay().wait()
    assert_array_equal(out.numpy(), 1 + 2 * X)

    graph.set_argument(step, 2, np.float32(3))
    graph.replace(x, device.array(X + 1))
    device.create_stream().replay(graph).wait()
    assert_array_equal(out.numpy(), 4 + 3 * X)
    assert 1 <= graph.summary().command_count <= 4


def test_a_graph_takes_no_borrowed_or_read_only_output(
    cpu: gantry.Device, cpu_program: gantry.Program
) -> None:
    graph, x = gantry.Graph(cpu, fuse=False), cpu.array(X)
    frozen = cpu.from_dlpack(np.broadcast_to(X, X.shape))
    with pytest.raises(TypeError, match="from_dlpack"):
        graph.launch(cpu_program.saxpy, X, x, 1, global_size=1)
    graph.launch(cpu_program.saxpy, x, frozen, 1, global_size=1)
    with pytest.raises(ValueError, match="read-only"):
        graph.set_argument(0, 0, frozen)
    with pytest.raises(ValueError, match="read-only"):
        graph.replace(x, frozen)
    with pytest.raises(gantry.InvalidArgumentError, match="step"):
        graph.set_argument(1, 0, x)
    graph.clear()
    assert len(graph) == 0


@pytest.fixture
def job_file(tmp_path: Path) -> Path:
    (tmp_path / "kernels.cl").write_text(SOURCE)
    gantry.save_arrays({tmp_path / "x.npy": np.asfortranarray(X)})
    (tmp_path / "job.yaml").write_text(JOB)
    return tmp_path / "job.yaml"


def test_a_job_runs_on_its_files(cpu: gantry.Device, job_file: Path) -> None:
    job = gantry.Job(cpu, job_file, params={"gain": 0.5})
    job.run()
    assert_array_equal(job["y"].numpy(), 1 + X / 2, strict=True)
    assert job.layout("x") == ((5, 4), np.dtype(np.float32))
    assert_array_equal(job.read_outputs()["y.npy"], 1 + X / 2)
    job.save_outputs(job_file.parent / "out")
    assert_array_equal(gantry.load_array(job_file.parent / "out/y.npy"), 1 + X / 2, strict=True)
    assert job.summary().command_count == 1
    with pytest.raises(gantry.Error, match="did you mean 'gain'"):
        job.set("gian", 1)


def test_a_job_runs_on_the_hosts_arrays(device: gantry.Device, job_file: Path) -> None:
    job = gantry.Job.from_bytes(device, JOB, path=job_file)
    y = np.zeros_like(X)
    for gain in (1, np.float64(10)):
        job.set("gain", gain)
        job.run({"x": device.array(X), "y": y})
    assert_array_equal(y, 11 * X)
    with pytest.raises(gantry.Error, match=r"\[4, 5\]"):
        job.run({"x": device.array(X.T)})


def test_a_job_streams_any_source_to_any_sink(cpu: gantry.Device, job_file: Path) -> None:
    job = gantry.Job(cpu, job_file)
    dense, strided = np.zeros_like(X), np.zeros_like(X, order="F")
    calls: list[Any] = []
    report = job.run_batches(sources={"x": X}, sinks={"y": dense}, progress=lambda *rows: calls.append(rows))
    assert (job.has_batch, report.rows, report.batches, calls) == (
        True,
        5,
        3,
        [(0, 5), (2, 5), (4, 5), (5, 5)],
    )
    job.run_batches(sources={"x": X[::-1].astype(">f4")}, sinks={"y": strided})
    parts: dict[int, Any] = {}
    job.run_batches(sinks={"y": parts.__setitem__})
    assert list(parts) == [0, 2, 4]
    for result in (dense, strided[::-1], np.concatenate(list(parts.values()))):
        assert_array_equal(result, 1 + 2 * X)


def test_a_streamed_job_stops_and_saves_nothing(cpu: gantry.Device, job_file: Path) -> None:
    job, folder = gantry.Job(cpu, job_file), job_file.parent / "out"
    assert job.run_batches(out_dir=folder, progress=lambda done, _: done == 0).is_cancelled
    with pytest.raises(ZeroDivisionError):
        job.run_batches(out_dir=folder, progress=lambda done, _: 1 / (done - 2))
    assert job.run_batches(out_dir=folder, progress=lambda done, _: np.int64(done) == 0).is_cancelled
    for sink in (np.zeros((5, 4), np.int32), np.zeros((4, 5), np.int32).T):
        with pytest.raises(gantry.Error, match=r"the sink 'y' is int32 \[5, 4\], but must be float32"):
            job.run_batches(sinks={"y": sink})
    assert not (folder / "y.npy").exists()
    assert job.run_batches(out_dir=folder).saved == [str(folder / "y.npy")]


def test_a_jobs_bundle(runtime: gantry.Runtime, cpu: gantry.Device, job_file: Path) -> None:
    bundle = gantry.compile_job(runtime, job_file).data
    (job_file.parent / "kernels.cl").unlink()
    job = gantry.Job.from_bytes(cpu, bundle, path=job_file)
    job.run()
    assert_array_equal(job["y"].numpy(), 1 + 2 * X)
