"""PyTorch, CuPy and pyopencl. Each test is skipped where its library or its device is absent.

In the tests of order, whoever should go first is made slow, so the wrong order gives a wrong answer.
"""

import gc
from typing import Any

import numpy as np
import pytest
from conftest import SOURCE, open_or_skip

import gantry

COUNT = 1024
SLOW_STEPS = 5_000_000  # Some tens of milliseconds.


class Torch:
    def __init__(self) -> None:
        self.module = pytest.importorskip("torch")
        self.stream = self.module.cuda.Stream()

    def on_own_stream(self) -> Any:
        return self.module.cuda.stream(self.stream)

    def zeros(self) -> Any:
        return self.module.zeros(COUNT, device="cuda")

    def delay(self) -> None:
        self.module.cuda._sleep(100_000_000)

    def address(self, tensor: Any) -> Any:
        return tensor.data_ptr()


class CuPy:
    def __init__(self) -> None:
        self.module = pytest.importorskip("cupy")
        self.stream = self.module.cuda.Stream(non_blocking=True)
        spin = 'extern "C" __global__ void spin() { for (auto t = clock64(); clock64() - t < 100000000;); }'
        self.spin = self.module.RawKernel(spin, "spin")

    def on_own_stream(self) -> Any:
        return self.stream

    def zeros(self) -> Any:
        return self.module.zeros(COUNT, "float32")

    def delay(self) -> None:
        self.spin((1,), (1,), ())

    def address(self, array: Any) -> Any:
        return array.data.ptr


Library = Torch | CuPy


@pytest.fixture(scope="module")
def gpu(runtime: gantry.Runtime) -> gantry.Device:
    return open_or_skip(runtime, "cuda")


@pytest.fixture(scope="module")
def kernels(gpu: gantry.Device) -> gantry.Program:
    return gpu.build(SOURCE)


@pytest.fixture(scope="module", params=[Torch, CuPy])
def library(kernels: gantry.Program, request: pytest.FixtureRequest) -> Library:
    made: Library = request.param()
    # Whatever runs for the first time waits for the whole GPU, which would hide a fault of order.
    with made.on_own_stream():
        made.delay()
        warm = made.zeros()
        warm += 2
        warm *= 10
        kernels.slowly_add_one(warm, 1, global_size=COUNT)
        assert float(warm.sum()) == 21 * COUNT
    return made


@pytest.mark.parametrize("on_own_stream", [False, True])
def test_an_argument_is_changed_in_place_and_in_order(
    library: Library, gpu: gantry.Device, kernels: gantry.Program, on_own_stream: bool
) -> None:
    stream = gpu.create_stream() if on_own_stream else None
    with library.on_own_stream():
        y = library.zeros()
        library.delay()
        y *= 10
        y += 2
        y *= 10
        kernels.slowly_add_one(y, SLOW_STEPS, global_size=COUNT, stream=stream)
        y *= 10
        assert not (stream or gpu.stream()).query()  # Nothing above has held the host.
        assert y.tolist() == [210] * COUNT


def test_these_tests_notice_a_missing_order(
    library: Library, gpu: gantry.Device, kernels: gantry.Program
) -> None:
    with library.on_own_stream():
        y = library.zeros()
        library.stream.synchronize()
        unordered = gpu.wrap({"pointer": library.address(y)}, COUNT, "float32", owner=y)
        kernels.slowly_add_one(unordered, SLOW_STEPS, global_size=COUNT)
        y *= 10
        gpu.synchronize()
        assert y.tolist() != [10] * COUNT


def test_an_import_follows_the_producer(
    library: Library, gpu: gantry.Device, kernels: gantry.Program
) -> None:
    with library.on_own_stream():
        y = library.zeros()
        library.delay()
        y += 2
        y *= 10
        array = gpu.from_dlpack(y, copy=False)
        assert array.numpy().tolist() == [20] * COUNT
        library.delay()
        y *= 10
        array = gpu.from_dlpack(y)
        kernels.slowly_add_one(array, 1, global_size=COUNT, stream=gpu.create_stream())
    assert gantry.cuda.pointer(array) == library.address(y)
    del y
    gc.collect()
    assert array.numpy().tolist() == [201] * COUNT


def test_an_export_follows_gantry(library: Library, gpu: gantry.Device, kernels: gantry.Program) -> None:
    array, stream = gpu.zeros(COUNT), gpu.create_stream()
    gpu.synchronize()
    kernels.slowly_add_one(array, SLOW_STEPS, global_size=COUNT, stream=stream)
    with library.on_own_stream():
        y = library.module.from_dlpack(array)
        y *= 10
        assert not stream.query()
        assert y.tolist() == [10] * COUNT
    assert library.address(y) == gantry.cuda.pointer(array)


def test_exported_memory_is_not_reused_under_the_consumer(library: Library, gpu: gantry.Device) -> None:
    with library.on_own_stream():
        y = library.module.from_dlpack(gpu.zeros(COUNT))
        library.delay()
        y += 2
        del y
    successor = gpu.zeros(COUNT)
    library.stream.synchronize()
    assert not successor.numpy().any()


def test_an_adopted_stream_is_one_order(
    library: Library, gpu: gantry.Device, kernels: gantry.Program
) -> None:
    stream = gantry.cuda.adopt_stream(gpu, library.stream)
    with library.on_own_stream():
        y = library.zeros()
        array = gpu.from_dlpack(y, stream=stream)
        library.delay()
        y += 2
        y *= 10
        kernels.slowly_add_one(array, SLOW_STEPS, global_size=COUNT, stream=stream)
        y *= 10
        assert y.tolist() == [210] * COUNT


def test_gpu_arrays_are_copied_or_refused(
    library: Library, gpu: gantry.Device, cpu: gantry.Device, kernels: gantry.Program
) -> None:
    y = library.zeros() + 3
    copies = [gpu.array(y), cpu.array(y), cpu.from_dlpack(y), cpu.array(y[::2])]
    y *= 10
    assert [set(copy.numpy()) for copy in copies] == [{3}] * 4
    with pytest.raises(ValueError, match="not contiguous"):
        kernels.saxpy(y, y[::2], 1, global_size=1)
    with pytest.raises(ValueError, match="in a GPU's memory"):
        cpu.build(SOURCE).saxpy(y, y, 1, global_size=1)


def test_a_tensor_on_the_cpu(cpu: gantry.Device, cpu_program: gantry.Program) -> None:
    torch = pytest.importorskip("torch")
    y = torch.ones(2, 2)
    cpu_program.saxpy(y, torch.arange(4.0).reshape(2, 2).T, 2, global_size=4)
    assert y.tolist() == [[1, 5], [3, 7]]
    assert torch.from_dlpack(cpu.from_dlpack(y)).data_ptr() == y.data_ptr()
    with pytest.raises(TypeError, match="no dtype"):
        cpu.array(y.bfloat16())


def test_a_pyopencl_context_is_adopted(runtime: gantry.Runtime) -> None:
    cl = pytest.importorskip("pyopencl")
    cl_array = pytest.importorskip("pyopencl.array")
    context = cl.Context(gantry.opencl.context(open_or_skip(runtime, "opencl")).devices)
    queue = cl.CommandQueue(context)
    theirs = cl_array.to_device(queue, np.arange(8, dtype=np.float32))
    references = context.reference_count

    device = gantry.opencl.adopt(runtime, queue)
    assert (gantry.opencl.context(device), gantry.opencl.queue(device.stream())) == (context, queue)
    assert device.native("context") == context.int_ptr
    ours = device.full(8, 10)
    device.build(SOURCE).saxpy(gantry.opencl.wrap(device, theirs[2:]), ours, 2, global_size=6)
    assert theirs.get().tolist() == [0, 1, 22, 23, 24, 25, 26, 27]
    stream = gantry.opencl.adopt_queue(device, cl.CommandQueue(context))
    assert gantry.opencl.array(ours[5:], stream.fill(ours, 4)).get().tolist() == [4] * 3

    runtime.remove_device(device)
    del device, ours, stream
    assert context.reference_count == references
